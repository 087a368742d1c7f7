"""The built-in Stylizers, one for each kind of seed."""
