"""What the question asks for and what the reference requires, read once."""
