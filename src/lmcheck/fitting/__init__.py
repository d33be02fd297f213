"""Fit with statsmodels, and read what a statsmodels results object claims."""
