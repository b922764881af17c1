"""Small edits to TOML that keep its layout, whether a table is inline, dotted or under a header."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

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
        if node is None:
            new += [] if value is None else [f"{key} = {_spelled(value)}"]
        elif value is None and not any(contains(node, comment) for comment in file.comments):
            edits += _without(file, [file.places[*table, key]])
        elif node.type == "array" and not isinstance(value, bool):
            edits += _array_edits(file, (*table, key), node, value or ())
        elif value is not None and file.text(node) != _spelled(value):
            edits.append(Edit.replace(node, _spelled(value)))
    if new:
        edits += _with_pairs(file, table, new, {key for key, value in values.items() if value is None})
    return [edit.in_file(file.path) for edit in edits]


def _spelled(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "[" + ", ".join(f'"{item}"' for item in value) + "]"


def _array_edits(file: CargoFile, keys: Keys, array: Node, wanted: Sequence[str]) -> list[Edit]:
    items = list(zip(_members(array), file.get(*keys), strict=True))
    gone = [node for node, value in items if value not in wanted]
    kept = [node for node, value in items if value in wanted]
    quote = file.text(items[0][0])[0] if items and items[0][0].type == "string" else '"'
    new = [f"{quote}{value}{quote}" for value in wanted if value not in file.get(*keys)]
    if not new:
        return _without(file, gone)
    if not items:
        return [Edit.after(array.children[0], ", ".join(new))]
    last = gone.pop(0) if gone else kept[-1]
    gap = f"\n{file.source.indent_at(last.start_byte)}" if _begins_line(file, last) else " "
    if last not in kept:
        return [Edit.replace(last, f",{gap}".join(new)), *_without(file, gone)]
    line_end = file.source.line_at(last.end_byte).end_byte
    rest = file.source.text[last.end_byte : line_end].partition(b"#")[0].strip()
    if gap != " " and rest == b",":
        return [Edit(line_end, line_end, "".join(f"{gap}{item}," for item in new))]
    if gap != " " and not rest and last.end_byte < line_end:
        return [Edit.after(last, ","), Edit(line_end, line_end, gap + f",{gap}".join(new))]
    return [Edit.after(last, "".join(f",{gap}{item}" for item in new))]


def _members(parent: Node) -> list[Node]:
    return [node for node in parent.named_children if node.type != "comment"]


def _begins_line(file: CargoFile, node: Node) -> bool:
    return not file.source.text[file.source.line_at(node.start_byte).start_byte : node.start_byte].strip()


def _without(file: CargoFile, gone: list[Node]) -> list[Edit]:
    """Removes members of one array or table, each with a comma, and with its line if nothing else is on it."""
    source, doomed = file.source, set[int]()
    for node in gone:
        assert node.parent
        start, end = node.start_byte, (node.named_children[1] if node.type == "pair" else node).end_byte
        siblings = _members(node.parent)
        earlier = [item for item in siblings if item.start_byte < start and item not in gone]
        is_last = all(item in gone for item in siblings if item.start_byte > start)
        comma = next((item for item in node.parent.children if item.type == "," and item.start_byte >= end), None)
        if is_last and earlier and not _begins_line(file, node) and b"#" not in source.text[earlier[-1].end_byte : end]:
            start = earlier[-1].end_byte
        else:
            if comma and source.text[end : comma.start_byte].strip():
                doomed.add(comma.start_byte)
            elif comma:
                end = comma.end_byte
            rest = source.text[end : source.line_at(end).end_byte]
            end += len(rest) - len(rest.lstrip())
            if _begins_line(file, node) and not rest.strip():
                start = source.line_at(start).start_byte
                # The line end before it goes, so that new lines can be put after this one.
                start, end = (source.line_at(start - 1).end_byte, end) if start else (0, source.next_line_start(end))
        doomed.update(range(start, end))
    starts, ends = (sorted(at for at in doomed if at + step not in doomed) for step in (-1, 1))
    return [Edit(start, end + 1, "") for start, end in zip(starts, ends, strict=True)]


def _with_pairs(file: CargoFile, table: Keys, pairs: list[str], removed: set[str]) -> list[Edit]:
    source, value = file.source, file.value_node(*table)
    if value and value.type == "string":  # A dependency that is only a version.
        return list(Edit.wrap(value, "{ version = ", f", {', '.join(pairs)} }}"))
    own = [node for keys, node in file.places.items() if keys[:-1] == table and keys[-1] not in removed]
    if last := next((node for node in reversed(own) if node.type == "pair"), None):
        key = last.named_children[0]
        prefix = source.text[key.start_byte : key.children[-1].start_byte].decode() if key.type == "dotted_key" else ""
        if last.parent and last.parent.type == "inline_table":
            return [Edit.after(last, "".join(f", {prefix}{pair}" for pair in pairs))]
        end, indent = source.line_at(last.end_byte - 1).end_byte, source.indent_at(last.start_byte)
        return [Edit(end, end, "".join(f"\n{indent}{prefix}{pair}" for pair in pairs))]
    if value:
        return [Edit.replace(value, f"{{ {', '.join(pairs)} }}")]
    lines = "".join(f"\n{pair}" for pair in pairs)
    if header := file.places.get(table):
        end = source.line_at(header.start_byte).end_byte
        return [Edit(end, end, lines)]
    end = source.line_at(len(source.text.rstrip())).end_byte
    return [Edit(end, end, f"\n\n[{'.'.join(table)}]{lines}")]
