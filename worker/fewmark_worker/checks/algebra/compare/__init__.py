"""Whether two pieces of algebra have the same value, solutions or form."""
