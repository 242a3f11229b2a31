"""What models of past projects share: encoding, back-testing, calibration and comparables."""
