"""Costcast in Excel on Windows: Costcast.xlam, and the Python that its VBA calls."""
