from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Helper, Severity, Span
from portfix.core.generated import stamped
from portfix.core.prefix import Prefix
from portfix.rules.helper_text import up_to_date
from portfix.toolkit.sources import HELPERS

_OLD = b"#ifndef PORTFIX_ALIGN_H\n#endif\n"


class OutdatedHelper(CppCodemod):
    """A helper header was written by an earlier release of portfix.

    Helpers get corrections, some of them to the numbers that they compute. The fix replaces a header whose digest
    shows that nobody has edited it. One that was edited is left alone.
    """

    name = "outdated-helper"
    group = "migration"
    severity = Severity.WARNING
    triggers = (b"#ifndef ",)
    checks_helpers = True
    checks_strings = False
    commit = """Update the helper headers

    The names and their meaning on NVIDIA stay the same.
    """
    examples = (
        Example(
            stamped(_OLD).decode(), stamped((HELPERS / "portfix_align.h").read_bytes()).decode(), file="portfix_align.h"
        ),
        Example.clean("#ifndef PORTFIX_ALIGN_H\n#endif", file="portfix_align.h"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        prefix = Prefix() if file.path.name.startswith("portfix_") else file.settings.helper_prefix
        template = HELPERS / prefix.usual(file.path.name)
        if not template.is_file():
            return
        if edits := up_to_date(Helper(template, (), prefix=prefix), file):
            fix = Fix.safe(*edits, title="Update it")
            yield self.finding(Span(0, 0), f"{file.path.name} is from an earlier release of portfix", fix=fix)
