"""The questions around an edit: which of these, what is weak here, and what changed."""
