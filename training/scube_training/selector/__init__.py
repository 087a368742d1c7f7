"""The Selector (S-cube, section 3.5) and the gap table that it learns from."""
