"""What a plug-in may import. docs/api.md describes each name, and they keep working from release to release."""

from tree_sitter import Node

from portfix.config.settings import Option
from portfix.core.language import Language
from portfix.core.model import Edit, Finding, Fix, Helper, Severity, Span, Truth
from portfix.languages.buildfiles.cargo import CargoFile
from portfix.languages.buildfiles.cmake import CMakeFile
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.buildfiles.shell import ShellFile
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing.trees import Match
from portfix.languages.cpp.syntax import field
from portfix.languages.cpp.uses import Use
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import RocmRange
from portfix.rules.codemod import Codemod, Example, PythonCodemod
from portfix.rules.cpp import CppCodemod, NameRule

__all__ = [
    "CMakeFile",
    "CargoFile",
    "Codemod",
    "CppCodemod",
    "CppFile",
    "Edit",
    "Example",
    "Finding",
    "Fix",
    "Helper",
    "Language",
    "MakeFile",
    "Match",
    "NameRule",
    "Node",
    "Option",
    "PythonCodemod",
    "PythonFile",
    "RocmRange",
    "Severity",
    "ShellFile",
    "Span",
    "Truth",
    "Use",
    "cst",
    "field",
    "syntax",
]
