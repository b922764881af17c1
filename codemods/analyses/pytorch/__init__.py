"""What a Python file asks of PyTorch: compiler options, settings that are None on ROCm, and capabilities."""
