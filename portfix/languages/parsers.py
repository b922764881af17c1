"""Runs a tree-sitter parser so that the time limit and Ctrl-C can stop it."""

import signal
import threading

from tree_sitter import Language, Parser, Tree

_DEEPEST = 5000
_WIDEST = 200_000
_PIECE = 1024
_ALWAYS_QUICK = 20_000
_STOPS = [signal.SIGINT, *([signal.SIGVTALRM] if hasattr(signal, "SIGVTALRM") else [])]


def parse(language: Language, text: bytes) -> Tree:
    """Raises `RecursionError` for a tree so deep or so wide that a query on it would not end."""
    tree = _interruptibly(language, text)
    level = [tree.root_node]
    for room in range(_DEEPEST, 0, -1):
        large = [node for node in level if node.descendant_count > room]
        level = [child for node in large for child in node.named_children]
        if not level:
            return tree
        if len(level) > _WIDEST:
            break
    raise RecursionError


def _interruptibly(language: Language, text: bytes) -> Tree:
    """Python handles signals only while Python code runs, so a long text is handed over piece by piece."""
    if len(text) <= _ALWAYS_QUICK or threading.current_thread() is not threading.main_thread():
        return Parser(language).parse(text)
    # The parser cannot pass an exception on, so a signal only ends the text, and is raised again afterwards.
    caught: list[int] = []
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in _STOPS}
    try:
        return Parser(language).parse(lambda offset, _: b"" if caught else text[offset : offset + _PIECE])
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        while caught:
            signal.raise_signal(caught.pop())
