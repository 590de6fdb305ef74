"""Exams: rows and every mark that people give them, kept across jobs, files and corrected keys."""
