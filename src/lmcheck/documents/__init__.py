"""Files to ``Claimed``: containers give blocks, programs find their outputs, and steps lead from the data."""
