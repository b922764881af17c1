"""Everything that a codemod may import."""

from tree_sitter import Node

from portfix.codemod import Codemod, CppCodemod, Example
from portfix.cpp import arithmetic, asm, editing, lexer, syntax
from portfix.cpp.asm import AsmOperand, AsmStatement, Instruction
from portfix.cpp.cpptype import CppType, canonical_name, common_type
from portfix.cpp.file import CppFile
from portfix.cpp.lexer import Token
from portfix.cpp.outline import Branch, Conditional, Directive, Include, Macro
from portfix.cpp.parsing import Match
from portfix.cpp.placement import add_include
from portfix.cpp.qualifiers import UNKNOWN_MACRO, Qualifier
from portfix.cpp.symbols import Kind, Symbol
from portfix.cpp.syntax import field
from portfix.cpp.tables import load_table
from portfix.model import Edit, Finding, Fix, Helper, Severity, Span, Spanned, Truth, contains
from portfix.settings import Option
from portfix.target import RocmRange

__all__ = [
    "UNKNOWN_MACRO",
    "AsmOperand",
    "AsmStatement",
    "Branch",
    "Codemod",
    "Conditional",
    "CppCodemod",
    "CppFile",
    "CppType",
    "Directive",
    "Edit",
    "Example",
    "Finding",
    "Fix",
    "Helper",
    "Include",
    "Instruction",
    "Kind",
    "Macro",
    "Match",
    "Node",
    "Option",
    "Qualifier",
    "RocmRange",
    "Severity",
    "Span",
    "Spanned",
    "Symbol",
    "Token",
    "Truth",
    "add_include",
    "arithmetic",
    "asm",
    "canonical_name",
    "common_type",
    "contains",
    "editing",
    "field",
    "lexer",
    "load_table",
    "syntax",
]
