"""Tells PTX from other assembly, and knows what AMD offers in its place."""

import re

from portfix.core.model import Truth
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx import parser
from portfix.ptx.macro_parameters import possible_templates
from portfix.ptx.table import TABLE, is_ptx

_BY_HAND = "Write it in C++ under `#ifdef __HIP__`, and keep the PTX in the `#else`"
_OF_AMD = re.compile(r"(s|v|ds|buffer|tbuffer|global|flat|scratch|image)_\w+|\.amd\w+", re.IGNORECASE)
_AMD_CONSTRAINT = re.compile(r"[vsa{]")
_PTX_CONSTRAINT = re.compile(r"[hlfdC]")
_PTX_DIRECTIVE = re.compile(r"\.(reg|shared|local|param|pragma)\b")
_OPERAND = re.compile(r"%(\d+|\[\w+\])")
_BEFORE_TYPE = re.compile(r"(?<=\w)\s+(?=\.([busf]\d+|pred)\b)")
_ENDS_IN_A_TYPE = re.compile(r"\.([busf]\d+|pred)$")
_ONLY_BRACES = re.compile(r"[\s;]*[{}][\s;{}]*")
_SYMBOL = re.compile(r"[\w.$@]+")


def is_for_nvidia(statement: AsmStatement, file: CppFile) -> bool:
    """False for AMD's assembly, for the host's, and for a statement that means the same to every compiler."""
    node = file.trees.node_at(statement)
    on_device = file.runs_on_device(node) if node else Truth.MAYBE
    if not on_device.possible:
        return False
    known = [item for item in mnemonics(statement, file) if _shows_ptx(item)]
    if known:
        # Some processors have dotted instructions too, but not PTX's types.
        return bool(on_device) or any(map(_ENDS_IN_A_TYPE.search, known)) or file.is_cuda
    if _ONLY_BRACES.fullmatch(asm.template_text(file, statement)):
        return file.is_cuda or file.source.holds(b".reg")
    # Whatever else nvcc compiles for the device alone is PTX too.
    if node is None or not on_device or file.runs_on_host(node).possible:
        return False
    return (
        _needs_translating(statement, file) and not _is_amds(statement, file) and not _names_a_symbol(statement, file)
    )


def mnemonics(statement: AsmStatement, file: CppFile) -> list[str]:
    """The most telling first: PTX that computes, then what sets up predicates, and then the rest."""
    texts = (_BEFORE_TYPE.sub("", text) for text in possible_templates(statement, file))
    found = [item.mnemonic for text in texts for item in asm.instructions(text)]
    return sorted(found, key=lambda item: (not is_ptx(item), item.startswith("setp")))


def _shows_ptx(mnemonic: str) -> bool:
    """An operand may be pasted into the instruction's name."""
    return is_ptx(_OPERAND.sub("", mnemonic)) or bool(_PTX_DIRECTIVE.match(mnemonic))


def _needs_translating(statement: AsmStatement, file: CppFile) -> bool:
    """One with only comments does not, unless AMD lacks its constraints."""
    if any(_PTX_CONSTRAINT.search(operand.constraint) for operand in statement.operands):
        return True
    return bool(parser.without_comments(asm.template_text(file, statement)).strip("; \t\r\n"))


def _is_amds(statement: AsmStatement, file: CppFile) -> bool:
    if file.is_hip or file.is_amd_only(statement) or _looks_like_amds(statement, file):
        return True
    # A label, a directive or a hidden text goes with the file's other statements.
    others = file.asm_statements
    has_ptx = any(_shows_ptx(item) for other in others for item in mnemonics(other, file))
    return not has_ptx and any(_looks_like_amds(other, file) for other in others)


def _looks_like_amds(statement: AsmStatement, file: CppFile) -> bool:
    if any(_AMD_CONSTRAINT.search(operand.constraint) for operand in statement.operands):
        return True
    is_a_comment = asm.template_text(file, statement).lstrip().startswith(";")
    return is_a_comment or any(map(_OF_AMD.match, mnemonics(statement, file)))


def _names_a_symbol(statement: AsmStatement, file: CppFile) -> bool:
    """As in `int f() asm("g")`."""
    if statement.operands or statement.is_volatile:
        return False
    text = asm.template_text(file, statement)
    node = file.trees.node_at(statement)
    is_in_code = file.macro_around(statement) or (node and syntax.enclosing(node, "compound_statement"))
    return bool(_SYMBOL.fullmatch(text)) or not is_in_code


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
