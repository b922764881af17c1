"""Mends for the C++ that nvcc accepts and clang does not. Each is led to its place by one of clang's errors."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .diagnostics import Diagnostic, is_of_hip, is_of_the_standard_library
from .overlay import Edit, Overlay, Use, after, before, directive_before, replacing
from .tokens import Cursor, on_one_line

_QUOTED_NAME = re.compile(r"'[^']*?(\w+)(?:<[^']*>)?'")
_OF_A_SHARED_VARIABLE = ("__shared__", "__device__", "static")
# A static reference is not captured by a lambda, just like the variable that it stands for.
_UNCONSTRUCTED = (
    " union portfix_raw_NAME { portfix_type_NAME value;"
    " __attribute__((device)) portfix_raw_NAME() {} __attribute__((device)) ~portfix_raw_NAME() {} };"
    " __attribute__((shared)) portfix_raw_NAME portfix_shared_NAME;"
    " static constexpr auto& NAME = portfix_shared_NAME.value;"
)


def _spelled(error: Diagnostic, overlay: Overlay) -> Cursor | None:
    """Where the first name that the error quotes is written, which may be in a macro or in a macro's argument."""
    names = set(_QUOTED_NAME.findall(error.message)) - {"template"}
    return next((at for at in _cursors(error, overlay) if at.text in names), None)


def _cursors(error: Diagnostic, overlay: Overlay) -> list[Cursor]:
    return [at for at in map(overlay.cursor_at, error.places) if at]


