"""One C++ file as a rule sees it: the way in to every shared analysis."""

from __future__ import annotations

from functools import cached_property
from typing import Self

from tree_sitter import Node

from portfix.core.model import Span, Truth
from portfix.languages.cpp import kernels
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.preprocessing.file_set import FileSet
from portfix.languages.cpp.semantics import aliases, device, own_names
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.initialization import Initialization
from portfix.languages.cpp.semantics.instances import instances
from portfix.languages.cpp.semantics.names import Meaning, Names, names_in
from portfix.languages.cpp.semantics.symbols import Symbol
from portfix.languages.cpp.semantics.types import Types, types_in
from portfix.languages.cpp.semantics.values import Values, values_in
from portfix.languages.file_tree import Tree
from portfix.languages.literals import KernelString
from portfix.toolkit.folder import Compat


class CppFile(ParsedFile):
    @property
    def kernel_strings(self) -> list[KernelString]:
        return self.memo(kernels.find, lambda: kernels.find(self))

    @property
    def unread_kernels(self) -> list[Span]:
        return kernels.unread(self)

    # Names

    @cached_property
    def names(self) -> Names:
        return names_in(self)

    def resolve(self, name: Node) -> Meaning:
        return self.names.resolve(name)

    def home_of(self, symbol: Symbol) -> Self:
        """The file that declares a symbol."""
        return self if symbol.file is self else self.project.file(symbol.file.path)

    def refers_to(self, name: Node, *full_names: str) -> Truth:
        """Whether a name means something from outside the project, such as `std::clamp` or `__shfl_sync`."""
        return own_names.refers_to(self, name, *full_names)

    def own_definitions(self, name: Node | str) -> own_names.OwnDefinitions:
        """The project's macros and declarations that a name may mean, an includer's too. False if there are none."""
        return own_names.anywhere(self, name) if isinstance(name, str) else own_names.at_name(self, name)

    def spellings(self, name: str) -> set[str]:
        """Every word that a name may come to through `typedef`, `using` and `#define`."""
        return self.memo(("spellings", name), lambda: aliases.spellings(self, name))

    # Types and values

    @cached_property
    def types(self) -> Types:
        return types_in(self)

    @cached_property
    def values(self) -> Values:
        return values_in(self)

    @cached_property
    def initialization(self) -> Initialization:
        return Initialization(self)

    def type_of(self, expression: Node | None) -> CppType | None:
        return self.types.of(expression)

    def instances_of(self, expression: Node) -> list[CppType]:
        """An expression's type; in a function template, what that is in each instantiation that can be seen."""
        found = self.type_of(expression)
        return list(dict.fromkeys(instances(found, expression, self))) if found else []

    def expected_type(self, value: Node) -> CppType | None:
        """What a value is converted to by an initialization, an assignment, a cast, a call or a `return`."""
        return self.initialization.expected(value)

    # Where code runs

    def runs_on_device(self, node: Node) -> Truth:
        return device.sides(self, node).device

    def runs_on_host(self, node: Node) -> Truth:
        return device.sides(self, node).host


class CppProject(FileSet[CppFile]):
    def __init__(self, tree: Tree, compat: Compat | None = None) -> None:
        super().__init__(tree, CppFile, compat)
