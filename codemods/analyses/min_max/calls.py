"""The calls of the `min` and `max` that CUDA and HIP declare in the global namespace."""

from typing import NamedTuple

from portfix.api import CppFile, CppType, Kind, Node, Symbol, Use

_GPU_CODE = (b"__global__", b"__device__", b"<<<")


class Call(NamedTuple):
    node: Node
    name: str
    operands: list[Node]
    types: list[CppType | None]
    sees_std: bool
    """Whether `std::min` is a candidate too. It takes operands of one type."""


def is_gpu_source(file: CppFile) -> bool:
    """Whether a GPU compiler reads a file. To another, a bare `min` is whatever some header makes it."""
    return (
        file.is_cuda
        or file.is_hip
        or any(map(file.holds_in_code, _GPU_CODE))
        or any(include.name == "hip/hip_runtime.h" for include in file.outline.includes)
    )


def _is_for_vectors(overload: Symbol, file: CppFile) -> bool:
    """Such an overload neither hides the global ones nor takes numbers."""
    taken = file.types.taken_by(overload) if overload.kind is Kind.FUNCTION else []
    return overload.namespace == () and any(item and (item.vector or item.is_a("__half2")) for item in taken)


def global_call(use: Use) -> Call | None:
    """None unless a GPU compiler takes a use for a call of the global function on two numbers."""
    file = use.file
    if use.call is None or len(use.arguments) != 2 or not is_gpu_source(file):
        return None
    is_opened = any(item.names.opens("std") for item in file.includers)
    sees_std = is_opened or f"std::{use.word}" in file.resolve(use.name).external
    return Call(use.call, use.word, use.arguments, use.argument_types, sees_std)


def has_own_for_numbers(use: Use) -> bool:
    return not all(_is_for_vectors(overload, use.file) for overload in use.overloads)
