"""nvcc overlooks many errors in a template until it is used.

To parse all templates late would let later overloads win, and change results. So only a block that has an error is
set aside, and an assertion in its place fails as soon as it is used, or if it is in no template.
"""

from __future__ import annotations

from collections.abc import Iterator

from .diagnostics import Diagnostic
from .overlay import Edit, Overlay, Use, emptied
from .tokens import Cursor

_IS_USED = "portfix: this block is used"
_ASSERTION = f'static_assert(false, "{_IS_USED}");'
_BEFORE_A_BLOCK = (")", "}", "{", ";", "const", "noexcept", "override", "final", "mutable", "else", "do", "try", "&")


def set_aside(error: Diagnostic, overlay: Overlay) -> Iterator[Edit]:
    at = overlay.cursor_at(error.places[0])
    if not at or error.is_in_an_instance:
        return
    colon = _initializers_around(at)
    if colon:
        yield emptied(colon.body_after_initializers(), _ASSERTION, Use.BOTH_SIDES, since=colon)
        return
    blocks = [block for block in at.blocks_around() if _holds_statements(block) and block.partner()]
    if blocks:
        yield emptied(blocks[0], _ASSERTION, Use.BOTH_SIDES)


def _initializers_around(at: Cursor) -> Cursor | None:
    """The `:` of a constructor."""
    colon = at.previous_of(":", ";")
    while colon.text in ("(", "["):
        colon = (colon - 1).previous_of(":", ";")
    if colon.text != ":" or (colon - 1).text not in (")", "noexcept"):
        return None
    is_conditional = any(token.text in ("?", "case") for token in (colon - 1).start_of_statement().up_to(colon))
    body = colon.body_after_initializers()
    return colon if not is_conditional and body.text == "{" and body.start > at.start and body.partner() else None


def _holds_statements(block: Cursor) -> bool:
    head = [token.text for token in block.start_of_statement().up_to(block)]
    return (block - 1).text in _BEFORE_A_BLOCK or "->" in head


def found_used(errors: list[Diagnostic], overlay: Overlay) -> list[Edit]:
    """The edits that have set aside a block which is used after all."""
    places = (overlay.cursor_at(error.places[0]) for error in errors if _IS_USED in error.message)
    starts = {(at.file.path, at.start) for at in places if at}
    return [edit for edit in overlay.edits if _IS_USED in edit.text and (edit.path, edit.start) in starts]
