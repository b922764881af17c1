"""Small edits to TOML that keep its layout, whether a table is inline, dotted or under a header."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from portfix.core.model import Edit, contains
from portfix.languages.buildfiles.cargo import CargoFile, Keys

Value = bool | Sequence[str]
"""Strings are written as they are: they must need no escape."""


def update(file: CargoFile, table: Keys, values: Mapping[str, Value | None]) -> list[Edit]:
    """Sets keys of a table, which is made if need be; None removes a key. Each edit names the file.

    An array keeps the order and the comments; one that has comments is emptied rather than removed.
    """
    edits, new = [], []
    for key, value in values.items():
        node = file.value_node(*table, key)
        if node:
            edits += _changed(file, (*table, key), node, value)
        elif value is not None:
            new.append(f"{key} = {_spelled(value)}")
    if new:
        edits += _with_pairs(file, table, new, {key for key, value in values.items() if value is None})
    return [edit.in_file(file.path) for edit in edits]


def _changed(file: CargoFile, keys: Keys, old: Node, value: Value | None) -> list[Edit]:
    if value is None and not any(contains(old, comment) for comment in file.comments):
        return _without(file, [file.places[keys]])
    if old.type == "array" and not isinstance(value, bool):
        return _array_edits(file, keys, old, value or ())
    if value is None or file.text(old) == _spelled(value):
        return []
    return [Edit.replace(old, _spelled(value))]


def _spelled(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "[" + ", ".join(f'"{item}"' for item in value) + "]"


def _array_edits(file: CargoFile, keys: Keys, array: Node, wanted: Sequence[str]) -> list[Edit]:
    members, present = _members(array), file.get(*keys)
    gone = [node for node, value in zip(members, present, strict=True) if value not in wanted]
    quote = file.text(members[0])[0] if members and members[0].type == "string" else '"'
    new = [f"{quote}{value}{quote}" for value in wanted if value not in present]
    if not new:
        return _without(file, gone)
    if not members:
        return [Edit.after(array.children[0], ", ".join(new))]
    if gone:
        replaced, *removed = gone
        return [Edit.replace(replaced, f",{_gap_before(file, replaced)}".join(new)), *_without(file, removed)]
    return _appended(file, members[-1], new)


def _appended(file: CargoFile, last: Node, new: list[str]) -> list[Edit]:
    """New members after the last of an array. A comment that trails it stays on its line."""
    gap = _gap_before(file, last)
    if _begins_line(file, last):
        line_end = file.source.line_at(last.end_byte).end_byte
        rest = file.source.text[last.end_byte : line_end].partition(b"#")[0].strip()
        if rest == b",":
            return [Edit(line_end, line_end, "".join(f"{gap}{item}," for item in new))]
        if not rest and last.end_byte < line_end:
            return [Edit.after(last, ","), Edit(line_end, line_end, gap + f",{gap}".join(new))]
    return [Edit.after(last, "".join(f",{gap}{item}" for item in new))]


def _gap_before(file: CargoFile, member: Node) -> str:
    return f"\n{file.source.indent_at(member.start_byte)}" if _begins_line(file, member) else " "


def _members(parent: Node) -> list[Node]:
    return [node for node in parent.named_children if node.type != "comment"]


def _begins_line(file: CargoFile, node: Node) -> bool:
    return not file.source.text[file.source.line_at(node.start_byte).start_byte : node.start_byte].strip()


def _without(file: CargoFile, gone: list[Node]) -> list[Edit]:
    """Removes members of one array or table, each with a comma, and with its line if nothing else is on it."""
    doomed: set[int] = set()
    for node in gone:
        doomed.update(_with_comma_before(file, node, gone) or _with_comma_after(file, node))
    # The bytes of neighbours overlap, so they are merged into runs.
    firsts = sorted(at for at in doomed if at - 1 not in doomed)
    lasts = sorted(at for at in doomed if at + 1 not in doomed)
    return [Edit(first, last + 1, "") for first, last in zip(firsts, lasts, strict=True)]


def _end_of_member(node: Node) -> int:
    """A pair's own span takes in the comment that trails it."""
    return node.named_children[1].end_byte if node.type == "pair" else node.end_byte


def _with_comma_before(file: CargoFile, node: Node, gone: list[Node]) -> range | None:
    """The bytes from the last member that stays to the end of one after it; None if that takes a line or a comment."""
    assert node.parent
    staying = [item for item in _members(node.parent) if item not in gone]
    if not staying or staying[-1].start_byte > node.start_byte or _begins_line(file, node):
        return None
    start, end = staying[-1].end_byte, _end_of_member(node)
    return None if b"#" in file.source.text[start:end] else range(start, end)


def _with_comma_after(file: CargoFile, node: Node) -> Iterator[int]:
    """The bytes of a member, its comma and the space after it, and those of its line if that is then empty."""
    assert node.parent
    source, start, end = file.source, node.start_byte, _end_of_member(node)
    comma = next((item for item in node.parent.children if item.type == "," and item.start_byte >= end), None)
    if comma and source.text[end : comma.start_byte].strip():
        yield comma.start_byte
    elif comma:
        end = comma.end_byte
    rest = source.text[end : source.line_at(end).end_byte]
    end += len(rest) - len(rest.lstrip())
    if _begins_line(file, node) and not rest.strip():
        start = source.line_at(start).start_byte
        if start:  # The line end before it goes, so that new lines can be put after this one.
            start = source.line_at(start - 1).end_byte
        else:
            end = source.next_line_start(end)
    yield from range(start, end)


def _with_pairs(file: CargoFile, table: Keys, pairs: list[str], removed: set[str]) -> list[Edit]:
    source, value = file.source, file.value_node(*table)
    if value and value.type == "string":  # A dependency that is only a version.
        return list(Edit.wrap(value, "{ version = ", f", {', '.join(pairs)} }}"))
    own = [node for keys, node in file.places.items() if keys[:-1] == table and keys[-1] not in removed]
    if staying := [node for node in own if node.type == "pair"]:
        return [_after_pair(file, staying[-1], pairs)]
    if value:
        return [Edit.replace(value, f"{{ {', '.join(pairs)} }}")]
    lines = "".join(f"\n{pair}" for pair in pairs)
    if header := file.places.get(table):
        end = source.line_at(header.start_byte).end_byte
        return [Edit(end, end, lines)]
    end = source.line_at(len(source.text.rstrip())).end_byte
    return [Edit(end, end, f"\n\n[{'.'.join(table)}]{lines}")]


def _after_pair(file: CargoFile, last: Node, pairs: list[str]) -> Edit:
    """Written as that one is: inline or on lines of their own, and with the same dotted prefix."""
    source, key = file.source, last.named_children[0]
    prefix = source.text[key.start_byte : key.children[-1].start_byte].decode() if key.type == "dotted_key" else ""
    if last.parent and last.parent.type == "inline_table":
        return Edit.after(last, "".join(f", {prefix}{pair}" for pair in pairs))
    end, indent = source.line_at(last.end_byte - 1).end_byte, source.indent_at(last.start_byte)
    return Edit(end, end, "".join(f"\n{indent}{prefix}{pair}" for pair in pairs))
