"""Runs codemods and applies their fixes in memory. It does no I/O and knows no rule."""
