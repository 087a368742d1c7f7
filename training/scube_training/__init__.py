"""Training and evaluation. Most of it needs the `train` extra, and `fit/` the `fit` extra."""
