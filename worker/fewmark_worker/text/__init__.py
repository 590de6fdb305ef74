"""Handling of text that several methods share."""
