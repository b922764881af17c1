"""C++ that nvcc takes and clang rejects."""
