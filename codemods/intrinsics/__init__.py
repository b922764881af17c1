"""Built-in functions that CUDA has and HIP lacks."""
