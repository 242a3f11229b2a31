"""The sizes past which Costcast refuses."""

FILE_BYTES = 200_000_000
PANEL_SERIES = 500
CALL_CELLS = 1_000_000
FORECAST_YEARS = 15
