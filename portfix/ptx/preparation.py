"""Edits that a macro needs before an `asm` statement in it can be translated. They change none of its PTX."""

import re

from portfix.core.model import Edit
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.ptx.parser import PtxError
from portfix.ptx.shared_registers import declares_for_its_macro_alone

_OWN = "own_"
_MEMBER_OR_LOCAL = re.compile(r'"[^"]*"|(?:\.|::)\s*(\w+)|\b(ptx_\w+|portfix)\b')


class ParameterClashError(PtxError):
    def __init__(self, name: str, macro: Macro) -> None:
        super().__init__(f"a statement beside the macro's parameter `{name}`")
        self.renaming = _renamed(name, macro)


def check_parameters(code: str, statement: AsmStatement, file: CppFile) -> None:
    """A parameter named `x` would take the place of that in a translation's `threadIdx.x`."""
    macro = file.macro_around(statement)
    if macro is None:
        return
    words = {found[1] or found[2] for found in _MEMBER_OR_LOCAL.finditer(f"portfix::ptx {code}")}
    parameters = set(macro.parameters or ())
    # An operand such as `pair.member` has the parameter on purpose, and still does under another name.
    if clashing := {name for name in words & parameters if not name.startswith(_OWN)}:
        raise ParameterClashError(min(clashing), macro)


def _renamed(name: str, macro: Macro) -> tuple[Edit, ...]:
    tokens = macro.tokens[1:]
    new_name = _OWN + name
    while any(token.text == new_name for token in tokens):
        new_name += "_"
    return tuple(Edit.replace(token, new_name) for token in tokens if token.text == name)


def block_for_registers(statement: AsmStatement, file: CppFile) -> tuple[Edit, ...]:
    """Braces round a macro's body, so that two uses in one block do not declare the same variables. Or nothing."""
    macro = file.macro_around(statement)
    if macro is None or not declares_for_its_macro_alone(statement, file):
        return ()
    node = file.trees.node_at(statement)
    block = syntax.enclosing(node, "compound_statement") if node else None
    if block is None or block.start_byte >= macro.body.start_byte or block.has_error:
        return ()
    if any(child.type == "declaration" for child in block.children):  # Code after the macro may need the variable.
        return ()
    return Edit.wrap(macro.body, "{ ", "; }")
