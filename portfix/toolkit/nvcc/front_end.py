"""Has clang's front end turn a source into IR, for one pass."""

from __future__ import annotations

from pathlib import Path

from . import processes

_OPERATOR_OF_THE_TOOLKIT = "7portfix7Operand"
"""It is in the mangled name of each operator that include/types/vectors.h gives to vectors."""


def ir_of(command: list[str], source: str, ir: Path) -> str:
    text = _run(command, source, ir)
    uses = text.count(_OPERATOR_OF_THE_TOOLKIT)
    if not uses:
        return text
    # Where a template finds no operator, nvcc takes one that the project declares later. Here it has found ours.
    # Late parsing also lets a later overload of any other function win, so it is kept only where it is needed.
    parsed_late = _run([*command, "-fdelayed-template-parsing", "-w"], source, ir)
    return parsed_late if parsed_late.count(_OPERATOR_OF_THE_TOOLKIT) != uses else text


def _run(command: list[str], source: str, ir: Path) -> str:
    processes.run([*command, "-emit-llvm", "-disable-llvm-passes", "-o", str(ir), "-x", "hip", source])
    return ir.read_text(encoding="latin-1")
