"""What the places that read a wave size demand of it."""

from portfix.api import CppFile, Kind, Node, Truth, field, syntax

from ..shapes import is_auto, parameter_type, uses_of_variable
from .host_reach import uses_of

HOST_ADVICE = (
    "Host code may read this value, and no constant can tell it the GPU's wave size. Ask "
    "`hipDeviceAttributeWarpSize` on the host, and choose 64 or 32 by `__GFX9__` in device code only"
)
_DEDUCING = ("std::min", "std::max", "std::clamp", "portfix::clamp", "printf", "std::make_pair", "std::make_tuple")


def is_in_host_function(node: Node, file: CppFile) -> bool:
    is_in_function = file.function_around(node) is not None and not _in_constexpr_function(node, file)
    return is_in_function and file.runs_on_device(node) is Truth.NO


def _in_constexpr_function(node: Node, file: CppFile) -> bool:
    function = file.function_around(node)
    return function is not None and "constexpr" in file.specifiers(function)


def must_be_constant(node: Node, file: CppFile, depth: int = 4) -> bool:
    """Also if it gets into a constant expression through a macro or a `const` variable."""
    if file.values.must_be_constant(node) or _in_constexpr_function(node, file):
        return True
    function, macro = file.function_around(node), file.macro_around(node)
    holder = syntax.enclosing(node, "init_declarator", "field_declaration")
    if function is None and macro is None:
        return holder is not None and (holder.type == "init_declarator" or "static" in file.specifiers(holder))
    if not depth:
        return False
    if function and holder and _is_const_for_a_constant(holder, file, depth):
        return True
    return macro is not None and any(must_be_constant(use, user, depth - 1) for user, use in uses_of(macro.name, file))


def _is_const_for_a_constant(declarator: Node, file: CppFile, depth: int) -> bool:
    """Whether a local is `const`, and is used where a constant is needed."""
    if declarator.parent is None or "const" not in file.specifiers(declarator.parent):
        return False
    uses = uses_of_variable(syntax.declared_name(declarator), file)
    return any(must_be_constant(use, file, depth - 1) for use in uses)


def is_deduced_from(node: Node, file: CppFile, follows_macros: bool = True) -> bool:
    value = syntax.with_parentheses(node)
    user, macro = value.parent, file.macro_around(node)
    if macro and value.byte_range == macro.body:
        return follows_macros and any(is_deduced_from(use, owner, False) for owner, use in uses_of(macro.name, file))
    if user is None:
        return False
    if user.type == "init_declarator":
        return is_auto(user.parent)
    if user.type == "return_statement":
        return is_auto(file.function_around(user))
    if user.type in ("argument_list", "initializer_list") and user.parent and user.parent.type == "init_declarator":
        return is_auto(user.parent.parent)
    if user.type == "argument_list":
        return _deduces_parameter(field(user.parent, "function"), user.named_children.index(value), file)
    return False


def _deduces_parameter(callee: Node | None, place: int, file: CppFile) -> bool:
    name = syntax.qualified_name(callee)
    if callee is None or name is None or name.template_arguments:
        return False
    if file.refers_to(callee, *file.settings.helper_prefix.spellings(*_DEDUCING)):
        return True
    functions = (symbol for symbol in file.resolve(callee).symbols if symbol.kind is Kind.FUNCTION)
    taken = (parameter_type(function, place, file) for function in functions)
    return any(found and found.is_dependent for found in taken)


def is_computed_with(value: Node, file: CppFile, depth: int = 3) -> bool:
    """False if a value is only printed."""
    for parent in syntax.ancestors(value):
        name = syntax.callee_name(parent)
        if name and any(word in name.parts[-1].lower() for word in ("print", "log", "assert", "format")):
            return False
        if parent.type == "expression_statement":
            return syntax.operator(parent.named_children[0]) != "<<"
        if parent.type == "init_declarator" and depth and file.function_around(parent):
            uses = uses_of_variable(syntax.declared_name(parent), file)
            return any(is_computed_with(use, file, depth - 1) for use in uses)
    return True
