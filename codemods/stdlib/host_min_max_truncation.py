from collections.abc import Iterator

from portfix.api import CppFile, CppType, Example, Finding, NameRule, Node, Severity, Use, common_type, syntax

from ..analyses.min_max.calls import Call, global_call, has_own_for_numbers


class HostMinMaxTruncation(NameRule):
    """An unqualified `min` or `max` in host code is given something that is no `int`.

    CUDA declares them on the host for every arithmetic type, and HIP only for `int`. The operands are converted
    without a warning: `min(6000000000LL, 5000000000LL)` is 705032704, and `max(0.5f, 0.25f)` is 0.

    There is no fix, since `std::min` wants operands of one type and treats a NaN differently. `portfix migrate`
    supplies the missing overloads. In a project that builds for AMD already, only floating-point
    operands are reported, and only where the host is seen to run the code.
    """

    name = "host-min-max-truncation"
    group = "stdlib"
    needless_with_toolkit = True
    names = ("min", "max")
    reports_unparsed = False  # Without the types, one `min` is like all the others.
    examples = (
        Example("size_t chunk(size_t total, size_t cap) { return min(total, cap); }"),
        Example.clean("size_t chunk(size_t total, size_t cap) { return std::min(total, cap); }"),
    )

    def is_projects_own(self, use: Use) -> bool:
        return has_own_for_numbers(use)

    def check(self, use: Use) -> Iterator[Finding]:
        call, file = global_call(use), use.file
        if call is None or file.is_supplied("min"):
            return
        lost = _truncated_type(call, file)
        if lost is None or _may_be_std(call) or _bounds_a_count(call, file) or not file.runs_on_host(call.node):
            return
        left, right = call.types
        common = common_type(left, right) if left and right else None
        meant = common or lost
        if self.settings.is_ported and (not meant.is_floating or _only_kernels_call(call.node, file)):
            return
        message = f"on the host, HIP's `{call.name}` truncates `{lost}` to `int`"
        severity = Severity.ERROR if meant.is_floating else Severity.WARNING
        yield self.finding(call.node, message, advice=_advice(call, meant, file), severity=severity)


def _only_kernels_call(place: Node, file: CppFile) -> bool:
    """Whether a place is in a `__host__ __device__` function that no code for the host alone is seen to call."""
    function = file.function_around(place)
    name = syntax.function_name(function) if function else None
    if name is None or not file.runs_on_device(place):
        return False
    calls = ((user, node) for user, node in file.mentions_in_project(name.parts[-1]) if syntax.call_of(node))
    return all(user.runs_on_device(node) for user, node in calls)


def _truncated_type(call: Call, file: CppFile) -> CppType | None:
    for operand, found in zip(call.operands, call.types, strict=True):
        if found and not _fits_an_int(operand, found, file):
            return found
    return None


def _may_be_std(call: Call) -> bool:
    left, right = call.types
    return call.sees_std and (left is None or right is None or left == right)


def _advice(call: Call, meant: CppType, file: CppFile) -> str:
    if meant.is_floating:
        function = f"f{call.name}f" if meant.is_a("float") else f"f{call.name}"
        return f"Call `{function}`, which treats a NaN as CUDA does"
    if file.runs_on_device(call.node):
        return "Write the comparison out with `?:`, which works on the host and on the device"
    return f"Call `std::{call.name}` from <algorithm>, with both operands of one type"


def _fits_an_int(operand: Node, found: CppType, file: CppFile) -> bool:
    if not found.is_arithmetic or found.promoted.is_a("int"):
        return True
    value = file.values.integer(operand) if found.is_integer else None
    return value is not None and -(2**31) <= value < 2**31


def _bounds_a_count(call: Call, file: CppFile) -> bool:
    """In `max(1, blocks)`, an `unsigned` is a count that stays far below 2**31."""
    known = [value for value in map(file.values.integer, call.operands) if value is not None]
    is_narrow = all(found and found.is_integer and (found.bits or 0) <= 32 for found in call.types)
    return is_narrow and bool(known) and all(0 <= value < 2**31 for value in known)
