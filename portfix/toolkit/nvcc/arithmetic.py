"""NVIDIA's results where C++ promises none. They are written into LLVM's IR before any optimization has seen it.

Each operation is one pattern and one function. tests/recorded/programs/undefined-arithmetic.cu has NVIDIA's results.
"""

from __future__ import annotations

import re
from collections.abc import Callable

_VALUE = r"%[\w.]+|-?\d+"
_RESULT = r"(?m)^  %(?P<name>[\w.]+) = "
_OPERANDS = rf"(?: nuw| nsw| exact)* i(?P<bits>32|64) (?P<left>{_VALUE}), (?P<right>{_VALUE})"
_METADATA = r"(?P<metadata>, !.*)?$"

_SHIFT = re.compile(rf"{_RESULT}(?P<operation>shl|lshr|ashr){_OPERANDS}{_METADATA}")
_DIVISION = re.compile(rf"{_RESULT}(?P<operation>[su]div|[su]rem){_OPERANDS}{_METADATA}")
# What `-fno-strict-float-cast-overflow` makes of a cast.
_CAST = re.compile(
    rf"{_RESULT}call (?:noundef )?i(?P<bits>\d+) @llvm\.(?P<operation>fpto[su]i)\.sat\.i\d+\.f(?P<width>32|64|80)"
    rf"\((?P<real>\w+) (?P<value>[^)]+)\)(?: #\d+)?{_METADATA}"
)
_BYTE_AS_BOOL = re.compile(rf"{_RESULT}trunc (?:nuw )?i8 (?P<value>%[\w.]+) to i1{_METADATA}")
_RANGE_OF_A_BYTE = re.compile(r"(?m)^(  %[\w.]+ = load (?:volatile )?i8, .*), !range !\d+")
_ABSOLUTE_VALUE = re.compile(r"(@llvm\.abs\.i\d+\([^,]+, i1) true")
_CALLED_BY_CASTS = {
    f"{result} @llvm.{name}.f{width}(": real
    for result, name in (("i32", "fptosi.sat.i32"), ("i32", "fptoui.sat.i32"), ("i1", "is.constant"))
    for width, real in ((32, "float"), (64, "double"))
}
_LOCATION = re.compile(r"(?m)^!(\d+) = (?:distinct )?!DILocation\(line: (\d+), column: (\d+)")
_LOCATION_NUMBER = re.compile(r"!dbg !(\d+)")
_LOST_CONSTANT = re.compile(r"(?m)^  (?!.*(?:shufflevector|#dbg_)).*\bi(?:8|16|32|64) (?:[^,}\n]*,? )?poison\b")

_Steps = list[str]
"""Instructions. In them, `%.` begins a name of their own, and the last one gives the result."""


def as_on_nvidia(ir: str) -> str:
    ir = _replaced(ir, _SHIFT, _shift)
    ir = _replaced(ir, _DIVISION, _division)
    ir = _replaced(ir, _CAST, _cast_on_a_gpu)
    # Any byte but 0 is true, as after a memset with 0xff.
    ir = _replaced(_RANGE_OF_A_BYTE.sub(r"\1", ir), _BYTE_AS_BOOL, lambda found: [f"icmp ne i8 {found['value']}, 0"])
    # The absolute value of the lowest integer is itself.
    ir = _ABSOLUTE_VALUE.sub(r"\1 false", ir)
    for head, real in _CALLED_BY_CASTS.items():
        if head in ir and f"declare {head}" not in ir:
            ir += f"declare {head}{real})\n"
    return ir


def as_on_the_host(ir: str) -> str:
    return _replaced(ir, _CAST, _cast_on_the_host)


def has_a_lost_constant(ir: str) -> bool:
    """The front end computes with constants itself. Where C++ promises no result, it leaves nothing to mend."""
    return " poison" in ir and bool(_LOST_CONSTANT.search(ir))


def places_of_shifts(ir: str) -> set[str]:
    """Each as `LINE:COLUMN`. The IR needs line tables for that."""
    locations = {number: f"{line}:{column}" for number, line, column in _LOCATION.findall(ir)}
    numbers = (_LOCATION_NUMBER.search(shift[0]) for shift in _SHIFT.finditer(ir))
    return {locations[number[1]] for number in numbers if number and number[1] in locations}


def _replaced(ir: str, operation: re.Pattern[str], steps_for: Callable[[re.Match[str]], _Steps | None]) -> str:
    def replacement(found: re.Match[str]) -> str:
        steps = steps_for(found)
        if steps is None:
            return found[0]
        steps[-1] = f"%{found['name']} = {steps[-1]}"
        lines = [f"  {step}{found['metadata'] or ''}" for step in steps]
        return "\n".join(lines).replace("%.", f"%of{found['name']}.")

    return operation.sub(replacement, ir)


