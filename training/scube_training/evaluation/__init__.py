"""Both papers' experiments, and saliency against human fixations."""
