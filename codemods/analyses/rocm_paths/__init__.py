"""Paths such as `/opt/rocm-6.0.2`: whether one pins the build, and how to free it, for each language."""
