"""Branches that give nvcc options if CUDA is new enough. AMD fails in their test, and needs nothing from them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from portfix.api import Edit, PythonFile, conditions, cst, ensure_import
from portfix.toolkit.nvcc import nvcc_options

from . import unset
from .option_lists import text_of
from .vendor_choice import CannotRewriteError, Chooser, neighbour


def version_branches(file: PythonFile) -> set[cst.If]:
    return file.memo("version branches", lambda: set(_version_branches(file)))


def _version_branches(file: PythonFile) -> Iterator[cst.If]:
    failing = [node for node in unset.reads(file, "torch.version.cuda") if unset.failure(file, node)]
    for node in (*failing, *unset.unbound(file)):
        branch = file.enclosing(node, cst.If)
        if branch and branch.test in file.ancestors(node) and not branch.orelse and _adds_nothing_for_amd(file, branch):
            yield branch


def skipping(file: PythonFile, branch: cst.If) -> list[Edit]:
    """Keeps AMD out of such a branch. Several in a row get one guard."""
    first, last = (_end_of_row(file, branch, step) for step in (-1, 1))
    torch, imports = ensure_import(file, "torch", first)
    if first is not last:
        with suppress(CannotRewriteError):
            return [*imports, Chooser(file, f"{torch}.version.hip").only_on_nvidia(first, last)]
    return [*imports, *conditions.joined(file, branch.test, f"not {torch}.version.hip", "and")]


def _end_of_row(file: PythonFile, branch: cst.If, step: int) -> cst.If:
    while isinstance(other := neighbour(file, branch, step), cst.If) and other in version_branches(file):
        branch = other
    return branch


def _adds_nothing_for_amd(file: PythonFile, branch: cst.If) -> bool:
    added: list[cst.BaseExpression] = []
    for line in branch.body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else (line,):
            match statement:
                case cst.Expr(value=cst.Call(func=cst.Attribute(attr=cst.Name("append")), args=[one])):
                    added.append(one.value)
                case (
                    cst.AugAssign(value=cst.List() as many)
                    | cst.Expr(
                        value=cst.Call(func=cst.Attribute(attr=cst.Name("extend")), args=[cst.Arg(cst.List() as many)])
                    )
                ):
                    added += (item.value for item in many.elements)
                case _:
                    return False
    return all(group.hip == () for group in nvcc_options.translate([text_of(file, item) for item in added]))
