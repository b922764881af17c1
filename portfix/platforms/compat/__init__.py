"""What CUDA offers and HIP has in its place: names, headers, libraries and compiler options."""
