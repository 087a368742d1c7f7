"""The gap table that a Selector learns from; `fit.selector` does the learning."""
