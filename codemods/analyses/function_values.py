"""Whether a value is a function, or a pointer to one."""

from portfix.api import CppFile, Kind, Node, Symbol, field, syntax

_DEEPEST_DEFINITION = 6


def is_function(expression: Node | None, file: CppFile, depth: int = _DEEPEST_DEFINITION) -> bool:
    """Whether an expression is visibly a function, or a pointer to one."""
    if expression is None or not depth:
        return False
    node = syntax.unparenthesized(expression)
    if cast := syntax.cast_parts(node):
        return _is_function_type(cast[0], file, depth)
    if node.type == "conditional_expression":
        return any(is_function(field(node, side), file, depth) for side in ("consequence", "alternative"))
    if node.type in ("pointer_expression", "subscript_expression"):
        return is_function(field(node, "argument"), file, depth)
    if node.type == "call_expression":
        return _call_gives_function(node, file, depth)
    if node.type == "field_expression":
        return _member_is_function(node, file, depth)
    return _name_is_function(node, file, depth)


def _call_gives_function(call: Node, file: CppFile, depth: int) -> bool:
    callee = field(call, "function")
    if callee is None:
        return False
    return any(_returns_function(item, file.home_of(item), depth - 1) for item in file.resolve(callee).symbols)


def _member_is_function(access: Node, file: CppFile, depth: int) -> bool:
    owner = file.type_of(field(access, "argument"))
    if owner is None or owner.definition is None:
        return False
    name = syntax.spelling(field(access, "field") or access)
    members = file.names.members(owner.definition, name).symbols
    return any(_holds_function(item, file.home_of(item), depth - 1) for item in members)


def _name_is_function(node: Node, file: CppFile, depth: int) -> bool:
    if expansions := file.expansions(node):
        return any(is_function(body, owner, depth - 1) for owner, body in expansions)
    if symbols := file.resolve(node).symbols:
        return any(_holds_function(item, file.home_of(item), depth - 1) for item in symbols)
    name = syntax.qualified_name(node)
    return name is not None and name.template_arguments is not None


def _holds_function(symbol: Symbol, file: CppFile, depth: int) -> bool:
    if symbol.kind is Kind.MACRO_PARAMETER:
        macro = file.macro_around(symbol.node)
        if macro is None or macro.parameters is None:
            return False
        return any(is_function(item, user, depth) for user, item in file.arguments_for(macro, symbol.name))
    if symbol.kind is Kind.TEMPLATE_TYPE or _declares_function(symbol.declarator):
        return True
    if symbol.declaration.type == "alias_declaration":
        return _is_function_type(symbol.value, file, depth)
    specifier = field(symbol.declaration, "type")
    if specifier and specifier.type == "placeholder_type_specifier":
        value = field(symbol.declaration, "right") or symbol.initial_value
        return symbol.kind is not Kind.VARIABLE or is_function(value, file, depth)
    return _is_function_type(specifier, file, depth)


def _returns_function(symbol: Symbol, file: CppFile, depth: int) -> bool:
    specifier = field(symbol.declaration, "type")
    if specifier is None or specifier.type != "placeholder_type_specifier":
        return _is_function_type(specifier, file, depth)
    returns = syntax.descendants(symbol.declaration, "return_statement")
    return any(is_function(syntax.first_child(item), file, depth) for item in returns if item.named_child_count)


def _is_function_type(node: Node | None, file: CppFile, depth: int) -> bool:
    if node is None or not depth:
        return False
    if node.type == "type_descriptor":
        return _declares_function(field(node, "declarator")) or _is_function_type(field(node, "type"), file, depth)
    if node.type == "decltype":
        return is_function(syntax.first_child(node), file, depth)
    return any(_holds_function(symbol, file.home_of(symbol), depth - 1) for symbol in file.resolve(node).symbols)


def _declares_function(declarator: Node | None) -> bool:
    return any(node.type.endswith("function_declarator") for node in syntax.declarator_chain(declarator))
