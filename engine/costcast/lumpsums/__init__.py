"""Prices of lump-sum pay items."""
