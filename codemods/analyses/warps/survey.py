"""One file's warp operations, and what each would become on a logical warp."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from portfix.api import CppFile, Edit, Node, Span, Truth, syntax
from portfix.core.model import Spanned
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx.parser import PtxError
from portfix.ptx.vendor_branch import live_statements, with_amd_branch
from portfix.ptx.warp import warp_feature

from . import evidence
from .evidence import Clue
from .names import MASKED, SHUFFLES, VOTES, builtin_warp_sizes, helper_name

TRIGGERS = (
    *(b"__shfl", b"__ballot", b"__any", b"__all", b"__uni_sync", b"__activemask", b"__match_a", b"__reduce_"),
    *(b"warpSize", b"%laneid", b"%lanemask_", b"%warpid", b"WARP_SZ", b"shfl.", b"vote.", b"activemask."),
    *(b"match.a", b"redux.", b"bar.warp"),
)
"""A file with one of these may have something to change."""
SIGNS = (*TRIGGERS, b"PORTFIX_", b"portfix::warp::", b"tiled_partition", b"thread_block_tile", b"__syncwarp")
"""A file with one of these may bear on what others mean."""
_CONVERTED = (*map(helper_name, (*MASKED, *VOTES)), "PORTFIX_WARP_SIZE")


class Use(Enum):
    CUDA_ONLY = auto()
    """It has a 32-bit mask, or is PTX: it does not compile for AMD."""
    MASKED = auto()
    """It has a mask whose width does not show."""
    WHOLE_WAVE = auto()
    """HIP has it too, over all lanes."""
    SIZE = auto()


class Site(NamedTuple):
    where: Span
    name: str
    use: Use
    edits: tuple[Edit, ...]
    function: Span | None
    doubt: str = ""
    """Why the edits are a guess."""
    obstacle: str = ""
    """Why there are none."""


@dataclass
class Survey:
    """It holds no nodes, so the file's trees can be freed."""

    path: Path
    sites: list[Site] = field(default_factory=list)
    proofs: list[Clue] = field(default_factory=list)
    """Of a warp of 32 lanes."""
    hints: list[Clue] = field(default_factory=list)
    """Weaker signs of the same."""
    wide: list[Clue] = field(default_factory=list)
    """Signs of 64 lanes in the file itself."""
    wide_headers: list[Clue] = field(default_factory=list)
    unknown: list[Clue] = field(default_factory=list)
    """Constants from outside the project that lanes are computed from."""


def survey(file: CppFile) -> Survey:
    return file.project.memo(("warp survey", file.path), lambda: _Surveyor(file).run())


