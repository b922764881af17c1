"""Tells PTX from other assembly, and knows what AMD offers in its place."""

import re

from portfix.core.model import Truth
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx.table import TABLE, is_ptx

_BY_HAND = "Write it in C++ under `#ifdef __HIP__`, and keep the PTX in the `#else`"


def ptx_mnemonics(statement: AsmStatement, file: CppFile) -> list[str]:
    """Empty for AMD's assembly, and for the host's. Those that only set up predicates come last."""
    instructions = asm.instructions(asm.template_text(file, statement))
    found = [item.mnemonic for item in instructions if is_ptx(item.mnemonic)]
    if not found or not _is_for_the_gpu(statement, found, file):
        return []
    return sorted(found, key=lambda item: item.startswith("setp"))


def _is_for_the_gpu(statement: AsmStatement, mnemonics: list[str], file: CppFile) -> bool:
    node = file.trees.node_at(statement)
    if node is None:
        return False
    on_device = file.runs_on_device(node)
    if on_device is not Truth.MAYBE:
        return bool(on_device)
    # Some processors have dotted instructions too, but not PTX's types.
    is_typed = any(re.search(r"\.([busf]\d+|pred)$", item) for item in mnemonics)
    return is_typed or file.is_cuda


def advice_for(obstacle: str) -> str:
    offers: dict[str, str] = TABLE["instead"]
    beginnings = [key for key in offers if f"{obstacle}.".startswith(f"{key}.")]
    if not beginnings:
        return _BY_HAND
    return offers[max(beginnings, key=len)]


def fallback(statement: AsmStatement, file: CppFile) -> str:
    """Says where the project has other code for older GPUs, if it has."""
    branch = file.outline.branch_at(statement.start_byte)
    while branch:
        branches = branch.conditional.branches
        if "ARCH" in file.text(branch.directive) and branch is not branches[-1]:
            line = file.source.line_number(branches[branches.index(branch) + 1].directive.start_byte)
            return f". The project has a fallback at line {line}; a lower PORTFIX_CAPABILITY selects it"
        branch = branch.parent
    return ""
