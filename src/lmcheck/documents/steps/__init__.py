"""The code in a document, as a few steps from a data file to each fit. None of it is ever run."""
