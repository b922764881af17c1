"""Small questions about the shape of a syntax tree. None needs to know what a name means."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

NAMES = frozenset({"identifier", "qualified_identifier", "template_function"})
LITERALS = frozenset({"number_literal", "char_literal", "true", "false", "null", "string_literal"})
FUNCTIONS = frozenset({"function_definition", "lambda_expression"})
LOOPS = frozenset({"for_statement", "for_range_loop", "while_statement", "do_statement"})
ALIASES = frozenset({"type_definition", "alias_declaration"})
CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"})
_PLAIN_NAMES = frozenset({"identifier", "type_identifier", "field_identifier", "primitive_type"})
_TEMPLATE_NAMES = frozenset({"template_function", "template_type", "template_method"})
# Places where any expression but a comma expression may stand without parentheses.
_DELIMITING = frozenset(
    {
        *("parenthesized_expression", "return_statement", "expression_statement", "subscript_argument_list"),
        *("initializer_list", "init_declarator", "condition_clause", "argument_list"),
    }
)
_RECENT_NODES = 2048
"""For how many nodes an answer is kept. Each keeps its tree alive."""


class QualifiedName(NamedTuple):
    parts: tuple[str, ...]
    """Without template arguments."""
    is_absolute: bool
    last: Node
    template_arguments: Node | None
    """Those of the last part."""

    def __str__(self) -> str:
        return "::".join(self.parts)


def spelling(node: Node) -> str:
    """The text that the parser saw: right for names and operators, but without comments and string contents."""
    return (node.text or b"").decode(errors="replace")


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def first_child(node: Node) -> Node | None:
    """Tree-sitter's own `named_child` raises where there is none, as in `return;`."""
    return node.named_children[0] if node.named_child_count else None


def operator(node: Node) -> str:
    symbol = field(node, "operator")
    return symbol.type if symbol else ""


def ancestors(node: Node) -> Iterator[Node]:
    parent = _parent(node)
    while parent:
        yield parent
        parent = _parent(parent)


@lru_cache(maxsize=_RECENT_NODES)
def _parent(node: Node) -> Node | None:
    """Tree-sitter searches for it from the root."""
    return node.parent


def enclosing(node: Node, *kinds: str) -> Node | None:
    parent = _parent(node)
    while parent and parent.type not in kinds:
        parent = _parent(parent)
    return parent


