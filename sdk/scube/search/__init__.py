"""From a photo to the edit that gains most."""
