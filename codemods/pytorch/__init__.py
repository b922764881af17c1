"""Python that builds or drives a PyTorch extension."""
