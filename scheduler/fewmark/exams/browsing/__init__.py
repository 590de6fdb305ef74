"""Look through an exam's results: search its rows, and gather each student's."""
