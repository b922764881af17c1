"""What each kernel of a code object costs, as its machine code shows."""

import re
import subprocess
from typing import NamedTuple

from support.compilers import tool

_FUNCTION = re.compile(r"(?m)^([0-9a-f]+) <(.+)>:\n((?:\t.*\n)*)")
_WAITS = re.compile(r"s_(nop|wait\w*|delay_alu|clause|code_end)$")
_ADDRESS_OF_A_CALLEE = re.compile(r"s_getpc_b64.*// ([0-9A-F]+):.*\n(?:.*\n){0,2}?\ts_add\w*_u32 s\d+, s\d+, (0x\w+)")
_REGISTERS = re.compile(r"(?s)\.symbol: +(\w+)\.kd.*?\.vgpr_count: +(\d+)")


class Cost(NamedTuple):
    instructions: list[str]
    """Those of the kernel and of what it calls, once each, without waits and padding."""
    registers: int

    @property
    def on_doubles(self):
        return sum("f64" in name for name in self.instructions)


def costs_in(code_object):
    """By the kernel's name."""
    listing = subprocess.check_output([tool("llvm-objdump-22"), "-d", code_object], text=True)
    notes = subprocess.check_output([tool("llvm-readelf-22"), "--notes", code_object], text=True)
    functions = _FUNCTION.findall(listing)
    bodies = {int(address, 16): body for address, _, body in functions}
    addresses = {name: int(address, 16) for address, name, _ in functions}
    costs = {}
    for kernel, registers in _REGISTERS.findall(notes):
        code = "".join(bodies[address] for address in _reached_from(addresses[kernel], bodies))
        names = re.findall(r"(?m)^\t(\w+)", code)
        costs[kernel] = Cost([name for name in names if not _WAITS.match(name)], int(registers))
    return costs


def _reached_from(start, bodies):
    reached = [start]
    for caller in reached:
        for place, distance in _ADDRESS_OF_A_CALLEE.findall(bodies[caller]):
            callee = (int(place, 16) + 4 + int(distance, 16)) % 2**32
            if callee in bodies and callee not in reached:
                reached.append(callee)
    return reached
