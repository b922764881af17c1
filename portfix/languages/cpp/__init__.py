"""C, C++, CUDA and HIP: lexing, the preprocessor, parsing, and the analyses that rules share."""
