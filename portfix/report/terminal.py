"""Text that is safe and pleasant on a terminal."""

import os
import re
from pathlib import Path
from typing import TextIO

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CODES = {"bold": "1", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "cyan": "1;36"}


def printable(text: str) -> str:
    """The user's text, without the characters that could move the cursor or forge a line."""
    return _CONTROL.sub("\ufffd", text).replace("##[", "##\ufffd")  # A CI runner obeys `##[` anywhere in a line.


def shown_path(path: Path) -> str:
    """Relative to the current folder, if it is inside it, and with forward slashes."""
    name = str(path).removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")
    return f"./{name}" if name.lstrip().startswith("::") else name  # Such a line is a command to a CI runner.


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


class Painter:
    def __init__(self, stream: TextIO) -> None:
        is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._is_on = not os.environ.get("NO_COLOR") and (is_terminal or bool(os.environ.get("FORCE_COLOR")))

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._is_on else text
