"""What a plug-in may import. docs/api.md describes each name, and they keep working from release to release."""

from tree_sitter import Node

from portfix.config.settings import Option
from portfix.core.language import Language
from portfix.core.model import Edit, Finding, Fix, Helper, Severity, Span, Spanned, Truth, contains
from portfix.languages.buildfiles.cargo import CargoFile
from portfix.languages.buildfiles.cmake import CMakeArgument, CMakeCommand, CMakeFile
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.buildfiles.shell import ShellFile
from portfix.languages.cpp import editing, lexer, syntax
from portfix.languages.cpp.editing import ensure_include
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmOperand, AsmStatement
from portfix.languages.cpp.parsing.launches import TRIGGERS as LAUNCH_TRIGGERS
from portfix.languages.cpp.parsing.launches import Launch
from portfix.languages.cpp.parsing.qualifiers import Qualifier
from portfix.languages.cpp.parsing.trees import Match
from portfix.languages.cpp.preprocessing.outline import Branch, Conditional, Directive, Include, Macro
from portfix.languages.cpp.preprocessing.placement import add_include
from portfix.languages.cpp.semantics.cpptype import CppType, common_type
from portfix.languages.cpp.semantics.names import Meaning
from portfix.languages.cpp.semantics.symbols import Kind, Symbol
from portfix.languages.cpp.syntax import field
from portfix.languages.cpp.uses import Use, find_uses
from portfix.languages.python import conditions, cst
from portfix.languages.python.file import PythonFile
from portfix.languages.python.imports import ensure_from_import, ensure_import
from portfix.languages.source_file import SourceFile
from portfix.platforms.target import RocmRange, Vendor
from portfix.rules.codemod import Codemod, Example, PythonCodemod
from portfix.rules.cpp import CppCodemod, NameRule

__all__ = [
    "LAUNCH_TRIGGERS",
    "AsmOperand",
    "AsmStatement",
    "Branch",
    "CMakeArgument",
    "CMakeCommand",
    "CMakeFile",
    "CargoFile",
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
    "Kind",
    "Language",
    "Launch",
    "Macro",
    "MakeFile",
    "Match",
    "Meaning",
    "NameRule",
    "Node",
    "Option",
    "PythonCodemod",
    "PythonFile",
    "Qualifier",
    "RocmRange",
    "Severity",
    "ShellFile",
    "SourceFile",
    "Span",
    "Spanned",
    "Symbol",
    "Token",
    "Truth",
    "Use",
    "Vendor",
    "add_include",
    "asm",
    "common_type",
    "conditions",
    "contains",
    "cst",
    "editing",
    "ensure_from_import",
    "ensure_import",
    "ensure_include",
    "field",
    "find_uses",
    "lexer",
    "syntax",
]
