"""Makes stubs, in LLVM's IR, of the functions that spaces.py has brought over from the other side."""

from __future__ import annotations

import re

TOLERATED = "portfix.tolerated"
"""The section of one that may be called."""
UNCALLED = "portfix.uncalled"
"""The section of one that may only be mentioned."""
_MARKED = re.compile(
    rf'(?m)^(?:define|declare) (?P<head>[^@\n]*)(?P<name>@[^(\n]+)(?P<rest>.*) section "{TOLERATED}".*?'
    r"(?: \{\n(?:.*\n)*?\})?$"
)
_LINKAGE = re.compile(r"\b(?:linkonce_odr|weak_odr|weak|internal|available_externally|dso_local|hidden|protected) ")
_REGISTERED = re.compile(r"@__hipRegister(Function|Var)\(ptr %\w+, ptr @([\w.$]+), ptr @(\d+)")
_STATIC_CONSTANT = re.compile(r"(?m)^@([\w.$]+) = internal constant ")
_STRING = re.compile(r'(?m)^@(\d+) = .* c"([\w.$]+)\\00"')


def calls_the_other_side(ir: str) -> bool:
    """Whether a function that could only be mentioned is in fact used."""
    names = re.findall(rf'(?m)^de\w+ [^@\n]*(@[^(\n]+)\(.* section "{UNCALLED}"', ir)
    return any(len(re.findall(rf"{re.escape(name)}(?![\w.$])", ir)) > 1 for name in names)


def with_stubs(ir: str) -> str:
    """With nvcc, such a call is undefined once it is reached. Here the program stops."""

    def stub(found: re.Match[str]) -> str:
        head, rest = _LINKAGE.sub("", found["head"]), re.sub(r" #\d+$", "", found["rest"])
        return f"define internal {head}{found['name']}{rest} {{\n  call void @llvm.trap()\n  unreachable\n}}"

    if "portfix." not in ir:
        return ir
    # What was brought over and is not used must not clash with the real function of that name.
    stubbed, count = _MARKED.subn(stub, ir.replace(f'section "{UNCALLED}"', f'section "{TOLERATED}"'))
    if count and "declare void @llvm.trap()" not in stubbed:
        stubbed += "declare void @llvm.trap()\n"
    return stubbed


def lost_on_the_gpu(host_ir: str, device_ir: str) -> list[str]:
    """The kernels and variables that the host registers and the GPU lacks, since only a stub's body asked for them."""
    strings = dict(_STRING.findall(host_ir))
    defined = set(re.findall(r"(?m)^define [^@\n]*@([\w.$]+)", device_ir))
    defined.update(re.findall(r"(?m)^@([\w.$]+) = (?!internal )", device_ir))
    # With or without stubs, the GPU gets no constant that only the host uses, such as `thrust::device`.
    constants = {("Var", name) for name in _STATIC_CONSTANT.findall(host_ir)}
    needed = [strings[number] for kind, name, number in _REGISTERED.findall(host_ir) if (kind, name) not in constants]
    return [name for name in needed if name not in defined]
