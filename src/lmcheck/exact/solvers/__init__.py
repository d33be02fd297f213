"""The ways of solving normal equations, and of finding their rank. ``choice.py`` chooses a solver."""
