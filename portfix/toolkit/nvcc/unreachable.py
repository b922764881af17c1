"""An `asm` statement that AMD has nothing for stops the assembler, and so only if a kernel reaches it."""

from __future__ import annotations

import os
import re
import subprocess
from collections import defaultdict, deque
from urllib.parse import quote, unquote

_MARK = "portfix refuses "
_REFUSAL = re.compile(rf'error: {_MARK}([^"\n]*)')
_FUNCTION = re.compile(r"(?m)^define (?P<head>[^@\n]*)@(?P<name>[\w.$]+)\(.*\n(?P<body>(?:.+\n|\n)*?)\}$")
_INNERMOST_ARGUMENTS = re.compile(r"<[^<>]*>")


def statement_refusing(path: str, line: int, message: str) -> str:
    """It takes the place of the one at that line."""
    text = quote(f"{path}:{line}: error: {message}", safe=" /:,.`'()", errors="surrogateescape")
    return f'__asm__ __volatile__(".error \\"{_MARK}{text}\\"")'


def explained(messages: bytes, ir: str) -> bytes:
    """Each refusal among the assembler's messages, with the calls that lead to it. Empty if there is none."""
    refusals = dict.fromkeys(_REFUSAL.findall(os.fsdecode(messages)))
    functions = list(_FUNCTION.finditer(ir)) if refusals else []
    lines = []
    for refusal in refusals:
        lines.append(unquote(refusal, errors="surrogateescape"))
        holders = [function["name"] for function in functions if refusal in function["body"]]
        chain = _plain_names(_shortest_chain(holders, functions))
        if chain:
            lines.append(f"note: the kernel {chain[0]} reaches it")
            lines += [f"note:   through {name}" for name in chain[1:]]
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _shortest_chain(holders: list[str], functions: list[re.Match[str]]) -> list[str]:
    """From a kernel down to one of the holders."""
    kernels = {function["name"] for function in functions if "amdgpu_kernel" in function["head"]}
    callers = defaultdict(list)
    for function in functions:
        for called in re.findall(r"@([\w.$]+)", function["body"]):
            callers[called].append(function["name"])
    chains = deque([holder] for holder in holders)
    visited = set(holders)
    while chains:
        chain = chains.popleft()
        if chain[0] in kernels:
            return chain
        new = [caller for caller in dict.fromkeys(callers[chain[0]]) if caller not in visited]
        visited.update(new)
        chains += [[caller, *chain] for caller in new]
    return []


def _plain_names(symbols: list[str]) -> list[str]:
    """Without parameters and the arguments of templates, which run to pages."""
    demangled = subprocess.run(["c++filt", "--no-params"], input="\n".join(symbols), capture_output=True, text=True)
    names = []
    for name in demangled.stdout.splitlines():
        while _INNERMOST_ARGUMENTS.search(name):
            name = _INNERMOST_ARGUMENTS.sub("", name)
        names.append(name)
    return names
