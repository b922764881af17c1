"""The files of one run, in every language, and the kernels that stand in their strings."""
