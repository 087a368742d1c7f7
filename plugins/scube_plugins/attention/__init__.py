"""Classical saliency models and the attention-based scorer. They need OpenCV."""
