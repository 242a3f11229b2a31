"""Networks that fill in a yearly series of bid ratios, and an LSTM that forecasts it."""
