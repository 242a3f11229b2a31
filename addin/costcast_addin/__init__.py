"""Costcast in a spreadsheet: thin clients for Excel and LibreOffice Calc.

LibreOffice runs copies of the modules in this folder, so they need nothing but the standard library
of Python 3.9.
"""
