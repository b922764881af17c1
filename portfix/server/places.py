"""Files and places in them, as the protocol names them."""

from __future__ import annotations

import os
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from portfix.core.model import Spanned
from portfix.core.source import Source

_MARK = "\ufeff"


def path_of(uri: str) -> Path | None:
    """The real one. None for what is no file."""
    name = to_fs_path(uri)
    return Path(os.path.realpath(name)) if name else None


def source_of(path: Path, text: str) -> Source:
    """Most editors keep a byte-order mark to themselves. Half of a surrogate pair becomes `?`, which is as long."""
    mark = _MARK if text.startswith(_MARK) else ""
    return Source(path, text.removeprefix(mark).encode(errors="replace"), bom=mark.encode())


def range_of(where: Spanned, source: Source, codec: PositionCodec) -> types.Range:
    return types.Range(_position(where.start_byte, source, codec), _position(where.end_byte, source, codec))


def _position(offset: int, source: Source, codec: PositionCodec) -> types.Position:
    """pygls would also end a line at a form feed."""
    number = source.line_number(offset)
    before = source.text[source.line(number).start_byte : offset]
    if number == 1:
        before = source.bom + before
    return types.Position(number - 1, codec.client_num_units(before.decode(errors="replace")))
