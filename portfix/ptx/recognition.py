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
    mnemonics = [item.mnemonic for item in asm.instructions(asm.template_text(file, statement))]
    found = [item for item in mnemonics if is_ptx(item)]
    node = file.trees.node_at(statement) if found else None
    on_device = file.runs_on_device(node) if node else Truth.NO
    # Some processors have dotted instructions too, but not PTX's types.
    is_typed = any(re.search(r"\.([busf]\d+|pred)$", item) for item in found)
    is_for_gpu = on_device or (on_device.possible and (is_typed or file.is_cuda))
    return sorted(found, key=lambda item: item.startswith("setp")) if is_for_gpu else []


def advice_for(obstacle: str) -> str:
    offers: dict[str, str] = TABLE["instead"]
    key = max((key for key in offers if f"{obstacle}.".startswith(f"{key}.")), key=len, default=None)
    return offers[key] if key else _BY_HAND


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
