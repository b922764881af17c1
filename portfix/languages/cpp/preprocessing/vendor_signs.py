"""What a C++ file's own text shows about the vendors that compile it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.core.model import Truth
from portfix.core.source import Source
from portfix.languages.cpp.preprocessing.file import PreprocessedFile
from portfix.languages.cpp.preprocessing.outline import Branch, Directive, Include
from portfix.languages.cpp.preprocessing.platform import predefined
from portfix.languages.cpp.tables import table

# portfix's own fixes test `__HIP__`, and show no port by the project.
_PORTED_LINE = re.compile(
    rb"\n[ \t]*#[ \t]*(?:(?:el)?if(?![^\n]*\b__HIP__)[^\n]*(?:USE_ROCM|_(?:HIP|ROCM)\b|__HIP_PLATFORM_)"
    rb"|include[ \t]*[<\"]hip/hip_runtime)"
)
_OF_THE_TARGET = re.compile(r"(?i).*(amdgcn|gfx|glibcxx|libcpp|__clang|__has_builtin).*")
_DEEPEST_MACRO = 4


def shows_a_port(source: Source) -> bool:
    """Whether a file is HIP, or has a branch that the project wrote for AMD."""
    if ".hip" in source.path.suffixes:
        return True
    return source.holds_any((b"HIP", b"ROCM", b"hip/")) and _PORTED_LINE.search(b"\n" + source.text) is not None


def nvidias_includes(file: PreprocessedFile) -> Iterator[Include]:
    """The includes that AMD may follow, of headers that only NVIDIA has."""
    for include in file.outline.includes:
        is_listed = re.fullmatch(table("platforms")["nvidia-headers"], include.name)
        if is_listed and file.project.graph.resolve(include) is None and file.is_live(include).possible:
            yield include


def hangs_on_unknown_macro(branch: Branch, file: PreprocessedFile, depth: int = 0) -> bool:
    """False for a branch that the release, the GPU or the pass decides, since some build for AMD takes that."""
    chain = branch.conditional.branches
    tests = (item.directive for item in chain[: chain.index(branch) + 1])
    return any(_is_unknown(name, file, depth) for test in tests for name in _names_in(test))


def _names_in(test: Directive) -> list[str]:
    words = [token.text for token in test.tokens if token.text.isidentifier()]
    if "__has_builtin" in words:
        return []
    return [word for word in words if word not in ("defined", "and", "or", "not", "true", "false")]


def _is_unknown(name: str, file: PreprocessedFile, depth: int) -> bool:
    if (predefined(file.amd, name) and name != "CUDA_VERSION") or _OF_THE_TARGET.fullmatch(name):
        return False
    definitions = file.macros_named(name)
    if not definitions:
        return file.preprocessed().macros.is_defined(name) is Truth.MAYBE
    if depth == _DEEPEST_MACRO:
        return False
    for macro in definitions:
        owner = file.owner_of(macro)
        around = (item for item in owner.outline.branches_around(macro.start_byte) if not owner.is_live(item))
        if any(hangs_on_unknown_macro(item, owner, depth + 1) for item in around):
            return True
    return False
