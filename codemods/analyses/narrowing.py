"""The values in braces that are converted to a type which cannot hold all of theirs."""

from collections.abc import Iterator

from portfix.api import CppFile, CppType, Kind, Node, common_type, field, syntax
from portfix.languages.cpp.semantics.types import types_in

_TENSOR_NUMBERS = ("size", "stride", "numel", "dim", "element_size")
_CONTAINERS = ("std::vector", "std::string")
_ARITHMETIC = ("+", "-", "*", "/", "%")
_DEEPEST = 8


def narrowed(listed: Node, file: CppFile) -> Iterator[tuple[Node, CppType, CppType]]:
    """Each such value of a list, with its own type and the one that it gets."""
    for item in listed.named_children:
        value = field(item, "value") if item.type == "initializer_pair" else item
        if value is None or value.type in ("initializer_list", *syntax.LITERALS):
            continue
        given = _type_of(value, file)
        if given is None or not given.is_arithmetic:
            continue
        wanted = _wanted(item, listed, file)
        if wanted and _narrows(given, wanted) and _is_sure_to_vary(value, file):
            yield value, given, wanted


def _narrows(given: CppType, wanted: CppType) -> bool:
    if not (given.is_arithmetic and wanted.is_arithmetic and given.bits and wanted.bits):
        return False
    if given.is_floating != wanted.is_floating or wanted.is_a("bool"):
        return given != wanted
    if given.is_floating or given.is_unsigned == wanted.is_unsigned or given.is_a("bool"):
        return given.bits > wanted.bits
    return wanted.is_unsigned or given.bits >= wanted.bits


def _is_sure_to_vary(value: Node, file: CppFile, depth: int = _DEEPEST) -> bool:
    """A constant may be narrowed if it fits. The result of an unknown function may be one."""
    if not depth or file.values.is_constant(value):
        return False
    if value.type != "identifier":
        return any(_is_sure_to_vary(part, file, depth - 1) for part in value.named_children)
    definitions = file.values.definitions(value)
    symbols = file.resolve(value).symbols
    if len(definitions) != 1 or not symbols:
        return syntax.spelling(value) in ("threadIdx", "blockIdx", "blockDim", "gridDim")
    fixed_to = definitions[0][1]
    if fixed_to is None:
        return symbols[0].kind is Kind.VARIABLE or symbols[0].kind is Kind.PARAMETER
    return symbols[0].file is file and _is_sure_to_vary(fixed_to, file, depth - 1)


def _wanted(item: Node, listed: Node, file: CppFile) -> CppType | None:
    whole = file.expected_type(listed) or _allocated(listed, file)
    if whole is None:
        return None
    if item.type == "initializer_pair":
        name = syntax.spelling(item.named_children[0]).removeprefix(".")
        members = (member for member in file.initialization.fields(whole) if member.name == name)
        return next(map(file.types.declared, members), None)
    if whole.is_a("dim3"):
        return CppType("unsigned int")
    if whole.is_a("std::array"):
        return whole.element
    if whole.is_arithmetic:
        return whole
    return file.expected_type(item) or _taken_by_constructor(whole, listed.named_children.index(item), listed)


def _allocated(listed: Node, file: CppFile) -> CppType | None:
    """The type after `new`. For an array of numbers, that of each element."""
    if listed.parent is None or listed.parent.type != "new_expression":
        return None
    made = file.types.named(field(listed.parent, "type"))
    return made if made and (made.is_arithmetic or not field(listed.parent, "declarator")) else None


def _taken_by_constructor(whole: CppType, place: int, listed: Node) -> CppType | None:
    """Only where the class has one constructor with enough parameters, and none for a list."""
    owner = whole.definition
    body = field(owner.declaration, "body") if owner and not whole.layers else None
    if owner is None or body is None or b"initializer_list" in (body.text or b""):
        return None
    members = (item.named_children[-1] if item.type == "template_declaration" else item for item in body.named_children)
    constructors = (item for item in members if str(syntax.function_name(item)) == owner.name)
    fitting = [item for item in constructors if len(syntax.parameters(item)) >= listed.named_child_count]
    return types_in(owner.file).parameters(fitting[0])[place] if len(fitting) == 1 else None


def _type_of(value: Node | None, file: CppFile, depth: int = _DEEPEST) -> CppType | None:
    """Also of the sizes of PyTorch's tensors and of containers, whose headers are out of sight."""
    if value is None or not depth:
        return None
    value = syntax.unparenthesized(value)
    if known := file.type_of(value):
        return known
    if value.type == "binary_expression" and syntax.operator(value) in _ARITHMETIC:
        left, right = (_type_of(field(value, side), file, depth - 1) for side in ("left", "right"))
        return common_type(left, right) if left and right else None
    if value.type == "identifier":
        return _type_of(_deduced_from(value, file), file, depth - 1)
    return _type_of_size(field(value, "function"), file)


def _deduced_from(name: Node, file: CppFile) -> Node | None:
    """The value of a variable that is declared as `auto`."""
    for symbol in file.resolve(name).symbols:
        written = field(symbol.declaration, "type")
        if symbol.file is file and written and syntax.spelling(written) == "auto":
            return symbol.initial_value
    return None


def _type_of_size(method: Node | None, file: CppFile) -> CppType | None:
    owner, name = file.type_of(field(method, "argument")), field(method, "field")
    if owner is None or name is None or owner.definition:
        return None
    if owner.name.rpartition("::")[2] == "Tensor" and syntax.spelling(name) in _TENSOR_NUMBERS:
        return CppType("long")
    is_size = owner.name in _CONTAINERS and syntax.spelling(name) == "size"
    return CppType("unsigned long") if is_size else None
