"""One student's work: their script for the lead, and their feedback for themselves."""
