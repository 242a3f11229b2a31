"""Price indices: panels, the models that forecast them, and their forecasts."""
