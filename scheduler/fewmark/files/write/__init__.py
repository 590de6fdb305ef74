"""Write results and sheets to mark, as plain tables or as a workbook."""
