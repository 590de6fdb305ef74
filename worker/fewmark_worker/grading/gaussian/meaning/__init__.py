"""What the encoder adds: the meaning of whole answers, of their sentences and of their words."""
