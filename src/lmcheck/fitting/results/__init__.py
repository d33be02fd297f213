"""``fit.results``: a stable statsmodels fit, and the object that holds it."""
