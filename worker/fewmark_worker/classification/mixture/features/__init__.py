"""What the default method goes by: the pretrained models' views of a text, and its words."""
