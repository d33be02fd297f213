"""What a source claims of a model, and the recomputed model that it is held against."""
