"""The detector of faces, skin and text."""
