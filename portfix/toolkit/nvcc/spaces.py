"""Mends for where functions run. To clang that is part of a signature, and to nvcc it is not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from .diagnostics import Diagnostic
from .overlay import Edit, Overlay, Use, before, emptied
from .stubs import TOLERATED, UNCALLED
from .tokens import Cursor

WRONG_SIDE = r"reference to __(host|device)__ function .* in __host__ (__device__ )?function"

_DEVICE = " __attribute__((device)) "
_BOTH = " __attribute__((host, device)) "
_KERNEL = " __attribute__((global)) "
_TRIAL = " __attribute__((device, host)) "
"""With it, clang names the declaration that a definition belongs to. It is written otherwise, to be known again."""
# CUDA may have a function of these files on a side where AMD has not. Such a call works on NVIDIA, so it gets no stub.
_MAY_BE_ON_BOTH_SIDES = re.compile(
    r"/include/(hip\w*|roc\w+|thrust/system/hip)/|/lib/clang/|/portfix(_compat)?/.*\.h$|/(cmath|math\w*\.h|std_abs\.h)$"
)
_BUILTIN_OF_THE_HOST = re.compile(
    r"exit|v?(f|s|sn)printf|[fs]?scanf|f(open|read|write)|str\w+|mem(cmp|move)|(c|re)alloc"
)
_CLASH = re.compile(r"(.*) function '.*' cannot overload (.*) function")


def _attribute_place(declaration: Diagnostic, overlay: Overlay) -> Cursor | None:
    """After the type of the result, less its stars. No macro or template head can be in the way there."""
    name = overlay.cursor_at(declaration.places[-1])
    if not name:
        return None
    at = name.start_of_name()
    while (at - 1).text in ("*", "&", "const", "__restrict__"):
        at -= 1
    return at


def redeclared(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """nvcc gives a function each space that it was ever declared with."""
    clash = _CLASH.match(error.message)
    later = _attribute_place(error, overlay)
    if not clash or not later or "__global__" in error.message:
        return
    declarations = [error, *error.notes_with("previous declaration")]
    places = [at for at in (_attribute_place(item, overlay) for item in declarations) if at]
    marks = [mark for mark in (TOLERATED, UNCALLED) for at in places if mark in overlay.inserted_before(at)]
    if marks:
        for declaration in declarations:
            yield from _brought_over(declaration, marks[0], overlay)
    elif overlay.inserted_before(later) == _TRIAL and clash[2] == "__device__":
        yield before(later, _DEVICE)
    else:
        yield from (before(at, _BOTH) for at in places)


def defined_for_another_side(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    at = _attribute_place(error, overlay)
    if at and not overlay.inserted_before(at):
        yield before(at, _TRIAL)


def instance_without_its_space(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """An explicit instantiation or specialization. clang does not say which space it wants, so each is tried."""
    at = _attribute_place(error, overlay)
    if not at or not error.notes_with("target attributes do not match"):
        return
    following = {"": _DEVICE, _DEVICE: _BOTH, _BOTH: _KERNEL}.get(overlay.inserted_before(at))
    if following:
        yield before(at, following)


def call_from_both_sides(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """A `__host__ __device__` function calls one that this side lacks. nvcc only warns."""
    declarations = error.notes_with("declared here")
    for note in declarations:
        if not _MAY_BE_ON_BOTH_SIDES.search(os.path.realpath(note.places[-1].path)):
            yield from _brought_over(note, TOLERATED, overlay)
    if not declarations:
        yield from _stopping_at_a_builtin(error, overlay)


def _stopping_at_a_builtin(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """clang shows no declaration of a function that it knows by itself, such as `exit`."""
    for name in map(overlay.cursor_at, error.places):
        if name and _BUILTIN_OF_THE_HOST.fullmatch(name.text) and f"'{name.text}'" in error.message:
            yield before(name.start_of_name(), "(__builtin_trap(), (decltype(&", Use.ONE_SIDE)
            yield before(name + 1, "))0)", Use.ONE_SIDE)
            return


def warnings_for(errors: list[Diagnostic]) -> Iterator[bytes]:
    for error in errors:
        if re.match(WRONG_SIDE, error.message):
            path, line, _ = error.places[0]
            yield os.fsencode(f"{path}:{line}: warning: {error.message}; the program stops if it gets there\n")


def mention_of_the_other_side(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """nvcc accepts it where it makes no call: in `decltype`, or in an inline function that nothing uses."""
    for note in error.notes_with("not viable: call to __", "declared here"):
        yield from _brought_over(note, UNCALLED, overlay)


def kernel_for_the_gpu_alone(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    """For the host's pass, which needs no kernel's body. It may call what exists only under `__CUDA_ARCH__`."""
    for step in (error, *error.notes_with("in instantiation of ")):
        at = overlay.cursor_at(step.places[0])
        for block in at.blocks_around() if at else ():
            head = [token.text for token in block.start_of_statement().up_to(block)]
            if "__global__" in head and block.partner():
                yield emptied(block, "", Use.ONE_SIDE)


def _brought_over(declaration: Diagnostic, mark: str, overlay: Overlay) -> Iterator[Edit]:
    name, at = overlay.cursor_at(declaration.places[-1]), _attribute_place(declaration, overlay)
    # A macro may declare functions of this side too. A member that the compiler writes has no text.
    if not name or not at or declaration.is_in_a_macro or (name - 1).text in ("struct", "class"):
        return
    end = name.after_declarator()
    if end.text == "=" and (end + 1).text == "default":  # nvcc ignores the spaces of these.
        yield before(at, _BOTH)
        return
    if mark == TOLERATED and end.text == "{" and (end + 1).text == "}":  # Such as a destructor with nothing to do.
        yield before(at, _BOTH, Use.ONE_SIDE)
        return
    yield before(at, f' __attribute__((host, device, section("{mark}"))) ', Use.ONE_SIDE)
    is_deduced = any(token.text == "auto" for token in at.start_of_statement().up_to(at))
    if end.text == "{" and end.partner() and not is_deduced:
        yield emptied(end, "__builtin_trap();", Use.ONE_SIDE)