def descendants(node: Node, *kinds: str) -> Iterator[Node]:
    """The node and all named nodes below it, in source order; only those of `kinds`, if any are given."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        if not kinds or current.type in kinds:
            yield current
        waiting.extend(reversed(current.named_children))


def unparenthesized(node: Node) -> Node:
    while node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_children[0]
    return node


def with_parentheses(node: Node) -> Node:
    """The node together with any parentheses round it."""
    while (parent := node.parent) and parent.type == "parenthesized_expression":
        node = parent
    return node


def arguments(call: Node) -> list[Node]:
    listed = field(call, "arguments")
    return listed.named_children if listed else []


def call_of(callee: Node) -> Node | None:
    """The call in which a node is the function."""
    callee = with_parentheses(callee)
    parent = callee.parent
    return parent if parent and parent.type == "call_expression" and field(parent, "function") == callee else None


@lru_cache(maxsize=_RECENT_NODES)
def qualified_name(node: Node | None) -> QualifiedName | None:
    """Takes `::a::b<int>::c<T>` apart; None if the node is no name."""
    if node is not None and node.type in _PLAIN_NAMES:
        return QualifiedName((spelling(node),), False, node, None)
    parts: list[str] = []
    is_absolute = node is not None and node.type == "qualified_identifier" and field(node, "scope") is None
    template_arguments = None
    while node:
        if node.type == "qualified_identifier":
            if scope := field(node, "scope"):
                parts.append(spelling(field(scope, "name") or scope))
            node = field(node, "name")
        elif node.type == "nested_namespace_specifier":
            names = list(descendants(node, "namespace_identifier"))
            return QualifiedName(tuple(map(spelling, names)), spelling(node).startswith("::"), names[-1], None)
        elif node.type in _TEMPLATE_NAMES:
            template_arguments, node = field(node, "arguments"), field(node, "name")
        elif node.type in ("dependent_name", "dependent_type"):
            node = first_child(node)
        elif node.type.endswith("identifier") or node.type in ("operator_name", "destructor_name", "primitive_type"):
            return QualifiedName((*parts, spelling(node).replace(" ", "")), is_absolute, node, template_arguments)
        else:
            break
    return None


def callee_name(call: Node) -> QualifiedName | None:
    function = field(call, "function") if call.type == "call_expression" else None
    return qualified_name(unparenthesized(function)) if function else None


def whole_name(node: Node) -> Node:
    """From the `c` of `a::b::c<T>`, the whole name."""
    while (parent := node.parent) and (
        parent.type == "dependent_name"
        or (parent.type in (*_TEMPLATE_NAMES, "qualified_identifier") and field(parent, "name") == node)
    ):
        node = parent
    return node


def is_use(name: Node) -> bool:
    """False for the name of a member, and for one that is being declared."""
    parent = name.parent
    if parent is None or parent.type == "using_declaration" or name.type == "field_identifier":
        return False
    if name.type in ("qualified_identifier", "type_identifier"):
        return True
    return name not in parent.children_by_field_name("declarator") and name != field(parent, "field")


def cast_parts(node: Node) -> tuple[Node, Node] | None:
    """The type and the operand of `(T)x`, `static_cast<T>(x)` or `int(x)`."""
    target = operand = None
    if node.type == "cast_expression":
        target, operand = field(node, "type"), field(node, "value")
    elif (name := callee_name(node)) and len(arguments(node)) == 1:
        operand = arguments(node)[0]
        if name.last.type == "primitive_type" or name.parts == ("unsigned",):
            target = name.last
        elif name.parts[0] in CASTS and name.template_arguments:
            target = first_child(name.template_arguments)
    return (target, operand) if target and operand else None


def declared_name(declarator: Node) -> Node:
    return declarator_chain(declarator)[-1]


def declarator_chain(declarator: Node | None) -> list[Node]:
    """A declarator and those inside it. The last is the declared name, if there is one."""
    chain = []
    while declarator:
        chain.append(declarator)
        if not (kind := declarator.type).endswith("_declarator") or kind == "structured_binding_declarator":
            break
        declarator = field(declarator, "declarator") or _unlabelled_inner(declarator)
    return chain


def _unlabelled_inner(declarator: Node) -> Node | None:
    if declarator.type.endswith(("array_declarator", "function_declarator", "init_declarator")):
        return None
    inner = (child for child in declarator.named_children if child.type.endswith(("declarator", "identifier")))
    return next(inner, first_child(declarator) if declarator.type == "reference_declarator" else None)


@lru_cache(maxsize=_RECENT_NODES)
def function_declarator(function: Node) -> Node | None:
    chain = declarator_chain(field(function, "declarator"))
    return next((node for node in reversed(chain) if node.type.endswith("function_declarator")), None)


def function_name(function: Node) -> QualifiedName | None:
    return qualified_name(field(function_declarator(function), "declarator"))


def parameters(function: Node) -> list[Node]:
    listed = field(function_declarator(function), "parameters")
    return listed.named_children if listed else []


def specifiers(declaration: Node) -> set[str]:
    """Words such as `static`, `const` and `constexpr`."""
    kinds = ("storage_class_specifier", "type_qualifier")
    return {spelling(child) for child in declaration.children if child.type in kinds}


def is_delimited(node: Node) -> bool:
    """Whether an operator of any precedence could take a node's place without parentheses."""
    parent = node.parent
    if parent is None:
        return False
    return parent.type in _DELIMITING or (parent.type == "assignment_expression" and field(parent, "right") == node)


def has_side_effects(node: Node) -> bool:
    """Whether evaluating an expression twice might differ from once. Any call might; a macro is not looked into."""
    return any(
        part.type in ("update_expression", "assignment_expression", "new_expression", "lambda_expression", "ERROR")
        or (part.type == "call_expression" and cast_parts(part) is None)
        for part in descendants(node)
    )
