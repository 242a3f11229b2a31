"""Costcast in a spreadsheet: thin clients for Excel and LibreOffice Calc."""
