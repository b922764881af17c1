"""The calls of the `min` and `max` that CUDA and HIP declare in the global namespace."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppFile, CppProject, CppType, Kind, Node, Source, Symbol, lexer, syntax

_GPU_CODE = (b"__global__", b"__device__", b"<<<")
_POSSIBLE_CALL = re.compile(rb"m(?<![\w.]m)(?:in|ax)\s*+[(/\\]")
_OTHER_OWNER = re.compile(rb"(?:\.|->|[\w>](?<!return)::)\Z")


class Call(NamedTuple):
    node: Node
    name: str
    operands: list[Node]
    types: list[CppType | None]
    sees_std: bool
    """Whether `std::min` is a candidate too. It takes operands of one type."""


def may_call(source: Source, project: CppProject) -> bool:
    return _POSSIBLE_CALL.search(source.text) is not None


def global_calls(file: CppFile) -> list[Call]:
    return file.memo(global_calls, lambda: list(_find(file)) if is_gpu_source(file) else [])


def is_gpu_source(file: CppFile) -> bool:
    """Whether a GPU compiler reads a file. To another, a bare `min` is whatever some header makes it."""
    return (
        file.is_cuda
        or file.is_hip
        or any(map(file.holds_in_code, _GPU_CODE))
        or any(include.name == "hip/hip_runtime.h" for include in file.outline.includes)
    )


def _find(file: CppFile) -> Iterator[Call]:
    code = file.outline.code
    for word in (*file.words("min"), *file.words("max")):
        before = lexer.skip_space_backwards(code, word.start_byte)
        is_called = code.startswith(b"(", lexer.skip_space(code, word.end_byte))
        if not is_called or _OTHER_OWNER.search(code, max(0, before - 16), before) or file.macros_at(word.text, word):
            continue
        node = file.trees.node_at(word)
        call = syntax.call_of(syntax.whole_name(node)) if node else None
        if node is None or call is None or len(operands := syntax.arguments(call)) != 2:
            continue
        meaning = file.resolve(syntax.whole_name(node))
        if not (word.text in meaning.external or meaning.symbols) or not all(map(_is_for_vectors, meaning.symbols)):
            continue
        # A header may count on what its includer has declared.
        users = file.includers
        if not any(user.macros_named(word.text) for user in users):
            is_opened = any(re.search(rb"using\s+namespace\s+std\b", user.outline.code) for user in users)
            sees_std = is_opened or f"std::{word.text}" in meaning.external
            yield Call(call, word.text, operands, [file.type_of(item) for item in operands], sees_std)


def _is_for_vectors(overload: Symbol) -> bool:
    """Such an overload neither hides the global ones nor takes numbers."""
    taken = overload.file.types.parameters(overload.declaration) if overload.kind is Kind.FUNCTION else []
    return overload.namespace == () and any(item and (item.vector or item.is_a("__half2")) for item in taken)
