"""Whole folders: streaming, resumable, on all cores."""
