import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppType, Edit, Example, Finding, Fix, Node, Spanned, syntax

from ..helpers import FIRST_LANE
from .first_lane import BUILTIN, own_function

_INITIALIZED = re.compile(rb"\s*+(?>(?:(?:const|static)\s++)*(?:\w++::)*)(\w++)\s++\w++\s*+=\s*+")
_NARROW = frozenset({"auto", "int", "unsigned", "int32_t", "uint32_t", "std"})


class ReadfirstlaneTruncates(CppCodemod):
    """`__builtin_amdgcn_readfirstlane` is given a 64-bit or floating-point value, and its result is kept as one.

    The builtin takes and returns an `int`. The upper half of an address, or the fraction of a float, is lost
    without a warning. The fix reads every 32-bit word as it is, with the project's own function or with
    `portfix::read_first_lane`. A result that goes into 32 bits is taken to be cut on purpose.
    """

    name = "readfirstlane-truncates-64bit"
    group = "asm"
    triggers = (BUILTIN.encode(),)
    commit = """Read all of a wide value from the first lane

    Each 32-bit word is read as it is, so a value that fitted into an `int` stays the same.
    """
    examples = (
        Example(
            "__device__ size_t uniform(size_t offset) { return __builtin_amdgcn_readfirstlane(offset); }",
            "__device__ size_t uniform(size_t offset) { return portfix::read_first_lane(offset); }",
        ),
        Example.clean("__device__ size_t high(size_t offset) { return __builtin_amdgcn_readfirstlane(offset >> 32); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if all(_is_plainly_cut(word, file) for word in file.words(BUILTIN)):
            return
        for call in file.calls(BUILTIN):
            operands, kept = syntax.arguments(call), file.expected_type(call)
            given = file.type_of(operands[0]) if len(operands) == 1 and kept and _is_wider_than_int(kept) else None
            if given is None or not _is_wider_than_int(given) or _is_one_half(operands[0], file):
                continue
            function = own_function(operands[0], file) or "portfix::read_first_lane"
            around = file.function_around(call)
            if around and str(syntax.function_name(around)) == function.rpartition("::")[2]:
                function = "portfix::read_first_lane"
            fix = Fix.safe(
                Edit.replace(call.named_children[0], function), title=f"Call `{function}`", needs=[FIRST_LANE]
            )
            lost = "is rounded to an integer" if given.is_floating else "loses its upper 32 bits"
            yield self.finding(call, f"this `{given}` {lost} in `{BUILTIN}`", fix=fix)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        return (word for word in file.words(BUILTIN) if not _is_plainly_cut(word, file))


def _is_plainly_cut(word: Spanned, file: CppFile) -> bool:
    """Whether it stands in `int x = BUILTIN(...)` or the like, which can be seen without parsing."""
    declared = _INITIALIZED.fullmatch(file.outline.statement_before(word.start_byte))
    return declared is not None and file.spellings(declared[1].decode()) <= _NARROW


def _is_wider_than_int(found: CppType) -> bool:
    return found.is_floating or found.bits == 64


def _is_one_half(value: Node, file: CppFile) -> bool:
    """`x >> 32` or `x & 0xffffffff`; or `x` itself, in a function that reads its upper half too."""

    def is_cut(node: Node) -> bool:
        amount = file.values.integer(syntax.field(node, "right"))
        return amount is not None and {">>": amount >= 32, "&": 0 <= amount < 2**32}.get(syntax.operator(node), False)

    function = file.function_around(value)
    calls = filter(None, map(syntax.call_of, file.mentions(BUILTIN, function) if function else ()))
    others = (item for call in calls for item in syntax.descendants(call, "binary_expression"))
    return is_cut(syntax.unparenthesized(value)) or any(
        is_cut(item) and syntax.spelling(item.named_children[0]) == syntax.spelling(value) for item in others
    )