def missing_template(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """clang points at the member, or at the start of its scope. In a macro, the member may be a parameter."""
    member = error.message.split("'")[3]
    for at in reversed(_cursors(error, overlay)):
        name = at if (at - 1).text in (".", "->") or error.message.startswith("use") else _member_after(at, member)
        if name.is_word and (name - 1).text in (".", "->", "::"):
            yield before(name, "template ", Use.EVERYWHERE)
            return


def template_read_as_comparison(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """In `2 * tile.next<3>(1)` clang sees only an overloaded function that is not called."""
    for at in reversed(_cursors(error, overlay)):
        name = at.next_of("<", ";", ",") - 1
        if (name + 1).text == "<" and (name - 1).text in (".", "->", "::"):
            yield before(name, "template ", Use.EVERYWHERE)
            return


def _member_after(scope: Cursor, member: str) -> Cursor:
    at = scope.next_of("::", ";") + 1
    while (at - 1).text == "::" and (at.text != member or (at + 1).text != "<"):
        at = at.next_of("::", ";") + 1
    return at


def missing_typename(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    at = overlay.cursor_at(error.places[-1])
    if at:
        yield before(at, "typename ", Use.EVERYWHERE)


def missing_this(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    name = _spelled(error, overlay)
    if name:
        yield before(name, "this->", Use.BOTH_SIDES if error.is_in_a_macro else Use.EVERYWHERE)


def braces_in_a_launch(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    at = overlay.cursor_at(error.places[-1])
    if not at or at.text != "{":
        return
    grid = _grid_of_launch(at)
    if grid:
        block = grid.next_of(",") + 1
        yield from (before(size, "dim3", Use.EVERYWHERE) for size in (grid, block) if size.text == "{")


def _grid_of_launch(size: Cursor) -> Cursor | None:
    at = (size - 1).previous_of("<", ";")
    while at.text == "<":
        if (at - 2).text == (at - 1).text == "<":
            return at + 1
        at = (at - 1).previous_of("<", ";")
    return None


def template_defined_from_outside(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """nvcc takes `lib::name` for a new overload in that namespace."""
    name = overlay.cursor_at(error.places[0])
    if not name or error.is_in_a_macro:
        return
    first, qualified, body = name.start_of_statement(), name.start_of_name(), name.after_declarator()
    scope = list(qualified.up_to(name))
    namespaces = [part.text for part in scope if part.is_word]
    if first.text != "template" or qualified.text == "::" or body.text != "{" or not body.partner():
        return
    yield before(first, "".join(f"namespace {word} {{ " for word in namespaces))
    yield from (replacing(part, "") for part in scope)
    yield replacing(body.partner(), "}" * (1 + len(namespaces)))


def default_names_its_parameter(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """To nvcc the name in `int words = words` means what it meant before. So the parameter gets it only in the body."""
    use = overlay.cursor_at(error.places[0])
    if not use or error.is_in_a_macro:
        return
    parameter = use.previous_of("=") - 1
    body = (parameter.previous_of() - 1).after_declarator()
    head = parameter.next_of(",").up_to(body)
    if parameter.text != use.text or any(token.text == use.text for token in head):
        return
    yield replacing(parameter, f"portfix_{use.text}")
    if body.text == "{":
        yield replacing(body, f"{{ auto& {use.text} = portfix_{use.text};")


def default_outside_the_class(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """nvcc drops it from host code. Device code can use it, and without it might call another overload."""
    parameter = overlay.cursor_at(error.places[0])
    if not parameter or error.is_in_a_macro:
        return
    opening = parameter.previous_of()
    head = (opening - 1).start_of_statement().up_to(opening)
    if opening.text != "(" or any("device" in at.text.lower() for at in head):
        return
    default = parameter.next_of("=")
    while default.text == "=":
        end = default.next_of(",")
        yield from (replacing(at, "") for at in default.up_to(end))
        default = end.next_of("=")


def extern_shared_of_known_size(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """Only an array without a size is dynamic. nvcc takes any other for a definition."""
    for name in _cursors(error, overlay):
        yield from (replacing(at, "") for at in name.start_of_statement().up_to(name) if at.text == "extern")


def shared_with_a_constructor(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """nvcc runs none for shared memory. So the declaration only names the types, and a union holds each object."""
    name = overlay.cursor_at(error.places[0])
    if not name or error.is_in_a_macro:
        return
    end = name.next_of(";", "=", "(", "{")
    specifiers = [at for at in name.start_of_statement().up_to(name) if at.text in _OF_A_SHARED_VARIABLE]
    if end.text != ";" or "__shared__" not in (at.text for at in specifiers):
        return
    yield from (replacing(at, "typedef" if at.text == "__shared__" else "") for at in specifiers)
    names = _declared_names(end)
    yield from (replacing(at, f"portfix_type_{at.text}") for at in names)
    yield replacing(end, ";" + "".join(_UNCONSTRUCTED.replace("NAME", at.text) for at in reversed(names)))


def _declared_names(end: Cursor) -> list[Cursor]:
    """From the `;` of `T a[2], b;` backwards."""
    names, at = [], end
    while at is end or at.text == ",":
        at -= 1
        while at.text == "]":
            at = at.partner() - 1
        names.append(at)
        at -= 1
    return names


def operator_declared_later(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """Where a template finds no operator, nvcc takes one that follows it. That one is declared ahead as well."""
    use = overlay.cursor_at(error.places[0])
    for note in error.notes_with("should be declared prior to the call site"):
        later = overlay.cursor_at(note.places[0])
        if not use or not later or note.is_in_a_macro:
            return
        heads = [block.start_of_statement() for block in use.blocks_around()]
        templates = [head for head in heads if head.text == "template"]
        first = later.start_of_statement()
        declaration = on_one_line(first.up_to(later.after_declarator())) + "; "
        if templates and declaration not in overlay.inserted_before(templates[-1]):
            yield before(templates[-1], overlay.inserted_before(templates[-1]) + declaration)


def jump_past_a_variable(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """A `case` may pass `int x = 1;` in device code. It may pass `int x; x = 1;` anywhere."""
    for note in error.notes_with("jump bypasses variable initialization"):
        name = overlay.cursor_at(note.places[-1])
        if not name or (name + 1).text != "=" or name.next_of(",", ";").text != ";":
            continue
        yield after(name, f"; {name.text}")
        specifiers = list(name.start_of_statement().up_to(name))
        if not any(at.text in ("*", "<") for at in specifiers):
            yield from (replacing(at, "") for at in specifiers if at.text == "const")


def pointer_cast_to_int(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    cast = _in_plain_code(error, overlay)
    if cast and cast.text == "(" and cast.partner():
        yield after(cast.partner(), "(__UINTPTR_TYPE__)")
    elif cast and cast.text == "reinterpret_cast":
        yield from (replacing(cast, "("), replacing(cast + 1, ""), replacing(cast.next_of(">"), ")(__UINTPTR_TYPE__)"))


def pointer_compared_with_zero(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    operator = _in_plain_code(error, overlay)
    if operator:
        zero = operator + 2 if (operator + 1).text == "=" else operator + 1
        if zero.text in ("0", "NULL", r"'\0'"):
            yield replacing(zero, "(void*)0")


def _in_plain_code(error: Diagnostic, overlay: Overlay) -> Cursor | None:
    """Elsewhere the same text may stand for operands of other types too."""
    if error.is_in_a_macro or error.is_in_an_instance:
        return None
    return overlay.cursor_at(error.places[0])


def unusable_unroll(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """nvcc ignores it with a warning."""
    at = overlay.cursor_at(error.places[0])
    if at and [token.text for token in at.run[:3]] == ["#", "pragma", "unroll"]:
        yield from (Edit(at.file.path, token.start, token.end, "") for token in at.run)


def collision(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """The project defines a name that CUDA leaves free. HIP has it, or the C library's headers that HIP includes."""
    own = overlay.cursor_at(error.places[0])
    if not own or is_of_hip(own.file.path):
        return
    for note in error.notes_with("previous ", "declared here"):
        other = overlay.cursor_at(note.places[-1])
        if not other:
            continue
        is_of_the_c_library = "/usr/include/" in other.file.path and error.message.startswith("typedef")
        # HIP's functions for lanes have no overloads, and count to 64 for ROCm's headers that are still to come.
        may_be_overloaded = (other + 1).text == "(" and "different kind" not in error.message and "lane" not in own.text
        if is_of_hip(other.file.path) and may_be_overloaded:
            # HIP's own calls of it still work, and an ordinary function wins over a template.
            yield before(other.start_of_statement(), "template <class = void> ")
        elif (is_of_hip(other.file.path) or is_of_the_c_library) and own.text == other.text:
            yield directive_before(own, f"#define {own.text} PORTFIX_OWN({own.text})")


def namesake_in_the_standard_library(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """After `using namespace std`, as with `real`. HIP includes <complex> and others, which nvcc has not seen."""
    use = _spelled(error, overlay)
    candidates = [note.places[-1] for note in error.notes_with("candidate found by name lookup")]
    own = [place for place in candidates if not is_of_the_standard_library(place.path)]
    declaration = overlay.cursor_at(own[0]) if len(own) == 1 else None
    if use and declaration and (use - 1).text != "::":
        scope = "".join(f"{name}::" for name in _namespaces_around(declaration))
        yield before(use, f" ::{scope}")


def _namespaces_around(at: Cursor) -> list[str]:
    """The outermost first."""
    names: list[str] = []
    for block in at.blocks_around():
        words = [token.text for token in (block - 1).start_of_statement().up_to(block) if token.is_word]
        if "namespace" in words:
            names[:0] = words[words.index("namespace") + 1 :]
    return names


def cub_without_its_header(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """NVIDIA's Thrust includes much of CUB, and rocThrust none of it."""
    use = _spelled(error, overlay)
    if use and (use + 1).text == "::":
        outermost = [use, *use.blocks_around()][-1]
        yield directive_before((outermost - 1).start_of_statement(), "#include <cub/cub.cuh>")
