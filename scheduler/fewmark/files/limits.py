"""Sizes far above real use. Input beyond one is a mistake, and is refused."""

FILE_BYTES = 4 * 2**30
UNPACKED_XLSX_BYTES = 2 * 2**30
ROWS = 20_000_000
XLSX_ROWS = 2**20 - 1
"""Excel's own limit, less the header."""
COLUMNS = 5_000
CELL_CHARACTERS = 1_000_000
ID_CHARACTERS = 500
QUESTIONS = 100_000
LABELS = 10_000
