"""Aligned GPU memory."""
