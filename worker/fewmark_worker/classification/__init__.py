"""Classifying texts: the default method in `mixture`, and the paper's in `prompting`."""
