"""The one image reader and writer, for photos, seeds and training data."""
