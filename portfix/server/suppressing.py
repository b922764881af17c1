"""Where a comment that suppresses a finding can go, without changing what the file means."""

from __future__ import annotations

from collections.abc import Iterator

from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
from portfix.core.model import Edit, Finding, Span
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.languages.file_tree import Overlay, Tree
from portfix.languages.source_file import SourceFile
from portfix.project.index import Project


def is_for_the_whole_file(source: Source) -> bool:
    """A CI file's commands stand in strings, where a comment may swallow the next line."""
    return language_of(source.path) is Language.CI


def suppress(finding: Finding, source: Source, tree: Tree) -> ChangeSet:
    """The engine's own reading of the result shows that the comment works."""
    for edit in _candidates(finding, source, tree):
        change, (written,) = FileChange.none_yet(source).edited([edit])
        moved_by = written.end_byte - written.start_byte if edit.start_byte <= finding.start_byte else 0
        start = finding.start_byte + moved_by
        if _read(change.after, tree).suppressions.silences(Span(start, start), [finding.rule]):
            return ChangeSet({source.path: change})
    raise PortfixError(f"no comment reaches this place; put `portfix: file-ignore[{finding.rule}]` into one")


def _candidates(finding: Finding, source: Source, tree: Tree) -> Iterator[Edit]:
    is_cpp = language_of(source.path) is Language.CPP
    opening = "//" if is_cpp or source.path.name.lower() == "jenkinsfile" else "#"
    if is_for_the_whole_file(source):
        at = source.next_line_start(0) if source.text.startswith(b"#!") else 0
        yield Edit(at, at, f"{opening} portfix: file-ignore[{finding.rule}]\n")
        return
    comment = f"{opening} portfix: ignore[{finding.rule}]"
    if above := _nearest_above(finding, comment, source, tree):
        yield above
    line = source.line_at(finding.start_byte)
    if is_cpp and not _is_continued(line, source):  # A comment above a `#pragma` speaks of the code below that.
        yield Edit.after(line, f"  {comment}")


def _nearest_above(finding: Finding, comment: str, source: Source, tree: Tree) -> Edit | None:
    """It is put above every line at once, and the parser says where it is a comment and no part of a string."""
    numbers = range(1, source.line_number(finding.start_byte) + 1)
    starts = [
        source.line(number) for number in numbers if number == 1 or not _is_continued(source.line(number - 1), source)
    ]
    probes = [Edit.before(line, f"{_indent(line, source)}{comment}\n") for line in starts]
    change, written = FileChange.none_yet(source).edited(probes)
    lines_of_comments = {
        change.after.line_at(found.start_byte).start_byte for found in _read(change.after, tree).comments
    }
    fitting = [probe for probe, place in zip(probes, written, strict=True) if place.start_byte in lines_of_comments]
    return fitting[-1] if fitting else None


def _indent(line: Span, source: Source) -> str:
    """After a tab, make would hand the comment to the shell."""
    return "" if language_of(source.path) is Language.MAKE else source.indent_at(line.start_byte)


def _is_continued(line: Span, source: Source) -> bool:
    return source.text[line.start_byte : line.end_byte].rstrip().endswith(b"\\")


def _read(source: Source, tree: Tree) -> SourceFile:
    return Project(Overlay(tree, {source.path: source})).file(source.path)
