from collections.abc import Iterator

from portfix.api import CppFile, Edit, Example, Finding, Fix, NameRule, Node, Use, syntax

from ..analyses.scalar_registers.first_lane import BUILTIN, is_one_half, own_function
from ..analyses.shapes import is_wider_than_int
from ..helpers import FIRST_LANE


class ReadfirstlaneTruncates(NameRule):
    """`__builtin_amdgcn_readfirstlane` is given a 64-bit or floating-point value, and its result is kept as one.

    The builtin takes and returns an `int`. The upper half of an address, or the fraction of a float, is lost
    without a warning. The fix reads every 32-bit word as it is, with the project's own function or with
    `portfix::read_first_lane`. A result that goes into 32 bits is taken to be cut on purpose.
    """

    name = "readfirstlane-truncates-64bit"
    group = "asm"
    names = (BUILTIN,)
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

    def check(self, use: Use) -> Iterator[Finding]:
        call, file, given = use.call, use.file, use.argument_type(0)
        if call is None or given is None or not is_wider_than_int(given):
            return
        kept = file.expected_type(call)
        if kept is None or not is_wider_than_int(kept) or is_one_half(use.arguments[0], file):
            return
        function = _replacement(use.arguments[0], file)
        fix = Fix.safe(Edit.replace(use.name, function), title=f"Call `{function}`", needs=[FIRST_LANE])
        lost = "is rounded to an integer" if given.is_floating else "loses its upper 32 bits"
        yield self.finding(call, f"this `{given}` {lost} in `{BUILTIN}`", fix=fix)


def _replacement(operand: Node, file: CppFile) -> str:
    """The project's own function, unless that would then call itself."""
    own, around = own_function(operand, file), file.function_around(operand)
    if own is None or (around and str(syntax.function_name(around)) == own.rpartition("::")[2]):
        return "portfix::read_first_lane"
    return own
