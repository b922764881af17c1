from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    CppType,
    Edit,
    Example,
    Finding,
    Fix,
    Node,
    Severity,
    arithmetic,
    common_type,
    field,
    syntax,
)

from .global_min_max import Call, global_calls, may_call

_FOR_INTEGERS = frozenset({"%", "<<", ">>", "&", "|", "^", "~", "%=", "<<=", ">>=", "&=", "|=", "^="})
_BUILTIN_INDICES = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_INDICES = (*_BUILTIN_INDICES, "thread_index", "group_index", "thread_rank")
# `size_t` is right on Windows too, where `unsigned long` has 32 bits.
_SPELLINGS = {"unsigned int": "unsigned", "unsigned long": "size_t"}


class DeviceMinMaxMixed(CppCodemod):
    """`min` or `max` is given two different integer types in device code.

    CUDA has overloads for a signed and an unsigned operand, which compare as unsigned. HIP has none, so it takes
    the one for `double`: `min(5u, -1)` is 5 with nvcc and -1.0 with hipcc. The result is then no index, and
    dividing it leaves a fraction.

    The fix casts to the type that nvcc's overload has. A call is left alone if its result goes straight
    into a variable or a comparison, and its signed operand is a positive constant or caps a thread's index.
    """

    name = "device-min-max-mixed"
    group = "stdlib"
    needless_with_toolkit = True
    triggers = (b"min", b"max")
    diagnostics = ("array subscript is not an integer", "invalid operands to binary expression ('double' and 'int')")
    reports_unparsed = False  # Without the types, one `min` is like all the others.
    commit = """Give min and max operands of one type

    The cast is the conversion that nvcc's overload makes, so NVIDIA's result stays and AMD now gets it too.
    """
    examples = (
        Example(
            "__device__ int at(int* p, unsigned i, int last) { return p[min(i, last)]; }",
            "__device__ int at(int* p, unsigned i, int last) { return p[min(i, static_cast<unsigned>(last))]; }",
        ),
        Example.clean("__device__ unsigned at_most_8(unsigned n) { return min(n, 8); }"),
    )

    may_find = staticmethod(may_call)

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for call in global_calls(file):
            left, right = call.types
            if not (left and right and left.is_integer and right.is_integer) or left == right:
                continue
            common = common_type(left, right)
            if common is None or not file.runs_on_device(call.node):
                continue
            breaks = _needs_an_integer(call.node, file)
            is_in_cuda = len({item.promoted.name.removeprefix("unsigned ") for item in (left, right)}) == 1
            if breaks or (is_in_cuda and not _is_harmless(call, common, file)):
                edits = (edit for operand in call.operands for edit in _converted(operand, common, file))
                yield self.finding(
                    call.node,
                    f"`{call.name}` of `{left}` and `{right}` is computed as `double` on HIP",
                    fix=Fix.safe(*edits, title=f"Convert both operands to `{common}`"),
                    severity=Severity.ERROR if breaks else Severity.WARNING,
                )


def _needs_an_integer(value: Node, file: CppFile) -> bool:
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
        return any(_needs_an_integer(use, file) for item in deduced for use in file.values.uses(item))
    others = [file.type_of(item) for item in user.named_children if item != value]
    if symbol in ("+", "-", "+=", "-=") and any(item and item.is_pointer for item in others):
        return True
    if symbol not in ("+", "-", "*", "/") or any(item and item.is_floating for item in others):
        return False
    return (symbol == "/" and all(item and item.is_integer for item in others)) or _needs_an_integer(user, file)


def _is_harmless(call: Call, common: CppType, file: CppFile) -> bool:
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


def _converted(operand: Node, common: CppType, file: CppFile) -> tuple[Edit, ...]:
    owner = field(syntax.unparenthesized(operand), "argument")
    # On ROCm 5 `threadIdx.x` is an object, which no overload matches.
    is_proxy = owner and syntax.spelling(owner) in _BUILTIN_INDICES and file.amd.target.may_have("<6")
    if file.type_of(operand) == common and not is_proxy:
        return ()
    if file.text(operand).isdigit() and common.is_a("unsigned int"):
        return (Edit.after(operand, "u"),)
    return Edit.wrap(operand, f"static_cast<{_SPELLINGS.get(common.name, common.name)}>(", ")")
