"""From an upload to an exam: the draft, how it is understood, and the key as a table to edit."""
