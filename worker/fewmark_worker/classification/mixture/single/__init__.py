"""One label a text, or none."""
