"""The public functions, which join the folders below them."""
