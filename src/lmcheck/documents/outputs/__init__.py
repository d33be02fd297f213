"""From the numbers that are printed of one model to what they claim, under their program's conventions."""
