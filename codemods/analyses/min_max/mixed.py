"""What becomes of a minimum or maximum of two integer types that is computed as `double`."""

from collections.abc import Iterator

from portfix.api import CppFile, CppType, Edit, Node, field, syntax
from portfix.languages.cpp import arithmetic

from .calls import Call

_FOR_INTEGERS = frozenset({"%", "<<", ">>", "&", "|", "^", "~", "%=", "<<=", ">>=", "&=", "|=", "^="})
_BUILTIN_INDICES = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_INDICES = (*_BUILTIN_INDICES, "thread_index", "group_index", "thread_rank")
# `size_t` is right on Windows too, where `unsigned long` has 32 bits.
_SPELLINGS = {"unsigned int": "unsigned", "unsigned long": "size_t"}


def needs_an_integer(value: Node, file: CppFile) -> bool:
    """Whether a `double` in a value's place fails to compile, or divides differently."""
    value = syntax.with_parentheses(value)
    user = value.parent
    if user is None:
        return False
    if user.type == "subscript_argument_list" or syntax.operator(user) in _FOR_INTEGERS:
        return True
    if user.type == "condition_clause":
        return user.parent is not None and user.parent.type == "switch_statement"
    if user.type == "init_declarator" and file.expected_type(value) is None:
        return any(needs_an_integer(use, file) for use in _uses_of_auto(user, value, file))
    return _operation_needs_an_integer(user, value, file)


def _uses_of_auto(declarator: Node, value: Node, file: CppFile) -> Iterator[Node]:
    """The uses of a variable that gets its type from a value."""
    name = field(declarator, "declarator")
    if name is None:
        return
    for symbol in file.resolve(name).symbols:
        specifier = field(symbol.declaration, "type")
        if symbol.initial_value == syntax.unparenthesized(value) and specifier and file.text(specifier) == "auto":
            yield from file.values.uses(symbol)


def _operation_needs_an_integer(operation: Node, value: Node, file: CppFile) -> bool:
    symbol = syntax.operator(operation)
    others = [file.type_of(item) for item in operation.named_children if item != value]
    other = others[0] if others else None
    if symbol in ("+", "-", "+=", "-=") and other and other.is_pointer:
        return True
    if symbol not in ("+", "-", "*", "/") or (other and other.is_floating):
        return False
    if symbol == "/" and other and other.is_integer:
        return True
    return needs_an_integer(operation, file)


def is_harmless(call: Call, common: CppType, file: CppFile) -> bool:
    if common.bits == 64 and call.name == "max":
        return False  # A `double` has only 53 bits.
    if common.is_unsigned and _may_be_given_a_negative(call, file):
        return False
    return _is_converted_or_compared(_whole_sum(_whole_clamp(call.node, file)), file)


def _whole_clamp(inner: Node, file: CppFile) -> Node:
    """The outer call of `min(max(i, 0), last)`, if `last` is taken not to be negative."""
    value = syntax.with_parentheses(inner)
    outer = value.parent.parent if value.parent and value.parent.type == "argument_list" else None
    if outer is None or str(syntax.callee_name(outer)) not in ("min", "max"):
        return inner
    bounds = (item for item in syntax.arguments(outer) if item != value)
    return inner if any(_may_be_negative(bound, file) for bound in bounds) else outer


def _may_be_negative(operand: Node, file: CppFile) -> bool:
    found = file.type_of(operand)
    if (found and found.is_unsigned) or _is_natural(operand, file):
        return False
    # A port's tests have passed on both vendors' GPUs, and a negative variable would have shown.
    return not file.settings.is_ported or file.values.integer(operand) is not None


def _may_be_given_a_negative(call: Call, file: CppFile) -> bool:
    pairs = zip(call.operands, call.types, strict=True)
    signed = next((item for item, found in pairs if found and not found.is_unsigned), None)
    if signed is None or not _may_be_negative(signed, file):
        return False
    # What a thread's index is capped at is a size.
    caps_an_index = call.name == "min" and any(_is_index(item, file) for item in call.operands if item != signed)
    return not caps_an_index or file.values.integer(signed) is not None


def _whole_sum(part: Node) -> Node:
    """The outermost sum or product that a value goes into."""
    value = syntax.with_parentheses(part)
    while value.parent and value.parent.type == "binary_expression" and syntax.operator(value.parent) in ("+", "*"):
        value = syntax.with_parentheses(value.parent)
    return value


def _is_converted_or_compared(value: Node, file: CppFile) -> bool:
    user = value.parent
    if user and user.type == "initializer_list":  # HIP's vectors convert their components; elsewhere it narrows.
        target = file.expected_type(user)
        return bool(target and target.vector)
    if user and syntax.operator(user) in arithmetic.COMPARISONS:
        return True
    target = file.expected_type(value)
    return bool(target and target.is_arithmetic)


def _is_natural(operand: Node, file: CppFile) -> bool:
    """Whether it is plainly not negative. A template's parameter is taken to be a size."""
    if (value := file.values.integer(operand)) is not None:
        return value >= 0
    if str(syntax.callee_name(operand)) == "max":
        return any(_is_natural(item, file) for item in syntax.arguments(operand))
    return file.values.is_constant(operand) and "-" not in file.text(operand)


def _is_index(operand: Node, file: CppFile, depth: int = 0) -> bool:
    """Whether it is computed from `threadIdx` or its kin."""
    for name in syntax.descendants(operand, "identifier", "field_identifier"):
        values = (item.value for item in file.resolve(name).symbols if item.file is file and depth < 3)
        if syntax.spelling(name) in _INDICES or any(item and _is_index(item, file, depth + 1) for item in values):
            return True
    return False


def converted(operand: Node, common: CppType, file: CppFile) -> tuple[Edit, ...]:
    owner = field(syntax.unparenthesized(operand), "argument")
    # On ROCm 5 `threadIdx.x` is an object, which no overload matches.
    is_proxy = owner and syntax.spelling(owner) in _BUILTIN_INDICES and file.amd.target.may_have("<6")
    if file.type_of(operand) == common and not is_proxy:
        return ()
    if file.text(operand).isdigit() and common.is_a("unsigned int"):
        return (Edit.after(operand, "u"),)
    return Edit.wrap(operand, f"static_cast<{_SPELLINGS.get(common.name, common.name)}>(", ")")
