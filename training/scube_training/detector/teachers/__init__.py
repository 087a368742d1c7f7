"""Larger models that label photos for the detector. docs/attention.md says how to install them."""
