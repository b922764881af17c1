"""Completes the initializer lists of vectors, and of what holds them."""

from portfix.api import CppFile, CppType, Edit, Fix, Node, Span, syntax

from .values import COMPONENTS, is_direct, is_scalar, is_zero, size_of


def may_be_several(value: Node, file: CppFile) -> bool:
    if value.type == "parameter_pack_expansion":
        return True
    name = syntax.callee_name(value) or syntax.qualified_name(value)
    around = file.macro_around(value)
    if name and around and str(name) in (around.parameters or ()):
        return str(name) == "__VA_ARGS__"
    macros = file.macros_at(str(name), value) if name else ()
    return any(body is None or body.type == "comma_expression" for _, body in map(file.body_of, macros))


def first_vector(found: CppType | None, file: CppFile, depth: int = 0) -> CppType | None:
    """The vector that an array or a struct begins with."""
    if size_of(found):
        return found
    if found is None or depth > 8:
        return None
    if found.layers:
        return first_vector(found.pointee, file, depth + 1) if found.layers[-1] == "[]" else None
    if not file.initialization.is_aggregate(found):
        return None
    members = file.initialization.fields(found)
    return first_vector(file.types.declared(members[0]), file, depth + 1) if members else None


def _zeros(after: Node, count: int, file: CppFile) -> str:
    """They are spelled like the value before them, if that is a zero too."""
    zero = "0"
    if after.type == "number_literal" and is_zero(after, file):
        zero = file.text(after)
    return f", {zero}" * count


def completed(listed: Node, vector: CppType, file: CppFile) -> list[Edit]:
    values = listed.named_children
    missing = size_of(vector) - len(values)
    if len(values) == 1 and (is_direct(listed) or not is_scalar(values[0], file)):
        return []
    if size_of(vector) == 1:
        return [Edit.before(listed, vector.name)]
    return [Edit.after(values[-1], _zeros(values[-1], missing, file))] if missing > 0 else []


def in_order(listed: Node, vector: CppType, file: CppFile) -> list[Edit]:
    """`{.y = 1}` becomes `{0, 1, 0, 0}`."""
    edits, given = [], 0
    for pair in listed.named_children:
        value = syntax.field(pair, "value")
        if value is None:
            return []
        component = syntax.spelling(pair.children[0])[-1]
        at = COMPONENTS.find(component, given, size_of(vector))
        if at < 0:
            return []
        edits.append(Edit(pair.start_byte, value.start_byte, "0, " * (at - given)))
        given = at + 1
    return [*edits, Edit.after(listed.named_children[-1], ", 0" * (size_of(vector) - given))]


def braced(listed: Node, whole: CppType, vector: CppType, file: CppFile) -> Fix | None:
    values = listed.named_children
    is_split = file.has_comments(listed) and any(not file.in_same_branch(listed, value) for value in values)
    if is_split or file.is_abridged(listed):
        return None
    is_array = bool(whole.layers) and whole.name == vector.name
    if _can_be_emptied(listed, file) and (is_array or not _has_defaults(whole, file)):
        return Fix.safe(Edit.delete(Span(listed.start_byte + 1, listed.end_byte - 1)), title="Write `{}`")
    if is_array and all(is_scalar(value, file) for value in values):
        return Fix.safe(*_grouped(values, whole, vector, file), title="Put braces round each vector")
    return None


def _can_be_emptied(listed: Node, file: CppFile) -> bool:
    """Whether it holds only zeros, and does not give an array its length."""
    declarators = syntax.declarator_chain(listed.parent)
    if any(item.type == "array_declarator" and not syntax.field(item, "size") for item in declarators):
        return False
    return all(is_zero(value, file) for value in listed.named_children) and not file.has_comments(listed)


def _has_defaults(whole: CppType, file: CppFile) -> bool:
    members = file.initialization.fields(CppType("", definition=whole.definition))
    return any(member.value for member in members)


def _grouped(values: list[Node], whole: CppType, vector: CppType, file: CppFile) -> list[Edit]:
    size = size_of(vector)
    # Bare braces would stand for a whole row, or call an explicit constructor.
    opening = "{" if len(whole.layers) == 1 and size > 1 else f"{vector}{{"
    edits: list[Edit] = []
    for start in range(0, len(values), size):
        group = values[start : start + size]
        closing = _zeros(group[-1], size - len(group), file) + "}"
        edits += Edit.wrap(Span(group[0].start_byte, group[-1].end_byte), opening, closing)
    return edits
