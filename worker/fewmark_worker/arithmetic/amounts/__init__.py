"""Numbers with their units, and exact arithmetic on them."""
