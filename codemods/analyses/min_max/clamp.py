"""Which `clamp` a call means, and what can stand in for the standard one."""

from dataclasses import replace

from portfix.api import CppFile, Edit, Fix, Kind, Node, Use, editing, field, syntax

from ...helpers import CLAMP

_LONGEST_INLINE = 80


def may_be_own_clamp(use: Use) -> bool:
    """Unless the types are known and all of the project's overloads take others, its own one is assumed to win."""
    given = use.argument_types
    if None in given or len(set(given)) != 1:
        return True
    overloads = map(use.file.types.taken_by, use.overloads)
    return any(taken == given or any(item is None or item.is_dependent for item in taken) for taken in overloads)


def without_assertion(use: Use) -> Fix:
    call, file = use.call, use.file
    inline = _written_out(call, file) if call and not use.written.template_arguments else None
    if call and inline:
        return Fix.safe(Edit.replace(call, editing.fitted(inline, call, file)), title="Write the comparisons out")
    renamed = replace(use.rename("portfix::clamp", CLAMP), title="Call `portfix::clamp`, which has no assertion")
    return renamed.unsafe_if(_doubt_about_its_owner(use))


def _doubt_about_its_owner(use: Use) -> str | None:
    """A library whose headers are not in the tree, such as GLM, may have a `clamp` for its own types."""
    if len(use.written.parts) > 1 or not use.arguments:
        return None
    value = use.argument_types[0]
    if value and (value.is_arithmetic or value.is_dependent):
        return None
    return "the value is not known to be a number, so a library's own `clamp` may be the one that is called"


def _written_out(call: Node, file: CppFile) -> str | None:
    operands = syntax.arguments(call)
    if len(operands) != 3 or not all(_is_plain(item, file) for item in operands):
        return None
    # The call gives a `const T&`, which `&` and `decltype` can tell from the comparisons.
    user = syntax.with_parentheses(call).parent
    if file.has_comments(call) or "\n" in file.text(call) or (user and user.type in ("pointer_expression", "decltype")):
        return None
    value, low, high = map(file.text, operands)
    inline = f"{value} < {low} ? {low} : ({high} < {value} ? {high} : {value})"
    return inline if len(inline) <= _LONGEST_INLINE else None


def _is_plain(operand: Node, file: CppFile) -> bool:
    """Whether it is a number, or a variable that may be read twice."""
    found = file.type_of(operand)
    if found is None or found.is_volatile or not (found.is_arithmetic or found.is_dependent):
        return False
    if operand.type == "unary_expression" and syntax.operator(operand) == "-":
        return found.promoted == file.type_of(field(operand, "argument")) and _is_plain(operand.named_children[0], file)
    if operand.type == "number_literal":
        # nvcc warns of an unsigned value that is compared with zero.
        return not (found.is_unsigned and file.values.integer(operand) == 0)
    return _is_variable(operand, file)


def _is_variable(operand: Node, file: CppFile) -> bool:
    if operand.type != "identifier" or file.expansions(operand):
        return False
    symbols = file.resolve(operand).symbols
    return bool(symbols) and all(item.kind in (Kind.VARIABLE, Kind.PARAMETER, Kind.TEMPLATE_VALUE) for item in symbols)
