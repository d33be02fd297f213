"""The ways of forming cross-products. ``gram.py`` chooses among them."""
