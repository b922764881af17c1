"""What takes CUDA's place on AMD: the C++ that users receive, the tables of CUDA's names, and the stand-in for nvcc."""
