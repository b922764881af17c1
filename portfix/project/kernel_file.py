"""A kernel that stands in a string, seen as a C++ file of its own."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

from portfix.core.generated import PASTED_HELPER, pasted
from portfix.core.model import Edit, Finding, Fix, Helper
from portfix.languages.cpp.file import CppFile, CppProject
from portfix.languages.cpp.preprocessing.placement import add_include
from portfix.languages.cpp.preprocessing.pruning import pruned
from portfix.languages.file_tree import MemoryTree
from portfix.languages.literals import KernelString
from portfix.languages.source_file import SourceFile
from portfix.toolkit.folder import Compat
from portfix.toolkit.sources import assembled


class KernelFile:
    def __init__(self, string: KernelString, host: SourceFile, compat: Compat | None) -> None:
        self._compat = compat if compat and compat.has_dialect and string.is_built_like_a_file else None
        self.string = string
        self._host = host

    @cached_property
    def code(self) -> CppFile:
        """Pasted helpers are blank in it, as our headers are no part of a project."""
        text = PASTED_HELPER.sub(lambda found: b" " * len(found[0]), self.string.text)
        path = self._host.path.with_name(f"{self._host.path.name}{self.string.suffix}")
        return CppProject(MemoryTree(path.parent, {path: text}, self._host.settings), self._compat).file(path)

    def in_host(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """The findings at their places in the file that holds the string."""
        fixes: dict[int, Fix | str] = {}
        for finding in findings:
            if (span := self.string.host_span(finding)) is None:
                continue
            moved = replace(finding, start_byte=span.start_byte, end_byte=span.end_byte)
            if finding.fix:
                fix = fixes[id(finding.fix)] = fixes.get(id(finding.fix)) or self._host_fix(finding.fix)
                if isinstance(fix, Fix):
                    moved = replace(moved, fix=fix)
                else:
                    moved = replace(moved, fix=None, advice=f"{finding.fix.title}. The fix was withheld: {fix}")
            yield moved

    def _host_fix(self, fix: Fix) -> Fix | str:
        """Or the reason why there is none."""
        if self.string.doubt:
            return self.string.doubt
        edits = self._host_edits(fix.edits)
        if edits is None:
            return "its text would reach across string literals, or cannot be spelt in this kind"
        new_text = "".join(edit.text for edit in fix.edits).encode()
        first = min(edit.start_byte for edit in fix.edits)
        helpers = [helper for helper in fix.needs if helper.is_used_in(new_text.decode())]
        if any(self._paste(helper, new_text, first) is None for helper in helpers):
            return "it needs a helper, and this kind of string literal cannot hold one"
        return replace(fix, edits=edits, needs=tuple(replace(helper, is_pasted=True) for helper in helpers))

    def _host_edits(self, edits: Iterable[Edit]) -> tuple[Edit, ...] | None:
        mapped = [self.string.host_edits(edit) for edit in edits]
        if None in mapped:
            return None
        return tuple(dict.fromkeys(chain.from_iterable(filter(None, mapped))))

    def helper_edits(self, helper: Helper) -> tuple[Edit, ...]:
        """Pastes in what the code uses of a helper and does not have yet. No header can be found from a string."""
        code = self.code.outline.code
        first_use = helper.first_use(code)
        if self.string.doubt or first_use is None:
            return ()
        return self._paste(helper, code, first_use) or ()

    def _paste(self, helper: Helper, user: bytes, first_use: int) -> tuple[Edit, ...] | None:
        source = self.code.source
        earlier = [found for found in PASTED_HELPER.finditer(self.string.text) if found[1] == helper.name.encode()]
        bodies = (found[0].decode().partition("\n")[2] for found in earlier)  # With its mark, it would be hidden.
        present = textwrap.dedent("".join(f"{body}\n" for body in bodies))
        usual = helper.prefix.usual
        body = helper.prefix.own(pruned(assembled(helper.template).encode(), usual(user), usual(present).encode()))
        if not body:
            return ()
        place = add_include(self.code.outline, "", first_use)
        at = source.next_line_start(earlier[-1].end()) if earlier else place.start_byte
        if not earlier and self.string.starts_literal(at) and not source.text[slice(*source.line_at(at))].strip():
            at = source.next_line_start(at)
        text = pasted(helper.name, body) + "\n"
        indent = source.indent_at(len(source.text) - len(source.text[at:].lstrip()))
        return self._host_edits([Edit(at, at, textwrap.indent(text, indent))])
