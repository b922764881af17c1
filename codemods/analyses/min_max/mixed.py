"""What becomes of a minimum or maximum of two integer types that is computed as `double`."""

from portfix.api import CppFile, Edit, Node, field, syntax
from portfix.languages.cpp import arithmetic
from portfix.languages.cpp.semantics.cpptype import CppType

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
    symbol = syntax.operator(user)
    if user.type == "subscript_argument_list" or symbol in _FOR_INTEGERS:
        return True
    if user.type == "condition_clause":
        return user.parent is not None and user.parent.type == "switch_statement"
    if user.type == "init_declarator" and (name := field(user, "declarator")) and file.expected_type(value) is None:
        symbols = (item for item in file.resolve(name).symbols if item.initial_value == syntax.unparenthesized(value))
        deduced = (item for item in symbols if file.text(field(item.declaration, "type") or name) == "auto")
        return any(needs_an_integer(use, file) for item in deduced for use in file.values.uses(item))
    others = [file.type_of(item) for item in user.named_children if item != value]
    if symbol in ("+", "-", "+=", "-=") and any(item and item.is_pointer for item in others):
        return True
    if symbol not in ("+", "-", "*", "/") or any(item and item.is_floating for item in others):
        return False
    return (symbol == "/" and all(item and item.is_integer for item in others)) or needs_an_integer(user, file)


def is_harmless(call: Call, common: CppType, file: CppFile) -> bool:
    if common.bits == 64 and call.name == "max":
        return False  # A `double` has only 53 bits.
    pairs = zip(call.operands, call.types, strict=True)
    signed = next((item for item, found in pairs if found and not found.is_unsigned), None)
    if signed and common.is_unsigned and not _is_natural(signed, file):
        # What a thread's index is capped at is a size.
        caps_an_index = call.name == "min" and any(_is_index(item, file) for item in call.operands if item != signed)
        if not caps_an_index or file.values.integer(signed) is not None:
            return False
    value = syntax.with_parentheses(call.node)
    while value.parent and value.parent.type == "binary_expression" and syntax.operator(value.parent) in ("+", "*"):
        value = syntax.with_parentheses(value.parent)
    user = value.parent
    if user and user.type == "initializer_list":  # HIP's vectors convert their components; elsewhere it narrows.
        target = file.expected_type(user)
        return bool(target and target.vector)
    target = file.expected_type(value)
    return bool(target and target.is_arithmetic) or (
        user is not None and syntax.operator(user) in arithmetic.COMPARISONS
    )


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
