"""What a Python file asks of Triton."""
