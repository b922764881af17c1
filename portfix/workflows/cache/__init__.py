"""The cache of findings."""
