"""The piecewise regression of the Georgia DOT report on lump-sum pay items."""
