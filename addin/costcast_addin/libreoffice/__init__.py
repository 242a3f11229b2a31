"""Costcast's formulas and menu in LibreOffice Calc.

installer.py and extension.py run in Costcast's Python. The other modules are copied into the
extension and run in LibreOffice's, with only `uno` and the standard library of Python 3.9.
"""
