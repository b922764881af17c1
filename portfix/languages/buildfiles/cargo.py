"""One Cargo manifest. Values and errors come from tomllib, and places from tree-sitter-toml."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import tree_sitter_toml
from tree_sitter import Language, Node

from portfix.core.errors import PortfixError
from portfix.core.model import Span, Spanned, contains
from portfix.languages.buildfiles.file import BuildFile, descendants
from portfix.languages.parsers import parse

Keys = tuple[str, ...]


@dataclass(frozen=True)
class TomlString:
    start_byte: int
    end_byte: int
    value: str


class CargoFile(BuildFile):
    @cached_property
    def data(self) -> dict[str, Any]:
        """Raises `PortfixError` if the file is no valid TOML."""
        text = self.source.text.decode()
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            line, column = self.source.position(len(self.source.text.rstrip()))
            cause = str(error).replace("end of document", f"line {line}, column {column}")
            raise PortfixError(f"invalid TOML: {cause[0].lower()}{cause[1:]}", self.path) from None

    def get(self, *keys: str) -> Any:
        """None if it is not there."""
        value: Any = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def table(self, *keys: str) -> dict[str, Any]:
        """Empty if it is not there, or is no table."""
        value = self.get(*keys)
        return value if isinstance(value, dict) else {}

    @cached_property
    def root(self) -> Node:
        return parse(Language(tree_sitter_toml.language()), self.source.text).root_node

    @cached_property
    def places(self) -> dict[Keys, Node]:
        """Each `pair` and `table` node by its full key, in order. Arrays of tables are left out."""
        places: dict[Keys, Node] = {}

        def add(parent: Node, prefix: Keys) -> None:
            for node in parent.named_children:
                if node.type in ("pair", "table") and not node.has_error:
                    keys = (*prefix, *self._keys(node.named_children[0]))
                    places[keys] = node
                    add(node if node.type == "table" else node.named_children[1], keys)

        if self.data:
            add(self.root, ())
        return places

    def _keys(self, key: Node) -> Keys:
        if key.type == "dotted_key":
            return tuple(part for child in key.named_children for part in self._keys(child))
        return (self._string(key) if key.type == "quoted_key" else self.text(key),)

    def _string(self, node: Node) -> str:
        return str(tomllib.loads(f"value = {self.text(node)}")["value"])

    def value_node(self, *keys: str) -> Node | None:
        """What follows the `=`."""
        pair = self.places.get(keys)
        return pair.named_children[1] if pair and pair.type == "pair" else None

    def strings(self, *keys: str) -> list[TomlString]:
        """Those in an array."""
        array = self.value_node(*keys)
        items = array.named_children if array and array.type == "array" else ()
        return [TomlString(*item.byte_range, self._string(item)) for item in items if item.type == "string"]

    @cached_property
    def comments(self) -> Sequence[Span]:
        return [Span(*node.byte_range) for node in descendants(self.root) if node.type == "comment"]

    def statement_at(self, line: Span) -> Span:
        """The whole of a pair that begins on a line."""
        pairs = (node for node in self.places.values() if node.type == "pair")
        return next((Span(*node.byte_range) for node in pairs if contains(line, node.children[0])), line)

    def count_errors(self, near: Sequence[Spanned]) -> int:
        try:
            self.get()
        except PortfixError:
            return 1
        return 0
