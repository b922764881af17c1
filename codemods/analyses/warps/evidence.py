"""Signs of how many lanes a file's author had in mind."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppFile, Directive, Node, Span, Spanned, Vendor, field, syntax
from portfix.languages.vendor_names import vendors_in

from ..branches.conditions import condition_tokens
from .names import ARCHITECTURE_MACRO, LIBRARY_SIZES, MASKED, SIZE_NAME, VOTES, WAVE_MACROS

_IS_64 = re.compile(rb"64(?<![\w.]64)[uU]?\b")
_NAME_BEFORE_A_VALUE = re.compile(rb"(\w+)\s*(?:=|\{|\s)[\s(]*\Z")
_LANE_NAME = re.compile(r"lane|wa(rp|ve)|^[lw]id$", re.IGNORECASE)
_CUDA_VERSIONS = frozenset({"CUDART_VERSION", "CUDA_VERSION", "__CUDACC_VER_MAJOR__"})
_WAVE_SIZES = (*WAVE_MACROS, *LIBRARY_SIZES, "PORTFIX_WAVE_SIZE", "PORTFIX_AMD_WAVE_SIZE")
_BUILT_IN = re.compile(r"(threadIdx|blockIdx|blockDim|gridDim|warpSize)$|hip(Thread|Block|Grid)|PORTFIX_|portfix::")
_SHORT_BRANCH = 200


class Clue(NamedTuple):
    description: str
    """Such as "a 64-bit mask at reduce.cuh:12"."""
    at: int

    @classmethod
    def found(cls, what: str, where: Spanned, file: CppFile) -> Clue:
        return cls(f"{what} at {file.path.name}:{file.source.line_number(where.start_byte)}", where.start_byte)


def wide_definitions(file: CppFile) -> list[Clue]:
    """What a file defines that shows knowledge of 64 lanes. It needs no parse, for every header is asked."""
    return file.project.memo((wide_definitions, file.outline, file.amd), lambda: list(_wide_definitions(file)))


def sees_wide_definitions(file: CppFile) -> bool:
    return any(wide_definitions(item) for item in (file, *file.headers))


def _wide_definitions(file: CppFile) -> Iterator[Clue]:
    outline = file.outline
    for name in (*MASKED, *VOTES):
        for macro in outline.macro_history.get(name, ()):
            if file.is_live(macro).possible and not is_for_old_cuda(macro):
                yield Clue.found(f"the project's own `{name}`", macro, file)
    sizes = "|".join(file.settings.helper_prefix.spellings(*_WAVE_SIZES))
    for named in re.finditer(rf"(?:{sizes})\b".encode(), outline.code):
        if file.is_live(Span(*named.span())).possible:
            yield Clue.found(f"`{named[0].decode()}`", Span(*named.span()), file)
    for found in _IS_64.finditer(outline.code):
        where = Span(*found.span())
        before = _NAME_BEFORE_A_VALUE.search(outline.code, max(0, where.start_byte - 80), where.start_byte)
        is_size = before is not None and SIZE_NAME.search(before[1].decode())
        is_tested = file.settings.is_ported and _is_tested_as_a_size(where, file)
        if (is_size or is_tested or _is_chosen_by_architecture(where, file)) and file.is_live(where).possible:
            yield Clue.found("a wave size of 64", where, file)


def _is_tested_as_a_size(number: Span, file: CppFile) -> bool:
    """As in `#if APP_WARP_SIZE == 64`, where the build chooses the size."""
    directive = file.outline.directive_at(number.start_byte)
    if directive is None or directive not in file.outline.opened_by:
        return False
    return any(SIZE_NAME.search(token.text) for token in directive.tokens)


def is_for_old_cuda(macro: Directive) -> bool:
    """A shim for CUDA 8, which AMD takes only because it has no CUDA version. It drops the mask."""
    words = {token.text for token in macro.branch.directive.tokens} if macro.branch else set()
    return bool(words & _CUDA_VERSIONS) and not any("HIP" in word or "ROCM" in word for word in words)


def reads_upper_half(node: Node, file: CppFile) -> bool:
    """Whether the function round a ballot shifts something by 32, as code does that takes a mask in two halves."""
    function = file.function_around(node) or node
    shifts = (item for item in syntax.descendants(function, "binary_expression") if syntax.operator(item) == ">>")
    return any(file.values.integer(field(item, "right")) == 32 for item in shifts)


def _is_chosen_by_architecture(where: Span, file: CppFile) -> bool:
    """A short `#if __GFX9__` with 64 in one branch and 32 in another."""
    branch = file.outline.branch_at(where.start_byte)
    if branch is None or not is_per_architecture(where, file):
        return False
    texts = (file.outline.code[item.start_byte : item.end_byte] for item in branch.conditional.branches)
    return any(len(text.strip()) < _SHORT_BRANCH and re.search(rb"\b32\b", text) for text in texts)


def is_per_architecture(where: Spanned, file: CppFile) -> bool:
    """Whether a place is in an `#if` chain that tests for a GPU family or a wave size."""
    words = (file.settings.helper_prefix.usual(token.text) for token in condition_tokens(where, file))
    return any(map(ARCHITECTURE_MACRO.fullmatch, words))


def is_written_for_amd(where: Spanned, file: CppFile) -> bool:
    """A lone `#ifdef __HIPCC__` does not count: that is what hipify makes of `#ifdef __CUDACC__`."""
    if file.settings.is_ported and _is_in_a_folder_for_amd(file):
        return True
    if not file.is_amd_only(where):
        return False
    around = list(file.outline.branches_around(where.start_byte))
    words = {token.text for branch in around for token in branch.directive.tokens}
    return "__HIPCC__" not in words or any(len(branch.conditional.branches) > 1 for branch in around)


def _is_in_a_folder_for_amd(file: CppFile) -> bool:
    """Such as `platforms/hip/src/kernels`."""
    root = file.project.tree.root(file.path)
    below_root = (folder for folder in file.path.parents if root in folder.parents)
    return any(Vendor.AMD in vendors_in(folder.name) for folder in (file.path.parent, *below_root))


def is_written_for_cuda(file: CppFile) -> bool:
    """Whether neither a file nor its headers show any sign of HIP."""
    sign = re.compile(rb"\bhip[A-Z/_]|__HIP|ROCM|amdgcn")
    return file.is_cuda and not any(sign.search(item.outline.code) for item in (file, *file.headers))


def thread_index_cuts(file: CppFile) -> Iterator[Node]:
    """Each place where a thread's index is divided, or a part of it is taken."""
    for match in file.trees.matches('(binary_expression operator: ["&" "%" "/" ">>"]) @cut', (b"threadIdx",)):
        if _is_thread_index(match["cut"].named_children[0], file):
            yield match["cut"]


