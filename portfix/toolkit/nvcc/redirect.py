"""Runs a line of a recipe with the toolkit's programs in the place of those that it names by their full paths.

Only the name of a command changes, and never its arguments or other text. It is copied into a toolkit's `libexec/`.
"""

from __future__ import annotations

import os
import re
import signal
import sys
from enum import Enum, auto

_OF_CUDA = re.compile(r"(?:[/$`].*)?/(bin/(?:nvcc|nvidia-smi|bin2c)|extras/demo_suite/deviceQuery)", re.DOTALL)
_HOST_COMPILER = re.compile(r"/usr(/local)?/bin/([\w-]+-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?")
_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "while", "until", "do")
_LAUNCHERS = ("ccache", "sccache", "distcc", "env", "exec", "eval", "time", "nice", "nohup", "timeout", "xargs")
_LOOKUPS = ("which", "command", "type")
_SHELLS = ("sh", "bash")
_ASSIGNMENT = re.compile(r"\w+=")
_SETTING_OF_A_LAUNCHER = re.compile(r"-|\d|\w+=")
_BLANKS = re.compile(r"(?:[ \t]|\\\n)+|#.*")
_REDIRECTION = re.compile(r"\d*(<<<|<<-?|[<>][>&|]?)[ \t]*")
_INERT = re.compile(r"\\.|\$\{[^}]*\}|.", re.DOTALL)
_SINGLE_QUOTED = re.compile(r"'[^']*'?")


class _Place(Enum):
    """Of a word in a command."""

    NAME = auto()
    AFTER_A_LAUNCHER = auto()
    AFTER_A_LOOKUP = auto()
    AFTER_A_SHELL = auto()
    SCRIPT = auto()
    ARGUMENT = auto()


def _place_after(word: str, place: _Place) -> _Place:
    if place is _Place.AFTER_A_SHELL and word.startswith("-"):
        return _Place.SCRIPT if word.endswith("c") else place
    if place is _Place.AFTER_A_LOOKUP and word.startswith("-"):
        return place
    if place is _Place.AFTER_A_LAUNCHER and _SETTING_OF_A_LAUNCHER.match(word):
        return place
    if place not in (_Place.NAME, _Place.AFTER_A_LAUNCHER):
        return _Place.ARGUMENT
    if word in _KEYWORDS or _ASSIGNMENT.match(word):
        return _Place.NAME
    name = os.path.basename(word)
    if name in _LAUNCHERS:
        return _Place.AFTER_A_LAUNCHER
    if name in _LOOKUPS:
        return _Place.AFTER_A_LOOKUP
    return _Place.AFTER_A_SHELL if name in _SHELLS else _Place.ARGUMENT


class _Script:
    """Reads a shell's text once. Each method takes a piece of it, and returns that piece as it is to run."""

    def __init__(self, text: str, toolkit: str) -> None:
        self._rest = text
        self._toolkit = toolkit

    def commands(self, closer: str = "") -> str:
        """Up to the character that ends a substitution."""
        text, place, depth = "", _Place.NAME, 0
        document_ends: list[str] = []
        while self._rest and (depth or self._rest[0] != closer):
            if _BLANKS.match(self._rest):
                text += self._take(_BLANKS)
            elif _REDIRECTION.match(self._rest):
                operator, target = self._take(_REDIRECTION), self._word(closer)
                text += operator + target
                if operator.strip("0123456789- \t") == "<<":
                    document_ends.append(target.strip("'\"\\"))
            elif self._rest[0] in ";&|()\n":
                separator = self._take(_INERT)
                depth = max(0, depth + separator.count("(") - separator.count(")"))
                text, place = text + separator, _Place.NAME
                while separator == "\n" and document_ends:
                    text += self._document(document_ends.pop(0))
            else:
                word = self._word(closer) or self._take(_INERT)
                text += self._redirected(word, place)
                place = _place_after(word, place)
        return text

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._rest)
        taken = found[0] if found else ""
        self._rest = self._rest[len(taken) :]
        return taken

    def _document(self, end: str) -> str:
        return self._take(re.compile(rf"(?ms).*?(^\t*{re.escape(end)}$|\Z)"))

    def _word(self, closer: str) -> str:
        word, is_quoted = "", False
        while self._rest and (is_quoted or self._rest[0] not in f" \t\n;&|()<>{closer}"):
            if self._rest.startswith("$("):
                word += self._take(_INERT) + self._take(_INERT) + self.commands(")") + self._take(_INERT)
            elif self._rest[0] == "`":
                word += self._take(_INERT) + self.commands("`") + self._take(_INERT)
            elif self._rest[0] == "'" and not is_quoted:
                word += self._take(_SINGLE_QUOTED)
            else:
                is_quoted ^= self._rest[0] == '"'
                word += self._take(_INERT)
        return word

    def _redirected(self, word: str, place: _Place) -> str:
        if place is _Place.SCRIPT and len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
            return word[0] + redirected(word[1:-1], self._toolkit) + word[-1]
        if place not in (_Place.NAME, _Place.AFTER_A_LAUNCHER, _Place.AFTER_A_LOOKUP):
            return word
        path = re.sub("['\"]", "", word)
        of_cuda = _OF_CUDA.fullmatch(path)
        if of_cuda and not _is_chosen_by_cmake(path):
            return f"{self._toolkit}/{of_cuda[1]}"
        if _HOST_COMPILER.fullmatch(path) and place is not _Place.AFTER_A_LOOKUP:
            return self._host_compiler(path)
        return word

    def _host_compiler(self, path: str) -> str:
        """One word where that means the same compiler, since ccache keeps nothing for two."""
        wrapper = f"{self._toolkit}/host/{os.path.basename(path)}"
        if os.path.exists(wrapper):
            with open(wrapper, errors="replace") as script:
                if f" host {path} " in script.read():
                    return wrapper
        return f"{self._toolkit}/libexec/host {path}"


def _is_chosen_by_cmake(path: str) -> bool:
    """Its build folders have a toolkit each, which may be for other GPUs."""
    return os.path.isdir("CMakeFiles") and os.path.exists(f"{os.path.dirname(path)}/../libexec/keep-device-code")


def redirected(script: str, toolkit: str) -> str:
    return _Script(script, toolkit).commands()


if __name__ == "__main__":
    *shell, line = sys.argv[1:]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the shell would inherit that.
    os.execvp(shell[0], [*shell, redirected(line, os.path.dirname(os.path.dirname(__file__)))])
