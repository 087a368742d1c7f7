"""How plugins are announced, found, chosen and checked."""
