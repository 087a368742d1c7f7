"""The learned saliency model."""
