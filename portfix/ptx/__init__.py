"""Inline PTX, and its translation into C++."""
