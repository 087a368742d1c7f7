"""The Stylizer (S-cube, section 3.4): one feed-forward network for all seeds."""
