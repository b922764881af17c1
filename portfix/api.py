"""Everything that a codemod may import."""

from tree_sitter import Node

from portfix.buildfiles import toml_editing
from portfix.buildfiles.cargo import CargoFile, TomlString
from portfix.buildfiles.cmake import CMakeArgument, CMakeCommand, CMakeFile, Quoting
from portfix.buildfiles.file import BuildFile
from portfix.buildfiles.make import MakeAssignment, MakeConditional, MakeFile, MakeRecipeLine
from portfix.buildfiles.shell import ShellFile
from portfix.codemod import Codemod, CppCodemod, Example, PythonCodemod
from portfix.compat import cuda, nvcc_options
from portfix.cpp import arithmetic, asm, editing, lexer, syntax
from portfix.cpp.asm import AsmOperand, AsmStatement, Instruction
from portfix.cpp.cpptype import CppType, canonical_name, common_type
from portfix.cpp.file import CppFile
from portfix.cpp.launches import TRIGGERS as LAUNCH_TRIGGERS
from portfix.cpp.launches import may_launch
from portfix.cpp.lexer import Token
from portfix.cpp.outline import Branch, Conditional, Directive, Include, Macro
from portfix.cpp.parsing import Match
from portfix.cpp.placement import add_include
from portfix.cpp.project import CppProject
from portfix.cpp.qualifiers import UNKNOWN_MACRO, Qualifier
from portfix.cpp.symbols import Kind, Symbol
from portfix.cpp.syntax import field
from portfix.errors import PortfixError, did_you_mean
from portfix.language import Language
from portfix.model import Edit, Finding, Fix, Helper, Severity, Span, Spanned, StandIn, Truth, contains
from portfix.project import Project
from portfix.python import conditions, cst
from portfix.python.file import PythonFile
from portfix.python.imports import ensure_from_import, ensure_import
from portfix.settings import Option
from portfix.source import Source
from portfix.source_file import SourceFile
from portfix.suppression import Suppression
from portfix.tables import load_table
from portfix.target import RocmRange, Vendor

__all__ = [
    "LAUNCH_TRIGGERS",
    "UNKNOWN_MACRO",
    "AsmOperand",
    "AsmStatement",
    "Branch",
    "BuildFile",
    "CMakeArgument",
    "CMakeCommand",
    "CMakeFile",
    "CargoFile",
    "Codemod",
    "Conditional",
    "CppCodemod",
    "CppFile",
    "CppProject",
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
    "Language",
    "Macro",
    "MakeAssignment",
    "MakeConditional",
    "MakeFile",
    "MakeRecipeLine",
    "Match",
    "Node",
    "Option",
    "PortfixError",
    "Project",
    "PythonCodemod",
    "PythonFile",
    "Qualifier",
    "Quoting",
    "RocmRange",
    "Severity",
    "ShellFile",
    "Source",
    "SourceFile",
    "Span",
    "Spanned",
    "StandIn",
    "Suppression",
    "Symbol",
    "Token",
    "TomlString",
    "Truth",
    "Vendor",
    "add_include",
    "arithmetic",
    "asm",
    "canonical_name",
    "common_type",
    "conditions",
    "contains",
    "cst",
    "cuda",
    "did_you_mean",
    "editing",
    "ensure_from_import",
    "ensure_import",
    "field",
    "lexer",
    "load_table",
    "may_launch",
    "nvcc_options",
    "syntax",
    "toml_editing",
]
