"""One file's warp operations, and what each would become on a logical warp."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from portfix.api import AsmStatement, CppFile, Edit, Node, Span, Spanned, Truth, syntax
from portfix.ptx.parser import PtxError
from portfix.ptx.vendor_branch import live_statements, with_amd_branch
from portfix.ptx.warp import warp_feature

from ..shapes import name_called_with, uses_of_variable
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


def _is_compiled_as_cuda(file: CppFile) -> bool:
    return bool(file.compat and file.compat.has_dialect)


class _Surveyor:
    def __init__(self, file: CppFile) -> None:
        self._file = file
        self._result = Survey(file.path)

    def run(self) -> Survey:
        file, result = self._file, self._result
        is_cuda = _is_compiled_as_cuda(file)  # Then only PTX is left to do.
        if not is_cuda:
            self._intrinsics()
        for statement in live_statements(file):
            self._ptx(statement)
        if not is_cuda:
            self._warp_sizes()
        self._converted_code()
        self._tiles()
        self._barrier_masks()
        if result.sites:
            self._lane_numbers()
            self._signs_for_unmasked_code()
        if (result.sites or result.proofs or result.hints or result.wide) and not file.is_compiled():
            return Survey(file.path)
        self._weigh_signs_of_64()
        return result

    def _weigh_signs_of_64(self) -> None:
        """Under the toolkit a warp has 32 lanes, as on NVIDIA. Only code for AMD alone can mean another."""
        file, result = self._file, self._result
        is_cuda = _is_compiled_as_cuda(file)

        def telling(clues: list[Clue], home: CppFile) -> list[Clue]:
            return [clue for clue in clues if not is_cuda or home.is_amd_only(Span(clue.at, clue.at + 1))]

        result.wide = telling(result.wide + evidence.wide_definitions(file), file)
        result.unknown = telling(result.unknown, file)
        for header in file.headers if result.sites else ():
            result.wide_headers += telling(evidence.wide_definitions(header), header)

    def _intrinsics(self) -> None:
        for name in MASKED:
            for node in self._file.mentions(name):
                self._masked(node, name)
        for name in (*VOTES, *SHUFFLES):
            for call in self._file.calls(name):
                self._whole_wave(call, name)

    def _warp_sizes(self) -> None:
        for node in builtin_warp_sizes(self._file):
            if evidence.is_written_for_amd(node, self._file):
                self._note(self._result.wide, "`warpSize` in AMD's own branch", node)
            else:
                self._add(node, "warpSize", Use.SIZE, Edit.replace(node, "PORTFIX_WARP_SIZE"))

    def _masked(self, node: Node, name: str) -> None:
        is_builtin = self._is_builtin(node, name)
        if is_builtin is Truth.NO:
            return
        call = syntax.call_of(node)
        operands = syntax.arguments(call) if call else []
        use = self._use_by_mask(node, operands[0]) if operands else Use.MASKED
        if use is None:
            return
        own_size = self._own_size(node, name, operands)
        if not own_size:
            doubt = "" if is_builtin else f"the project's own overloads of `{name}` are taken to move only the bits"
            self._add(node, name, use, Edit.replace(node, helper_name(name)), doubt=doubt)
        elif use is Use.CUDA_ONLY:
            obstacle = (
                f"This function works on the whole wave ({own_size}), so a logical warp would be wrong for it. "
                "On AMD pass a 64-bit mask, or call the form without `_sync`"
            )
            self._add(node, name, use, obstacle=obstacle)

    def _use_by_mask(self, node: Node, mask: Node) -> Use | None:
        """None if the mask is one for 64 lanes."""
        file = self._file
        found = file.type_of(mask)
        if found is None or not found.is_integer or not found.bits:
            return Use.MASKED
        if found.bits != 64:
            return Use.CUDA_ONLY
        if file.values.integer(mask) == 0xFFFFFFFF and not evidence.is_written_for_amd(node, file):
            self._note(self._result.hints, "a mask of 32 ones", node)
            return Use.MASKED
        self._note(self._result.wide, "a 64-bit mask", node)
        return None

    def _own_size(self, node: Node, name: str, operands: list[Node]) -> str | None:
        """What shows that a masked intrinsic is meant for the whole wave."""
        if name.startswith("__shfl"):
            self._doubt_about(*operands[2:])
            width = self._file.values.integer(operands[3]) if len(operands) > 3 else None
            if width == 64:
                self._note(self._result.wide, "a shuffle over 64 lanes", node)
                return "a width of 64"
            if width:
                return None
        return evidence.own_wave_size(node, self._file)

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
        macro = file.macro_around(call)
        if not file.refers_to(callee, name) or (macro and macro.name in MASKED):
            return
        width = file.values.integer(operands[2]) if len(operands) > 2 else None
        if width == 32:
            self._note(self._result.hints, "a shuffle of width 32", call)
        if width and width <= 32:
            return
        if sign := _sign_of_64_lanes(call, name, width, file):
            self._note(self._result.wide, sign, call)
        elif evidence.own_wave_size(call, file) is None:
            self._narrow(callee, name, operands)

    def _narrow(self, callee: Node, name: str, operands: list[Node]) -> None:
        if name in VOTES:
            self._add(callee, name, Use.WHOLE_WAVE, Edit.replace(callee, helper_name(name)))
        elif len(operands) == 2 and "__VA_ARGS__" not in self._file.text(operands[1]):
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
        doubt = ""
        # Only together with `%smid` can the slot index anything that blocks share.
        if any("warp_id()" in edit.text for edit in edits) and _project_reads_smid(self._file):
            doubt = "`%warpid`, a hardware slot on NVIDIA, is taken to mean the warp's number in its block"
        self._add(statement, feature, Use.CUDA_ONLY, *edits, doubt=doubt)

    def _converted_code(self) -> None:
        """What an earlier fix has put on a logical warp."""
        file = self._file
        spellings = file.settings.helper_prefix.spellings
        for name in spellings(*_CONVERTED):
            for word in file.words(name):
                if not file.macros_named(word.text):
                    self._note(self._result.proofs, f"`{word.text}`", word)
        at = max(map(file.outline.code.find, spellings(b"portfix::warp::")))
        if at >= 0:
            self._note(self._result.proofs, "a logical warp", Span(at, at))

    def _tiles(self) -> None:
        for name in ("tiled_partition", "thread_block_tile"):
            for node in self._file.mentions(name):
                written = syntax.qualified_name(node)
                if written is None or written.template_arguments is None:
                    continue
                if self._file.values.integer(syntax.first_child(written.template_arguments)) == 32:
                    self._note(self._result.hints, "a tile of 32 threads", node)

    def _barrier_masks(self) -> None:
        file, result = self._file, self._result
        for call in file.calls(*file.settings.helper_prefix.spellings("__syncwarp", "PORTFIX_SYNCWARP")):
            operands = syntax.arguments(call)
            mask = file.type_of(operands[0]) if operands else None
            if mask and mask.is_integer:
                clues = result.wide if mask.bits == 64 else result.proofs
                self._note(clues, f"a {mask.bits}-bit mask", call)

    def _lane_numbers(self) -> None:
        """How a thread finds its lane, as in `threadIdx.x & 31`."""
        file, result = self._file, self._result
        functions = {site.function for site in result.sites}
        for cut in evidence.thread_index_cuts(file):
            is_lane = evidence.is_named_as_a_lane(cut)
            if not is_lane and self._function(cut) not in functions:
                continue
            self._doubt_about(cut.named_children[-1])
            lanes = evidence.lanes_of(cut, file)
            if lanes == 32:
                self._note(result.hints, f"`{file.text(cut)}`", cut)
            elif lanes == 64 and is_lane and syntax.operator(cut) in ("%", "&"):
                self._note(result.wide, f"`{file.text(cut)}`", cut)
        for word in file.words("__lane_id"):
            self._note(result.wide, "`__lane_id`", word)

    def _signs_for_unmasked_code(self) -> None:
        """Code that has intrinsics without masks, and does not adapt to `warpSize`, may predate 64 lanes."""
        file, result = self._file, self._result
        uses = {site.use for site in result.sites}
        if Use.WHOLE_WAVE not in uses or Use.SIZE in uses:
            return
        if evidence.is_written_for_cuda(file):
            result.hints.append(Clue(f"that {file.path.name} shows no sign of HIP", 0))
        elif any(site.name in SHUFFLES for site in result.sites):
            for call in file.calls("__ballot"):
                if _kept_bits(call, file) == 32:
                    self._note(result.hints, "a ballot in 32 bits", call)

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


def _project_reads_smid(file: CppFile) -> bool:
    return any(b"%smid" in item.source.text for item in file.files_holding("%smid"))


def _sign_of_64_lanes(call: Node, name: str, width: int | None, file: CppFile) -> str | None:
    """For an intrinsic without a mask, whose width is more than 32 or does not show."""
    operands = syntax.arguments(call)
    if evidence.is_written_for_amd(call, file):
        return f"`{name}` in AMD's own branch"
    if width or (name in SHUFFLES and len(operands) > 1 and _first_value(operands[1], file) >= 32):
        return "a shuffle over 64 lanes"
    if name in VOTES and (_kept_bits(call, file) == 64 or evidence.reads_upper_half(call, file)):
        return "a 64-bit lane mask"
    return None


def _kept_bits(value: Node, file: CppFile) -> int | None:
    """How many bits of a ballot are kept, where that shows."""
    reader = str(name_called_with(value))
    if reader.removesuffix("ll") in ("__popc", "__ffs", "__clz"):
        return 64 if reader.endswith("ll") else 32
    if kept := file.expected_type(value):
        return kept.bits
    user = syntax.with_parentheses(value).parent
    if user is None or user.type != "init_declarator":
        return None
    uses = uses_of_variable(user.named_children[0], file)
    return max((_kept_bits(use, file) or 0 for use in uses), default=None)


def _first_value(operand: Node, file: CppFile) -> int:
    """A constant, or what a loop's variable starts with; 0 if that does not show."""
    symbols = file.resolve(operand).symbols
    value = symbols[0].initial_value if len(symbols) == 1 and symbols[0].file is file else operand
    if value is None or syntax.spelling(value).endswith(("warpSize", "WARP_SIZE")):
        return 0
    return file.values.integer(value) or 0
