"""Absorbed factors: their effects, and what those leave of the cross-products and of the rows."""