def _is_constant(value: str) -> bool:
    return not value.startswith("%")


def _shift(found: re.Match[str]) -> _Steps | None:
    """By the width or more, every bit is shifted out."""
    operation, bits, value, count = found["operation"], int(found["bits"]), found["left"], found["right"]
    if _is_constant(count) and 0 <= int(count) < bits:
        return None
    steps = [f"%.fits = icmp ult i{bits} {count}, {bits}"]
    if operation == "ashr":
        steps.append(f"%.count = select i1 %.fits, i{bits} {count}, i{bits} {bits - 1}")
        return [*steps, f"ashr i{bits} {value}, %.count"]
    steps.append(f"%.shifted = {operation} i{bits} {value}, {count}")
    return [*steps, f"select i1 %.fits, i{bits} %.shifted, i{bits} 0"]


def _division(found: re.Match[str]) -> _Steps | None:
    """By zero, quotient and remainder have all bits set. NVIDIA divides in 32 bits if both numbers fit."""
    operation, kind, value, divisor = found["operation"], f"i{found['bits']}", found["left"], found["right"]
    if _is_constant(divisor) and int(divisor):
        return None
    steps = [
        f"%.by_zero = icmp eq {kind} {divisor}, 0",
        f"%.divisor = select i1 %.by_zero, {kind} 1, {kind} {divisor}",
        f"%.plain = {operation} {kind} {value}, %.divisor",
    ]
    all_bits = "-1"
    if kind == "i64":
        all_bits = "%.all_bits"
        steps.append(f"%.is_short = icmp ule i64 {value}, 4294967295")
        steps.append("%.all_bits = select i1 %.is_short, i64 4294967295, i64 -1")
    return [*steps, f"select i1 %.by_zero, {kind} {all_bits}, {kind} %.plain"]


def _cast_on_a_gpu(found: re.Match[str]) -> _Steps | None:
    """It saturates in 32 or 64 bits. A NaN gives the top bit where either side has 64 bits, and otherwise 0."""
    bits, real, value = int(found["bits"]), found["real"], found["value"]
    if bits > 64:
        return _plain_cast(found)  # AMD's back end cannot saturate there.
    if bits == 64:
        steps = [f"%.number = call i64 @llvm.{found['operation']}.sat.i64.f{found['width']}({real} {value})"]
    else:
        steps = _cast_by_the_hardware(found)
    if bits < 32:
        return [*steps, f"trunc i32 %.number to i{bits}"]
    if bits == 32 and real == "float":
        return [*steps, "bitcast i32 %.number to i32"]
    return [
        *steps,
        f"%.is_nan = fcmp uno {real} {value}, {value}",
        f"select i1 %.is_nan, i{bits} {-(1 << (bits - 1))}, i{bits} %.number",
    ]


def _cast_by_the_hardware(found: re.Match[str]) -> _Steps:
    """To 32 bits, as `%.number`. AMD's instruction saturates, but LLVM does not count on it, and adds nine more.

    So the plain cast gets a value whose bits LLVM cannot know. They are mixed with a hidden zero, which is the same in
    all lanes, so that a scalar stays one. A constant is left to the saturating cast, which LLVM folds.
    """
    operation, real, value, width = found["operation"], found["real"], found["value"], found["width"]
    return [
        f'%.zero = call i{width} asm "", "=s,0"(i{width} 0) nounwind willreturn memory(none)',
        f"%.bits = bitcast {real} {value} to i{width}",
        f"%.mixed = xor i{width} %.bits, %.zero",
        f"%.hidden = bitcast i{width} %.mixed to {real}",
        f"%.cast = {operation} {real} %.hidden to i32",
        "%.plain = freeze i32 %.cast",
        f"%.folded = call i32 @llvm.{operation}.sat.i32.f{width}({real} {value})",
        f"%.is_constant = call i1 @llvm.is.constant.f{width}({real} {value})",
        "%.number = select i1 %.is_constant, i32 %.folded, i32 %.plain",
    ]


def _cast_on_the_host(found: re.Match[str]) -> _Steps | None:
    """g++ saturates a constant, and leaves any other number to the processor."""
    if _is_constant(found["value"]):
        return None
    return _plain_cast(found)


def _plain_cast(found: re.Match[str]) -> _Steps:
    """Out of range, it gives some number, and no licence to delete the code round it."""
    kind = f"i{found['bits']}"
    return [f"%.cast = {found['operation']} {found['real']} {found['value']} to {kind}", f"freeze {kind} %.cast"]
