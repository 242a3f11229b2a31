"""Costcast's formulas and menu in LibreOffice Calc."""

from costcast_addin.libreoffice.installer import install, uninstall

__all__ = ["install", "uninstall"]
