"""What each declaration and scope of a syntax tree declares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from tree_sitter import Node

from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.syntax import field

Namespace = tuple[str, ...]
CLASSES = frozenset({"struct_specifier", "class_specifier", "union_specifier"})
_PARAMETERS = frozenset({"parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration"})
_TRANSPARENT = frozenset(
    {
        *("template_declaration", "init_statement", "case_statement", "labeled_statement", "ERROR"),
        *("linkage_specification", "declaration_list"),
    }
)
SCOPES = frozenset(
    {
        *("compound_statement", "for_statement", "for_range_loop", "if_statement", "while_statement"),
        *("switch_statement", "catch_clause", "template_declaration", "field_declaration_list", *syntax.FUNCTIONS),
    }
)


class Kind(Enum):
    VARIABLE = auto()
    PARAMETER = auto()
    FUNCTION = auto()
    CLASS = auto()
    ENUM = auto()
    ENUMERATOR = auto()
    TYPE_ALIAS = auto()
    TEMPLATE_TYPE = auto()
    TEMPLATE_VALUE = auto()
    NAMESPACE = auto()
    NAMESPACE_ALIAS = auto()
    USING = auto()
    MACRO_PARAMETER = auto()


_DECLARATIONS = {
    "declaration": Kind.VARIABLE,
    "field_declaration": Kind.VARIABLE,
    "function_definition": Kind.VARIABLE,
    "type_definition": Kind.TYPE_ALIAS,
    **dict.fromkeys(_PARAMETERS, Kind.PARAMETER),
}
"""What each kind of node declares. Only its declarator tells a function from a variable."""


@dataclass(frozen=True)
class Symbol:
    name: str
    kind: Kind
    file: ParsedFile
    node: Node
    """The declared name."""
    declaration: Node
    declarator: Node | None = None
    value: Node | None = None
    """The initializer, or what an alias stands for."""
    namespace: Namespace | None = None
    """None for what is declared in a function or a class."""

    def __hash__(self) -> int:
        return hash(self.node)

    @property
    def initial_value(self) -> Node | None:
        """The expression in `T x = e`, `T x(e)` or `T x{e}`."""
        if (
            self.value
            and self.value.type in ("argument_list", "initializer_list")
            and self.value.named_child_count == 1
        ):
            return self.value.named_children[0]
        return self.value


class Scope:
    def __init__(self) -> None:
        self.symbols: dict[str, list[Symbol]] = defaultdict(list)
        self.using_directives: list[tuple[Namespace, Node]] = []
        """Where each `using namespace` stands, and the name in it."""


class ScopeReader:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._scope = Scope()

    def read_file(self, root: Node) -> Scope:
        """Everything at namespace level, in any namespace."""
        self._read(root.named_children, ())
        return self._scope

    def read_local(self, node: Node) -> Scope:
        if node.type in ("compound_statement", "field_declaration_list"):
            self._read(node.named_children, None)
        elif node.type in syntax.FUNCTIONS:
            self._read(syntax.parameters(node), None)
            if captures := field(node, "captures"):
                for capture in syntax.descendants(captures, "lambda_capture_initializer"):
                    self._add(field(capture, "left"), Kind.VARIABLE, capture, None, value=field(capture, "right"))
        elif node.type == "template_declaration":
            for parameter in _children(field(node, "parameters")):
                if parameter.type in _PARAMETERS:
                    self._read_declarators(parameter, None, Kind.TEMPLATE_VALUE)
                else:
                    name = next(syntax.descendants(parameter, "type_identifier"), None)
                    self._add(name, Kind.TEMPLATE_TYPE, parameter, None)
        elif node.type == "for_range_loop":
            self._read_declarators(node, None, Kind.VARIABLE)
        elif node.type == "for_statement":
            self._read(node.children_by_field_name("initializer"), None)
        else:
            self._read(_children(field(node, "condition") or field(node, "parameters")), None)
        return self._scope

    def _read(self, nodes: Iterable[Node], namespace: Namespace | None) -> None:
        for node in nodes:
            kind = node.type
            if kind in _DECLARATIONS:
                self._read(node.children_by_field_name("type"), namespace)
                self._read_declarators(node, namespace, _DECLARATIONS[kind])
            elif kind in _TRANSPARENT:
                self._read(node.named_children, namespace)
            elif kind in CLASSES and field(node, "body"):
                self._add(field(node, "name"), Kind.CLASS, node, namespace)
            elif kind == "enum_specifier" and field(node, "body"):
                self._read_enum(node, namespace)
            elif kind == "alias_declaration":
                self._add(field(node, "name"), Kind.TYPE_ALIAS, node, namespace, value=field(node, "type"))
            elif kind == "namespace_alias_definition":
                self._add(field(node, "name"), Kind.NAMESPACE_ALIAS, node, namespace, value=node.named_children[-1])
            elif kind == "using_declaration" and node.named_child_count:
                self._read_using(node, namespace)
            elif kind == "namespace_definition" and namespace is not None:
                self._read_namespace(node, namespace)

    def _read_enum(self, node: Node, namespace: Namespace | None) -> None:
        self._add(field(node, "name"), Kind.ENUM, node, namespace)
        is_scoped = any(child.type in ("class", "struct") for child in node.children)
        if not is_scoped:
            for item in _children(field(node, "body")):
                self._add(field(item, "name"), Kind.ENUMERATOR, item, namespace, value=field(item, "value"))

    def _read_namespace(self, node: Node, namespace: Namespace) -> None:
        for part in namespace_parts(node):
            self._scope.symbols[part].append(Symbol(part, Kind.NAMESPACE, self._file, node, node, namespace=namespace))
            namespace = (*namespace, part)
        self._read(_children(field(node, "body")), namespace)

    def _read_using(self, node: Node, namespace: Namespace | None) -> None:
        target = node.named_children[-1]
        if any(child.type == "namespace" for child in node.children):
            self._scope.using_directives.append((namespace or (), target))
        elif name := syntax.qualified_name(target):
            self._add(name.last, Kind.USING, node, namespace, value=target)

    def _read_declarators(self, declaration: Node, namespace: Namespace | None, kind: Kind) -> None:
        for declarator in declaration.children_by_field_name("declarator"):
            chain = syntax.declarator_chain(declarator)
            value = field(declarator, "value") or field(declaration, "value") or field(declaration, "default_value")
            if chain[-1].type == "structured_binding_declarator":
                for name in chain[-1].named_children:
                    self._add(name, kind, chain[-1], namespace)
            elif kind is Kind.VARIABLE and len(chain) > 1 and chain[-2].type == "function_declarator":
                # In a function, `T x(y);` is nearly always a variable.
                is_local = declaration.type == "declaration" and syntax.enclosing(declaration, "compound_statement")
                self._add(chain[-1], Kind.VARIABLE if is_local else Kind.FUNCTION, declaration, namespace, declarator)
            else:
                self._add(chain[-1], kind, declaration, namespace, declarator, value)

    def _add(
        self,
        node: Node | None,
        kind: Kind,
        declaration: Node,
        namespace: Namespace | None,
        declarator: Node | None = None,
        value: Node | None = None,
    ) -> None:
        name = syntax.qualified_name(node)
        if name and len(name.parts) == 1:
            symbol = Symbol(name.parts[0], kind, self._file, name.last, declaration, declarator, value, namespace)
            self._scope.symbols[symbol.name].append(symbol)


def namespace_parts(definition: Node) -> Namespace:
    """What a namespace adds to a path: nothing, if it is inline or has no name."""
    name = syntax.qualified_name(field(definition, "name"))
    return name.parts if name and definition.children[0].type != "inline" else ()


def _children(node: Node | None) -> Iterator[Node]:
    return iter(node.named_children if node else ())
