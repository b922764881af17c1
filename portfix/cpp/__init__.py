"""C, C++, CUDA and HIP: lexing, the preprocessor, parsing, and the analyses that rules share."""

UNIT_SUFFIXES = frozenset({".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip"})
HEADER_SUFFIXES = frozenset(
    {".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".hiph", ".inc", ".inl", ".ipp", ".tpp", ".tcc", ".cuinl"}
)
SUFFIXES = UNIT_SUFFIXES | HEADER_SUFFIXES
