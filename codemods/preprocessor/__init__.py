"""Macros, version tests and includes."""
