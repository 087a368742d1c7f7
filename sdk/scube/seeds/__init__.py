"""Seeds, and the packs that store them."""
