"""Find the table in a file, and read questions, labels, answers and marks from it."""