class _Surveyor:
    def __init__(self, file: CppFile) -> None:
        self._file = file
        self._result = Survey(file.path)

    def run(self) -> Survey:
        file, result = self._file, self._result
        is_cuda = bool(file.compat and file.compat.has_dialect)  # Then only PTX is left to do.
        for name in () if is_cuda else MASKED:
            for node in file.mentions(name):
                self._masked(node, name)
        for name in () if is_cuda else (*VOTES, *SHUFFLES):
            for call in file.calls(name):
                self._whole_wave(call, name)
        for statement in live_statements(file):
            self._ptx(statement)
        for node in () if is_cuda else builtin_warp_sizes(file):
            if evidence.is_written_for_amd(node, file):
                self._note(result.wide, "`warpSize` in AMD's own branch", node)
            else:
                self._add(node, "warpSize", Use.SIZE, Edit.replace(node, "PORTFIX_WARP_SIZE"))
        self._other_signs()
        if (result.sites or result.proofs or result.hints or result.wide) and not file.is_compiled():
            return Survey(file.path)
        result.wide += evidence.wide_definitions(file)
        if result.sites:
            result.wide_headers = [clue for header in file.headers for clue in evidence.wide_definitions(header)]
        return result

    def _masked(self, node: Node, name: str) -> None:
        file = self._file
        is_builtin = self._is_builtin(node, name)
        if is_builtin is Truth.NO:
            return
        call = syntax.call_of(node)
        operands = syntax.arguments(call) if call else []
        mask = file.type_of(operands[0]) if operands else None
        bits = mask.bits if mask and mask.is_integer else None
        if (
            bits == 64
            and file.values.integer(operands[0]) == 0xFFFFFFFF
            and not evidence.is_written_for_amd(node, file)
        ):
            self._note(self._result.hints, "a mask of 32 ones", node)
            bits = None
        elif bits == 64:
            self._note(self._result.wide, "a 64-bit mask", node)
            return
        use = Use.CUDA_ONLY if bits else Use.MASKED
        width = file.values.integer(operands[3]) if name.startswith("__shfl") and len(operands) > 3 else None
        if name.startswith("__shfl"):
            self._doubt_about(*operands[2:])
        if width == 64:
            self._note(self._result.wide, "a shuffle over 64 lanes", node)
        own_size = "a width of 64" if width == 64 else None if width else evidence.own_wave_size(node, file)
        if own_size and bits:
            obstacle = (
                f"This function works on the whole wave ({own_size}), so a logical warp would be wrong for it. "
                "On AMD pass a 64-bit mask, or call the form without `_sync`"
            )
            self._add(node, name, use, obstacle=obstacle)
        elif not own_size:
            doubt = "" if is_builtin else f"the project's own overloads of `{name}` are taken to move only the bits"
            self._add(node, name, use, Edit.replace(node, helper_name(name)), doubt=doubt)

    def _is_builtin(self, node: Node, name: str) -> Truth:
        """`MAYBE` if the project adds overloads for both vendors; `NO` if it supplies the intrinsic for AMD."""
        file = self._file
        if node.parent is None or node.parent.type in ("function_declarator", "field_expression", "using_declaration"):
            return Truth.NO
        macros = file.own_definitions(node).macros
        if file.refers_to(node, name) or (macros and all(map(evidence.is_for_old_cuda, macros))):
            return Truth.YES
        symbols = () if macros else file.resolve(node).symbols
        are_overloads = all(item.namespace == () and not item.file.is_amd_only(item.node) for item in symbols)
        return Truth.MAYBE if symbols and are_overloads else Truth.NO

    def _whole_wave(self, call: Node, name: str) -> None:
        file, callee, operands = self._file, call.named_children[0], syntax.arguments(call)
        if not file.refers_to(callee, name):
            return
        macro = file.macro_around(call)
        width = file.values.integer(operands[2]) if len(operands) > 2 else None
        if macro and macro.name in MASKED:
            return
        if width and width <= 32:
            if width == 32:
                self._note(self._result.hints, "a shuffle of width 32", call)
        elif evidence.is_written_for_amd(call, file):
            self._note(self._result.wide, f"`{name}` in AMD's own branch", call)
        elif width or (name in SHUFFLES and len(operands) > 1 and _first_value(operands[1], file) >= 32):
            self._note(self._result.wide, "a shuffle over 64 lanes", call)
        elif name in VOTES and (_kept_bits(call, file) == 64 or evidence.reads_upper_half(call, file)):
            self._note(self._result.wide, "a 64-bit lane mask", call)
        elif evidence.own_wave_size(call, file) is None:
            if name in VOTES:
                self._add(callee, name, Use.WHOLE_WAVE, Edit.replace(callee, helper_name(name)))
            elif len(operands) == 2 and "__VA_ARGS__" not in file.text(operands[1]):
                self._add(callee, name, Use.WHOLE_WAVE, Edit.after(operands[1], ", 32"))

    def _ptx(self, statement: AsmStatement) -> None:
        if (feature := warp_feature(statement, self._file)) is None:
            return
        try:
            edits = with_amd_branch(statement, self._file)
        except PtxError as error:
            obstacle = f"portfix cannot translate {error}. Use intrinsics such as `__shfl_sync` instead"
            self._add(statement, feature, Use.CUDA_ONLY, obstacle=obstacle)
            return
        # Only together with `%smid` can the slot index anything that blocks share.
        is_guess = any("warp_id()" in edit.text for edit in edits) and any(
            b"%smid" in item.source.text for item in self._file.files_holding("%smid")
        )
        doubt = (
            "`%warpid`, a hardware slot on NVIDIA, is taken to mean the warp's number in its block" if is_guess else ""
        )
        self._add(statement, feature, Use.CUDA_ONLY, *edits, doubt=doubt)

    def _other_signs(self) -> None:
        file, result = self._file, self._result
        spellings = file.settings.helper_prefix.spellings
        for word in (word for name in spellings(*_CONVERTED) for word in file.words(name)):
            if not file.macros_named(word.text):
                self._note(result.proofs, f"`{word.text}`", word)
        if (at := max(map(file.outline.code.find, spellings(b"portfix::warp::")))) >= 0:
            self._note(result.proofs, "a logical warp", Span(at, at))
        for node in (node for name in ("tiled_partition", "thread_block_tile") for node in file.mentions(name)):
            written = syntax.qualified_name(node)
            if (
                written
                and written.template_arguments
                and file.values.integer(syntax.first_child(written.template_arguments)) == 32
            ):
                self._note(result.hints, "a tile of 32 threads", node)
        for call in file.calls(*spellings("__syncwarp", "PORTFIX_SYNCWARP")):
            mask = file.type_of(next(iter(syntax.arguments(call)), None))
            if mask and mask.is_integer:
                self._note(result.wide if mask.bits == 64 else result.proofs, f"a {mask.bits}-bit mask", call)
        if not result.sites:
            return
        functions = {site.function for site in result.sites}
        for cut in evidence.thread_index_cuts(file):
            lanes, is_lane = evidence.lanes_of(cut, file), evidence.is_named_as_a_lane(cut)
            is_near = is_lane or self._function(cut) in functions
            if is_near:
                self._doubt_about(cut.named_children[-1])
            if is_near if lanes == 32 else (lanes == 64 and is_lane and syntax.operator(cut) in ("%", "&")):
                self._note(result.hints if lanes == 32 else result.wide, f"`{file.text(cut)}`", cut)
        result.wide += [Clue.found("`__lane_id`", word, file) for word in file.words("__lane_id")]
        uses = {site.use for site in result.sites}
        if Use.WHOLE_WAVE not in uses or Use.SIZE in uses:
            return
        if evidence.is_written_for_cuda(file):
            result.hints.append(Clue(f"that {file.path.name} shows no sign of HIP", 0))
        elif any(site.name in SHUFFLES for site in result.sites):
            narrow = (call for call in file.calls("__ballot") if _kept_bits(call, file) == 32)
            result.hints += [Clue.found("a ballot in 32 bits", call, file) for call in narrow]

    def _doubt_about(self, *values: Node) -> None:
        names = (evidence.unknown_constant(value, self._file) for value in values)
        self._result.unknown += [Clue.found(f"`{name}`", values[0], self._file) for name in names if name]

    def _function(self, where: Spanned) -> Span | None:
        node = self._file.trees.node_at(where)
        function = self._file.function_around(node) if node else None
        return Span(*function.byte_range) if function else None

    def _note(self, clues: list[Clue], what: str, where: Spanned) -> None:
        clues.append(Clue.found(what, where, self._file))

    def _add(self, where: Spanned, name: str, use: Use, *edits: Edit, doubt: str = "", obstacle: str = "") -> None:
        if self._file.suppressions.silences(where, ("ALL", "warp", "logical-warp")):
            return
        placed = tuple(edit.in_file(self._file.path) for edit in edits)
        span = Span(where.start_byte, where.end_byte)
        self._result.sites.append(Site(span, name, use, placed, self._function(where), doubt, obstacle))
        if use is Use.CUDA_ONLY and not obstacle:
            self._note(self._result.proofs, f"`{name}`", where)


def _kept_bits(value: Node, file: CppFile) -> int | None:
    """How many bits of a ballot are kept, where that shows."""
    user = syntax.with_parentheses(value).parent
    reader = str(syntax.callee_name(user.parent)) if user and user.parent and user.type == "argument_list" else ""
    if reader.removesuffix("ll") in ("__popc", "__ffs", "__clz"):
        return 64 if reader.endswith("ll") else 32
    if kept := file.expected_type(value):
        return kept.bits
    symbols = file.resolve(user.named_children[0]).symbols if user and user.type == "init_declarator" else ()
    return max((_kept_bits(use, file) or 0 for symbol in symbols for use in file.values.uses(symbol)), default=None)


def _first_value(operand: Node, file: CppFile) -> int:
    """A constant, or what a loop's variable starts with; 0 if that does not show."""
    symbols = file.resolve(operand).symbols
    value = symbols[0].initial_value if len(symbols) == 1 and symbols[0].file is file else operand
    is_cuda_size = value is not None and syntax.spelling(value).endswith(("warpSize", "WARP_SIZE"))
    return 0 if is_cuda_size else file.values.integer(value) or 0
