"""R's number formatting and printouts, written and read."""
