"""Reads the vendor branches of a Makefile, and follows its variables to them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from portfix.core.model import Truth
from portfix.core.source import Source
from portfix.languages.buildfiles.make import MakeAssignment, MakeConditional, MakeFile, MakeLine
from portfix.languages.vendor_names import vendor_of_switch
from portfix.platforms.target import Vendor
from portfix.project.build_files.mentions import ANYTHING, Mentions, definitions_in

_VARIABLE = re.compile(r"\$[({]\w+[)}]")
_REFERENCE = re.compile(r"\$[({](?:call\s+)?([\w.-]+)")
_COMPUTED_REFERENCE = re.compile(r"\$[({](\w*)\$")
"""It gives the start of a name such as `$(SOURCES_$(GPU))`."""
_OF_IMPLICIT_RULES = ("CFLAGS", "CXXFLAGS", "CPPFLAGS")
_FILE = re.compile(r"([\w./*+-]+)\.(cu|hip|cpp|cc|cxx|c|o)\b")
_ON = frozenset({"1", "on", "yes", "y", "true"})
_OFF = frozenset({"", "0", "off", "no", "n", "false"})


def read(file: MakeFile, mentions: Mentions, others: Iterable[Source]) -> bool:
    """False, with nothing noted, for one that has no branch for AMD. The other Makefiles may share its variables."""
    branches = _Branches(file)
    if not any(branches.is_for_amd(line) for line in file.lines):
        return False
    variables = _Variables(file, branches, others)
    for line in file.lines:
        known = variables.is_given_to_amd(line)
        text = _VARIABLE.sub(ANYTHING, file.text(line))
        for definition in definitions_in(text):
            mentions.add_macro(definition, known)
        for stem, suffix in _FILE.findall(text):
            if suffix == "o" and known.possible:
                mentions.add_source(f"{os.path.basename(stem)}.cu", Truth.MAYBE, file.path)
            elif suffix != "o":
                is_sure = "filter" not in text and ANYTHING not in stem
                mentions.add_beside(f"{stem}.{suffix}", known if is_sure else known & Truth.MAYBE, file.path)
    return True


class _Variables:
    def __init__(self, file: MakeFile, branches: _Branches, others: Iterable[Source]) -> None:
        self._file = file
        self._branches = branches
        self._uses: dict[str, list[MakeLine]] = defaultdict(list)
        for line in file.lines:
            for name in _REFERENCE.findall(file.text(line)):
                self._uses[name].append(line)
        self._used_elsewhere = {name for other in others for name in _REFERENCE.findall(other.text.decode())}
        self._computed = tuple(_COMPUTED_REFERENCE.findall(file.source.text.decode()))
        self._reach: dict[str, Truth] = {}

    def is_given_to_amd(self, line: MakeLine) -> Truth:
        """Whether what a line holds gets into a build for AMD."""
        live = self._branches.is_live(line, Vendor.AMD)
        if not isinstance(line, MakeAssignment) or not live.possible:
            return live & Truth.MAYBE
        if self._branches.is_for_amd(line):
            return live
        return Truth.NO if self._is_replaced(line) else live & self._reaches_amd(line.name)

    def _reaches_amd(self, name: str) -> Truth:
        if name not in self._reach:
            self._reach[name] = Truth.MAYBE  # Ends a recursion.
            reach = Truth.MAYBE if self._may_have_unseen_uses(name) else Truth.NO
            for line in self._uses[name]:
                is_filtered = "filter" in self._file.text(line)
                reach |= self.is_given_to_amd(line) & (Truth.MAYBE if is_filtered else Truth.YES)
            self._reach[name] = reach
        return self._reach[name]

    def _may_have_unseen_uses(self, name: str) -> bool:
        is_exported = any("export" in line.modifiers for line in self._file.assignments(name))
        is_shared = is_exported or name in self._used_elsewhere or name in _OF_IMPLICIT_RULES
        return is_shared or not self._uses[name] or name.startswith(self._computed)

    def _is_replaced(self, default: MakeAssignment) -> bool:
        """Whether AMD's branch sets the variable anew before anything has used it."""
        for line in self._file.assignments(default.name):
            is_anew = line.operator in ("=", ":=") and not line.targets and line.start_byte > default.start_byte
            if is_anew and self._branches.is_for_amd(line) and self._branches.is_live(line, Vendor.AMD):
                return not any(default.end_byte <= use.start_byte <= line.start_byte for use in self._uses[line.name])
        return False


class _Branches:
    def __init__(self, file: MakeFile) -> None:
        self._file = file
        self._shared: set[str] = set()
        """The switches that are named for CUDA, and that a build for AMD may have on too."""
        for line in file.of_kind(MakeConditional):
            if any(vendor_of_switch(word) is Vendor.AMD for word in self._words(line)):
                self._shared.update(word for outer in line.conditions for word in self._nvidias_words(outer))
        self._shared.update([line.name for line in file.assignments() if self._turns_on_for_amd(line)])

    def is_for_amd(self, line: MakeLine) -> bool:
        return self.is_live(line, Vendor.AMD).possible and not self.is_live(line, Vendor.NVIDIA).possible

    def is_live(self, line: MakeLine, vendor: Vendor) -> Truth:
        live = Truth.YES
        for branch in line.conditions:
            live &= Truth.YES if branch.keyword == "else" else self._holds(branch, vendor)
            for earlier in branch.earlier:
                live &= ~self._holds(earlier, vendor)
        return live

    def _turns_on_for_amd(self, line: MakeAssignment) -> bool:
        is_on = self._file.text(line.value).strip().lower() in _ON
        return is_on and vendor_of_switch(line.name) is Vendor.NVIDIA and self.is_for_amd(line)

    def _words(self, branch: MakeConditional) -> list[str]:
        return [word for word in re.findall(r"\w+", self._file.text(branch.test)) if word != "strip"]

    def _nvidias_words(self, branch: MakeConditional) -> list[str]:
        return [word for word in self._words(branch) if vendor_of_switch(word) is Vendor.NVIDIA]

    def _holds(self, branch: MakeConditional, vendor: Vendor) -> Truth:
        words = self._words(branch)
        if not 1 <= len(words) <= 2:
            return Truth.MAYBE
        name, value = words[0], "".join(words[1:])
        if branch.keyword.endswith("def") or value.lower() in _ON:
            holds = self._is_on(name, vendor)
        elif value.lower() in _OFF:
            holds = ~self._is_on(name, vendor)
        else:
            holds = self._is_on(value, vendor)
        return ~holds if branch.keyword.startswith("ifn") else holds

    def _is_on(self, switch: str, vendor: Vendor) -> Truth:
        # `ifndef HIPCC` gives a tool its default, and chooses no vendor.
        owner = None if switch in self._shared or switch in ("HIPCC", "NVCC") else vendor_of_switch(switch)
        return Truth.MAYBE if owner is None else Truth.of(owner is vendor)
