"""Everything that a codemod may import."""

from tree_sitter import Node

from portfix.config.settings import Option
from portfix.core.errors import PortfixError, did_you_mean
from portfix.core.generated import stamped
from portfix.core.language import Language
from portfix.core.model import Edit, Finding, Fix, Helper, Severity, Span, Spanned, StandIn, Truth, contains
from portfix.core.source import Source
from portfix.core.tables import load_table
from portfix.languages.buildfiles import toml_editing
from portfix.languages.buildfiles.cargo import CargoFile, TomlString
from portfix.languages.buildfiles.cmake import CMakeArgument, CMakeCommand, CMakeFile, Quoting
from portfix.languages.buildfiles.file import BuildFile
from portfix.languages.buildfiles.make import MakeAssignment, MakeConditional, MakeFile, MakeRecipeLine
from portfix.languages.buildfiles.shell import ShellFile
from portfix.languages.cpp import arithmetic, editing, lexer, syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmOperand, AsmStatement, Instruction
from portfix.languages.cpp.parsing.launches import TRIGGERS as LAUNCH_TRIGGERS
from portfix.languages.cpp.parsing.launches import may_launch
from portfix.languages.cpp.parsing.qualifiers import UNKNOWN_MACRO, Qualifier
from portfix.languages.cpp.parsing.trees import Match
from portfix.languages.cpp.preprocessing.outline import Branch, Conditional, Directive, Include, Macro
from portfix.languages.cpp.preprocessing.placement import add_include
from portfix.languages.cpp.preprocessing.terms import Term
from portfix.languages.cpp.project import CppProject
from portfix.languages.cpp.semantics.cpptype import CppType, canonical_name, common_type
from portfix.languages.cpp.semantics.symbols import Kind, Symbol
from portfix.languages.cpp.syntax import field
from portfix.languages.python import conditions, cst
from portfix.languages.python.file import PythonFile
from portfix.languages.python.imports import ensure_from_import, ensure_import
from portfix.languages.source_file import SourceFile
from portfix.languages.suppression import Suppression
from portfix.platforms.compat import cuda, nvcc_options
from portfix.platforms.target import RocmRange, Vendor
from portfix.project.index import Project
from portfix.rules.codemod import Codemod, CppCodemod, Example, PythonCodemod
from portfix.rules.helper_text import up_to_date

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
    "Term",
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
    "stamped",
    "syntax",
    "toml_editing",
    "up_to_date",
]
