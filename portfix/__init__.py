"""Codemods that make GPU code build, and be right, on AMD as well as NVIDIA."""

__version__ = "0.1.0"
