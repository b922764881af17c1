"""Adds `make USE_HIP=1` to a Makefile that runs nvcc. Whatever holds nvcc is overridden; hip.mk does the rest."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from portfix.core.model import Edit, Span
from portfix.core.paths import relative_name
from portfix.core.source import COMPAT_FOLDER
from portfix.languages.buildfiles.make import MakeAssignment, MakeFile, MakeInclude, MakeRecipeLine, MakeWord
from portfix.workflows.migrate.build import Build
from portfix.workflows.migrate.scripts import FOR_MAKE

_NVCC = re.compile(r'"?(\S*/)?nvcc(\.exe)?"?')
_FINDS_NVCC = re.compile(r"\$[({](shell|firstword|or|wildcard|if)\s.*\bnvcc\b(?!\s+-).*[)}]", re.DOTALL)
_VARIABLE = re.compile(r"[@+-]*\$[({](\w+)[)}]")
_HOST_COMPILER = re.compile(r"(\S*[/-])?(gcc|g\+\+|cc|c\+\+|clang(\+\+)?|mpic(c|xx|\+\+)|icp?[cx])(-\d+)?")
_USES_CUDA = re.compile(r"-l(cuda|cublas|cufft|curand|cusparse|cusolver|nvrtc)|-I\s*\S*(?i:cuda)")
_BUILT_IN_COMPILERS = ("CC", "CXX")
_SCRIPT = f"{COMPAT_FOLDER}/{FOR_MAKE}"
_OURS = ("$(HIP_NVCC)", "$(HIP_HOST)")
_BY_CMAKE = b"CMAKE generated file"
_GENERATED = re.compile(rb"(?i)\A.{0,400}(generated (by|automatically|file)|do not edit)", re.DOTALL)


def builds(files: Sequence[MakeFile], folder: Path) -> Iterator[Build]:
    """A fragment that others include is read for them, and not changed."""
    by_path = {file.path: file for file in files}
    parts = {file: _with_includes(file, by_path) for file in files}
    fragments = {part for file, listed in parts.items() for part in listed[1:] if part is not file}
    for file in files:
        is_entry = file.path.name.lower().startswith(("makefile", "gnumakefile")) and file.path.suffix not in (
            ".in",
            ".am",
        )
        if is_entry and file not in fragments and (build := _Makefile(parts[file], folder).build()):
            yield build


def _with_includes(file: MakeFile, by_path: dict[Path, MakeFile]) -> list[MakeFile]:
    found = [file]
    for member in found:
        for word in (word for line in member.of_kind(MakeInclude) for word in line.paths):
            # What a variable holds is not known, so the rest of the path has to tell.
            tail = re.split(r"[)}]", word.text)[-1].lstrip("/")
            places = [file.path.parent] if tail == word.text else file.path.parents
            named = (by_path.get(Path(os.path.normpath(place / tail))) for place in places)
            found += [item for item in [next(filter(None, named), None)] if item and item not in found]
    return found


class _Makefile:
    def __init__(self, parts: list[MakeFile], folder: Path) -> None:
        self._file = parts[0]
        self._parts = parts
        self._script = relative_name(folder / FOR_MAKE, self._file.path.parent)
        self._values: dict[str, list[tuple[MakeAssignment, Sequence[MakeWord]]]] = {}
        for part in parts:
            for line in part.assignments():
                self._values.setdefault(line.name, []).append((line, part.words(line.value)))

    def build(self) -> Build | None:
        """In a Makefile that was migrated before, only what has come since is changed."""
        file, command = self._file, "make USE_HIP=1"
        holders, literal = self._holders, list(self._literal_commands())
        includes = [line for part in self._parts for line in part.of_kind(MakeInclude) if _SCRIPT in part.text(line)]
        if _BY_CMAKE in file.source.text[:200] or not (includes or holders or literal or self._has_cuda_sources()):
            return None
        names = [name for name in holders or ["NVCC"] * (not literal and not includes) if not self._is_taken_over(name)]
        overrides = "".join(f"override {name} := $(HIP_NVCC)\n" for name in names)
        opening = "" if includes else f"include $(dir $(lastword $(MAKEFILE_LIST))){self._script}\n"
        block = f"ifeq ($(USE_HIP),1)\n{opening}{overrides}endif\n" if opening or overrides else ""
        if obstacle := self._obstacle(names, literal, is_new=not includes):
            steps = [f"# At the top:\n{block}"] if block else []
            steps += [f"# In {part.path.name}, write $(or $(HIP_NVCC),{part.text(word)})\n" for part, word in literal]
            return Build(file.path, command, FOR_MAKE, obstacle=obstacle, snippet="".join(dict.fromkeys(steps)))
        at = self._below_the_heading()
        edits = [Edit(at, at, f"{block}\n")] if opening else []
        edits += [edit for _, word in literal for edit in Edit.wrap(word, "$(or $(HIP_NVCC),", ")")]
        edits += [Edit.before(word, "$(HIP_HOST) ") for word in self._literal_host_compilers()]
        hosts = (name for name in self._host_compilers() if not self._is_taken_over(name))
        closing = "" if opening else overrides
        if closing := closing + "".join(f"override {name} := $(HIP_HOST) $({name})\n" for name in hosts):
            end, gap = len(file.source.text), "" if file.source.text.endswith(b"\n") else "\n"
            edits.append(Edit(end, end, f"{gap}\nifeq ($(USE_HIP),1)\n{closing}endif\n"))
        return Build(file.path, command, FOR_MAKE, tuple(edits))

    def _is_taken_over(self, name: str) -> bool:
        return any(word.text in _OURS for _, words in self._values.get(name, ()) for word in words)

    def _obstacle(self, holders: list[str], literal: list[tuple[MakeFile, Span]], is_new: bool) -> str:
        if outside := [part for part, _ in literal if part is not self._file]:
            return f"nvcc is named in {outside[0].path.name}, which other Makefiles may share"
        if not (is_new or holders or literal):
            return ""
        if _GENERATED.match(self._file.source.text):
            return "it is generated"
        if is_new and any(re.search(rb"USE_HIP|\bhipcc\b", part.source.text) for part in self._parts):
            return "it has a HIP build of its own"
        if any(part.count_errors(()) for part in self._parts):
            return "it could not be read with certainty"
        if any("override" in line.modifiers for name in holders for line, _ in self._values.get(name, ())):
            return "it sets its compiler with `override`"
        return "" if literal or self._holders else "it does not show where nvcc is run"

    @cached_property
    def _holders(self) -> list[str]:
        """The variables that hold nvcc's path, and never anything more."""
        return [
            name
            for name, values in self._values.items()
            if any(words and _is_nvcc(words[0].text) for _, words in values)
            and all(len(words) < 2 and line.operator != "+=" for line, words in values)
        ]

    def _literal_commands(self) -> Iterator[tuple[MakeFile, Span]]:
        """Each other place where nvcc is named as a command: in a recipe, or in a variable that also gets options."""
        for part in self._parts:
            values = [part.words(line.value) for line in part.assignments() if line.name not in self._holders]
            for words in values:
                # What stands before it in `NVCC = $(PREP) nvcc` is a launcher.
                for word in words[1:2] if words and _VARIABLE.fullmatch(words[0].text) else words[:1]:
                    if _is_nvcc(word.text) and "HIP_NVCC" not in word.text:
                        yield part, Span(word.start_byte, word.end_byte)
            later = (span for words in values for span in list(_commands(words))[1:])
            in_recipes = (span for line in part.of_kind(MakeRecipeLine) for span in _commands(part.words(line)))
            for span in (*later, *in_recipes):
                if _NVCC.fullmatch(re.sub(r"\$[({].*[)}]", "", part.text(span))):
                    yield part, span

    def _literal_host_compilers(self) -> Iterator[Span]:
        for line in self._file.of_kind(MakeRecipeLine):
            if self._uses_cuda(self._file.text(line), set()):
                yield from (
                    span
                    for span in _commands(self._file.words(line))
                    if _HOST_COMPILER.fullmatch(self._file.text(span))
                )

    def _has_cuda_sources(self) -> bool:
        recipes = (self._file.text(line) for line in self._file.lines if not isinstance(line, MakeRecipeLine))
        return any(re.search(r"\.cu\b", line) for line in recipes)

    def _host_compilers(self) -> list[str]:
        """The variables of those that are given CUDA's headers or libraries."""
        found = []
        for part in self._parts:
            for line in part.of_kind(MakeRecipeLine):
                variable = _VARIABLE.fullmatch(part.words(line)[0].text)
                if variable and self._is_host_compiler(variable[1]) and self._uses_cuda(part.text(line), set()):
                    found.append(variable[1])
        if self._uses_cuda("$(CFLAGS) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(LDLIBS)", set()):
            found += filter(self._is_host_compiler, _BUILT_IN_COMPILERS)
        return list(dict.fromkeys(found))

    def _is_host_compiler(self, name: str, depth: int = 3) -> bool:
        firsts = [words[0].text for line, words in self._values.get(name, ()) if words and line.operator != "+="]
        for first in firsts:
            other = _VARIABLE.fullmatch(first)
            if not (
                _HOST_COMPILER.fullmatch(first) or (other and depth and self._is_host_compiler(other[1], depth - 1))
            ):
                return False
        return bool(firsts) or name in _BUILT_IN_COMPILERS

    def _uses_cuda(self, text: str, seen: set[str]) -> bool:
        names = set(_VARIABLE.findall(text)) - seen
        seen |= names
        values = (" ".join(word.text for word in words) for name in names for _, words in self._values.get(name, ()))
        return bool(_USES_CUDA.search(text)) or any(self._uses_cuda(value, seen) for value in values)

    def _below_the_heading(self) -> int:
        """After a comment that opens the file, if it stands apart from what follows or is a licence."""
        heading = re.match(rb"\s*((?:#.*\n)+)((?:[ \t\r]*\n)*)", self._file.source.text)
        return heading.end() if heading and (heading[2] or re.search(rb"(?i)copyright|licen[cs]e", heading[1])) else 0


def _is_nvcc(word: str) -> bool:
    return bool(_FINDS_NVCC.fullmatch(word) or _NVCC.fullmatch(re.sub(r"\$[({][^()]*[)}]", "", word)))


def _commands(words: Sequence[MakeWord]) -> Iterator[Span]:
    """The words that a shell would run."""
    for before, word in zip((None, *words), words, strict=False):
        if before is None or before.text.endswith((";", "&&", "||", "ccache")):
            yield Span(word.end_byte - len(word.text.lstrip("@+-").encode()), word.end_byte)
