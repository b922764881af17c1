"""Code that assumes a number of lanes."""
