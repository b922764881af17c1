"""Tells the files that a HIP compiler gets from those that may go to the host's compiler."""

from portfix.api import CppFile


def is_compiled_by_hipcc(file: CppFile) -> bool:
    return _has_kernels(file) or (file.is_header and any(map(_has_kernels, file.each_includer())))


def _has_kernels(file: CppFile) -> bool:
    return file.is_cuda or file.is_hip or file.holds_in_code(b"__global__") or bool(file.launches)
