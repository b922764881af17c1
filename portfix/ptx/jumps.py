"""Labels that several `asm` statements of a function share. They become labels of C++."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from portfix.core.model import contains
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx import parser
from portfix.ptx.parser import Instruction, Item, Label, PtxError

_JUMP, _LABEL = r"\bbra\b", ":"


def labels_of(program: Sequence[Item]) -> set[str]:
    return {item.name for item in program if isinstance(item, Label)}


def _targets_outside(program: Sequence[Item]) -> set[str]:
    jumps = [item for item in program if isinstance(item, Instruction) and item.name == "bra"]
    return {jump.operands[0] for jump in jumps if jump.operands} - labels_of(program)


def shares_labels(program: Sequence[Item], statement: AsmStatement, file: CppFile) -> bool:
    """Whether it jumps to another statement, or another to it. Raises `PtxError` if a `goto` cannot do that."""
    labels, targets = labels_of(program), _targets_outside(program)
    if not labels and not targets:
        return False
    jumping = _others_in_function(statement, _JUMP, file)
    is_a_target = any(labels & _targets_outside(other) for other in jumping.values())
    if not targets and not is_a_target:
        return False

    others = _others_in_function(statement, _LABEL, file)
    for label in sorted(labels | targets):
        homes = [other for other, items in others.items() if label in labels_of(items)]
        if label in labels and homes:
            raise PtxError(f"the label `{label}`, which several statements have")
        if label in targets and len(homes) != 1:
            raise PtxError(f"a jump to `{label}`, which is outside the statement, and not once in its function")
        if label in targets and _passes_an_initialization(statement, homes[0], file):
            raise PtxError(f"a jump to `{label}`, which passes the initialization of a variable")
    return True


def _others_in_function(statement: AsmStatement, sign: str, file: CppFile) -> dict[AsmStatement, list[Item]]:
    """Those whose text shows the sign. None for a statement in a macro, which may bring its labels twice."""
    function = _function_of(statement, file)
    if function is None:
        return {}
    showing = file.memo((_by_function, sign), lambda: _by_function(sign, file)).get(function, [])
    return {other: parser.items(asm.template_text(file, other)) for other in showing if other != statement}


def _by_function(sign: str, file: CppFile) -> dict[Node | None, list[AsmStatement]]:
    found: dict[Node | None, list[AsmStatement]] = {}
    for statement in file.asm_statements:
        if re.search(sign, asm.template_text(file, statement)):
            found.setdefault(_function_of(statement, file), []).append(statement)
    return found


def _function_of(statement: AsmStatement, file: CppFile) -> Node | None:
    node = file.trees.node_at(statement)
    if node is None or file.macro_around(statement):
        return None
    return syntax.enclosing(node, *syntax.FUNCTIONS)


def _passes_an_initialization(jump: AsmStatement, target: AsmStatement, file: CppFile) -> bool:
    """Whether a variable is in scope at the label and not at the jump, which C++ forbids."""
    function = _function_of(target, file)
    assert function is not None
    for variable in syntax.descendants(function, "init_declarator"):
        block = syntax.enclosing(variable, "compound_statement", "for_statement")
        if block and contains(block, target) and variable.end_byte <= target.start_byte:
            is_in_scope_at_jump = contains(block, jump) and variable.end_byte <= jump.start_byte
            if not is_in_scope_at_jump:
                return True
    return False
