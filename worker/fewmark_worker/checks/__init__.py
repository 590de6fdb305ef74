"""What settles an answer from its key alone."""
