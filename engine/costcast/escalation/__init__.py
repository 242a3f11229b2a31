"""Carrying costs through time on a fitted panel: trades, their index curves, and plans."""
