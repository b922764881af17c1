"""Checks in LLVM's IR that a lambda which is handed to a kernel has the same captures on the host and on the GPU.

Before version 21, clang decides in each pass whether a constant is captured. Where the passes choose different
overloads, the kernel reads its arguments from the wrong places.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_CLOSURE = "%class.anon"
_TYPE_NAME = re.compile(r'%(?:"(?:class|struct|union)\.[^"]*"|(?:class|struct|union)\.[\w.]+)')
_TYPE = re.compile(r"(?m)^(%.+?) = type (.*)")
_FUNCTION = re.compile(r"(?ms)^define [^@\n]*@([\w.$]+)(\(.*?)^}")
_STUB_OF_A_HANDLE = re.compile(r"(?m)^@([\w.$]+) = .*constant ptr @([\w.$]*__device_stub__[\w.$]+)")
_STRING = re.compile(r'(?m)^@(\d+) = .* c"([\w.$]+)\\00"')
_REGISTRATION = re.compile(r"@__hipRegisterFunction\(ptr %\w+, ptr @([\w.$]+), ptr @(\d+)")
# Padding, and the names of types, may differ without harm.
_BESIDE_THE_CAPTURES = re.compile(r"[<{}>]|,? \[\d+ x i8\]| addrspace\(\d+\)")


class _Module:
    def __init__(self, ir: str) -> None:
        self._types = dict(_TYPE.findall(ir))
        self.functions = dict(_FUNCTION.findall(ir))

    def closures_in(self, function: str) -> set[str]:
        """The members of each lambda that a function's types lead to."""
        reached: set[str] = set()
        waiting = _TYPE_NAME.findall(self.functions[function])
        while waiting:
            name = waiting.pop()
            if name in self._types and name not in reached:
                reached.add(name)
                waiting += _TYPE_NAME.findall(self._types[name])
        return {_captures(self._types[name]) for name in reached if name.startswith(_CLOSURE)}


def kernels_that_differ(host_ir: str, device_ir: str) -> list[str]:
    """Their mangled names."""
    if _CLOSURE not in host_ir or _CLOSURE not in device_ir:
        return []
    host, device = _Module(host_ir), _Module(device_ir)
    found = []
    for stub, kernel in _stubs_and_kernels(host_ir):
        if stub not in host.functions or kernel not in device.functions:
            continue
        if host.closures_in(stub) - device.closures_in(kernel):
            found.append(kernel)
    return found


def _stubs_and_kernels(host_ir: str) -> Iterator[tuple[str, str]]:
    stubs, strings = dict(_STUB_OF_A_HANDLE.findall(host_ir)), dict(_STRING.findall(host_ir))
    for handle, name in _REGISTRATION.findall(host_ir):
        if handle in stubs and name in strings:
            yield stubs[handle], strings[name]


def _captures(members: str) -> str:
    plain = _BESIDE_THE_CAPTURES.sub("", _TYPE_NAME.sub("class", members)).strip()
    return plain or "i8"  # That is what a class without members holds.
