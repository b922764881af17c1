"""The standard library in GPU code."""
