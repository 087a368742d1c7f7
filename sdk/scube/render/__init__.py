"""From a photo and an edit to a picture."""
