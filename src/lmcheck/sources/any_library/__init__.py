"""What the sources in ``libraries`` share: a fit's data and formula, and faults that any solver can have."""
