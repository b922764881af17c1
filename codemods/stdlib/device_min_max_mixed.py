from collections.abc import Iterator

from portfix.api import CppType, Example, Finding, Fix, NameRule, Severity, Use, common_type

from ..analyses.min_max.calls import Call, global_call, has_own_for_numbers
from ..analyses.min_max.mixed import converted, is_harmless, needs_an_integer


class DeviceMinMaxMixed(NameRule):
    """`min` or `max` is given two different integer types in device code.

    CUDA has overloads for a signed and an unsigned operand, which compare as unsigned. HIP has none, so it takes
    the one for `double`: `min(5u, -1)` is 5 with nvcc and -1.0 with hipcc. The result is then no index, and
    dividing it leaves a fraction.

    The fix casts to the type that nvcc's overload has. A call is left alone if its result goes straight
    into a variable or a comparison, and its signed operand is a positive constant or caps a thread's index. In a
    project that builds for AMD already, only a constant is taken to be negative.
    """

    name = "device-min-max-mixed"
    group = "stdlib"
    needless_with_toolkit = True
    names = ("min", "max")
    diagnostics = ("array subscript is not an integer", "invalid operands to binary expression ('double' and 'int')")
    reports_unparsed = False  # Without the types, one `min` is like all the others.
    commit = """Give min and max operands of one type

    The cast is the conversion that nvcc's overload makes, so NVIDIA's result stays and AMD now gets it too.
    """
    examples = (
        Example(
            "__device__ int at(int* p, unsigned i, int last) { return p[min(i, last)]; }",
            "__device__ int at(int* p, unsigned i, int last) { return p[min(i, static_cast<unsigned>(last))]; }",
        ),
        Example.clean("__device__ unsigned at_most_8(unsigned n) { return min(n, 8); }"),
    )

    def is_projects_own(self, use: Use) -> bool:
        return has_own_for_numbers(use)

    def check(self, use: Use) -> Iterator[Finding]:
        call, file = global_call(use), use.file
        if call is None:
            return
        left, right = call.types
        common = _common_integer(left, right)
        if common is None or not file.runs_on_device(call.node):
            return
        if needs_an_integer(call.node, file):
            severity = Severity.ERROR
        elif _has_overload_in_cuda(call) and not is_harmless(call, common, file):
            severity = Severity.WARNING
        else:
            return
        edits = (edit for operand in call.operands for edit in converted(operand, common, file))
        fix = Fix.safe(*edits, title=f"Convert both operands to `{common}`")
        message = f"`{call.name}` of `{left}` and `{right}` is computed as `double` on HIP"
        yield self.finding(call.node, message, fix=fix, severity=severity)


def _common_integer(left: CppType | None, right: CppType | None) -> CppType | None:
    """None unless they are two different integer types."""
    if left and right and left.is_integer and right.is_integer and left != right:
        return common_type(left, right)
    return None


def _has_overload_in_cuda(call: Call) -> bool:
    """CUDA has one for operands that differ only in their sign."""
    return len({item.promoted.name.removeprefix("unsigned ") for item in call.types if item}) == 1