def lanes_of(cut: Node, file: CppFile) -> int | None:
    """32 for `threadIdx.x & 31`."""
    amount = file.values.integer(field(cut, "right"))
    if amount and syntax.operator(cut) == "&":
        return amount + 1
    if amount and syntax.operator(cut) == ">>":
        return 1 << min(max(amount, 0), 8)
    return amount


def unknown_constant(value: Node | None, file: CppFile, depth: int = 5) -> str | None:
    """A name that a value is computed from and that the project does not define, such as a library's wave size."""
    if value is None or not depth or file.values.integer(value) is not None:
        return None
    for name in dict.fromkeys(map(syntax.whole_name, syntax.descendants(value, "identifier"))):
        word, symbols = syntax.spelling(name), file.resolve(name).symbols
        sources = [*file.expansions(name), *((file.home_of(item), item.initial_value) for item in symbols)]
        for owner, source in sources:
            if found := unknown_constant(source, owner, depth - 1):
                return found
        is_function = syntax.call_of(name) and not SIZE_NAME.search(word)
        if not (sources or is_function or _BUILT_IN.match(word) or _is_given(name, file)):
            return word
    return None


def _is_given(name: Node, file: CppFile) -> bool:
    """Whether it is a macro's parameter, a member of one of the project's types, or defined by an includer."""
    first = syntax.spelling(name).partition("::")[0]
    macro = file.macro_around(name)
    if macro and first in (macro.parameters or ()):
        return True
    if any(item.partition("=")[0] == first for item in file.amd.defines):
        return True
    scope = field(name, "scope")
    if scope and file.resolve(scope).symbols:
        return True
    return any(item.macros_named(first) or item.names.visible(first) for item in (file, *file.includers))


def is_named_as_a_lane(value: Node) -> bool:
    holder = syntax.enclosing(value, "init_declarator", "assignment_expression")
    return holder is not None and bool(_LANE_NAME.search(syntax.spelling(holder.named_children[0])))


def _is_thread_index(node: Node, file: CppFile, depth: int = 2) -> bool:
    for name in syntax.descendants(node, "identifier"):
        if syntax.spelling(name) in ("threadIdx", "hipThreadIdx_x"):
            return True
        if not depth:
            continue
        values = (symbol.initial_value for symbol in file.resolve(name).symbols if symbol.file is file)
        if any(value and _is_thread_index(value, file, depth - 1) for value in values):
            return True
    return False


def own_wave_size(node: Node, file: CppFile) -> str | None:
    """The name of a wave size, other than 32, that the function round a node works with."""
    function = file.function_around(node)
    if function is None or not sees_wide_definitions(file):
        return None
    return file.memo(("own wave size", function), lambda: _wave_size_in(function, file))


def _wave_size_in(function: Node, file: CppFile) -> str | None:
    for name in syntax.descendants(function, "identifier"):
        text = syntax.spelling(name)
        if text == "PORTFIX_WARP_SIZE" or (text == "warpSize" and file.refers_to(name, text)):
            continue
        is_size = SIZE_NAME.search(text) or text in LIBRARY_SIZES
        if is_size and file.values.integer(name) not in range(33):
            return text
    return None
