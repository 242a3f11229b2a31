"""The spreadsheet formulas: their declarations, their arguments and their arithmetic."""
