"""One network with an output for each trade and for the total."""
