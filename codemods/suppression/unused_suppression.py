import re
from collections.abc import Iterator

from portfix.api import Codemod, Edit, Example, Finding, Fix, Language, Severity, SourceFile, Span
from portfix.core.errors import did_you_mean
from portfix.languages.suppression import Suppression

_ONLY_MARKERS = re.compile(r"[/#*!\s]*")


class UnusedSuppression(Codemod):
    """A suppression comment silences nothing, or names a rule that does not exist.

    Such a comment would hide the next real finding at its place. The rules that it names are tried whether or not
    they are selected. One that other ROCm releases or GPUs than the chosen ones need is kept.

    The fix deletes the comment, or the one name. It is unsafe if the comment says anything else.
    """

    name = "unused-suppression"
    group = "suppression"
    languages = tuple(Language)
    triggers = (b"portfix:",)
    severity = Severity.WARNING
    audits_suppressions = True
    commit = """Remove suppression comments that silence nothing

    Only comments change.
    """
    examples = (
        Example("int rows;  // portfix: ignore", "int rows;"),
        Example("int rows;  // portfix: ignore[shared-align]"),
        Example.clean("int rows;  // portfix: ignore[unused-suppression]"),
    )

    def check_file(self, file: SourceFile) -> Iterator[Finding]:
        for entry in file.suppressions.entries:
            if self.name not in entry.selectors:
                yield from self._unknown_names(entry, file)
                yield from self._unused_names(entry, file)

    def _unknown_names(self, entry: Suppression, file: SourceFile) -> Iterator[Finding]:
        known = file.suppressions.known
        for name, place in entry.selectors.items():
            if name not in known:
                message = f"no rule or group is named `{name}`{did_you_mean(name, known)}"
                yield self.finding(place or entry.directive, message, advice="Correct it, or load its plug-in")

    def _unused_names(self, entry: Suppression, file: SourceFile) -> Iterator[Finding]:
        unused = [name for name in entry.selectors if name in file.suppressions.known and name not in entry.needed]
        if len(unused) == len(entry.selectors):
            yield self.finding(entry.directive, "this comment suppresses nothing", fix=_deletion(entry, file))
        elif unused:
            kept = ", ".join(name for name in entry.selectors if name not in unused)
            places = [place for place in entry.selectors.values() if place]
            names = Span(min(places).start_byte, max(places).end_byte)
            fix = Fix.safe(Edit.replace(names, kept), title=f"Keep only `{kept}`")
            yield self.finding(entry.directive, f"`{', '.join(unused)}` suppresses nothing here", fix=fix)

    def run(self, file: SourceFile) -> Iterator[Finding]:
        # A comment for all rules must not silence the report of itself.
        return (item for item in self.check_file(file) if not file.suppressions.silences(item, [self.name]))


def _deletion(entry: Suppression, file: SourceFile) -> Fix:
    source, comment = file.source, entry.comment
    before = file.text(Span(comment.start_byte, entry.directive.start_byte))
    after = file.text(Span(entry.directive.end_byte, comment.end_byte))
    if not _ONLY_MARKERS.fullmatch(before + after):
        because = "the rest of the comment may speak of the suppression"
        end = entry.directive.end_byte + len(after) - len(after.lstrip(" \t"))
        return Fix.unsafe(Edit(entry.directive.start_byte, end, ""), title="Delete the suppression", because=because)
    first, last = source.line_at(comment.start_byte), source.line_at(comment.end_byte)
    code = source.text[first.start_byte : comment.start_byte].rstrip()
    if source.text[comment.end_byte : last.end_byte].strip():
        is_apart = source.text[comment.end_byte : comment.end_byte + 1].isspace()
        edit = Edit.replace(comment, "" if is_apart else " ")
    elif not code and source.text[: first.start_byte].rstrip(b"\r\n").endswith(b"\\"):
        edit = Edit(first.start_byte, last.end_byte, "")  # This line ends the macro or command above it.
    elif code:
        edit = Edit(first.start_byte + len(code), last.end_byte, "")
    else:
        edit = Edit(first.start_byte, source.next_line_start(last.end_byte), "")
    return Fix.safe(edit, title="Delete the comment")
