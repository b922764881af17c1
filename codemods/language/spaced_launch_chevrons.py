from collections.abc import Iterator
from itertools import pairwise

from portfix.api import LAUNCH_TRIGGERS, CppCodemod, CppFile, Edit, Example, Finding, Fix, Span


class SpacedLaunchChevrons(CppCodemod):
    """A kernel launch is written `<< <` or `>> >`.

    Visual Studio's formatter splits the chevrons, and nvcc puts up with it. Clang does not. The fix joins them.
    """

    name = "spaced-launch-chevrons"
    group = "language"
    triggers = LAUNCH_TRIGGERS
    diagnostics = ("expected expression", "expected '>>>'")
    commit = """Join the chevrons of kernel launches

    Only white space is removed.
    """
    examples = (
        Example("void go() { work << <1, 64 >> > (); }", "void go() { work <<<1, 64 >>> (); }"),
        Example.clean("template <> Log& operator<< <int>(Log&, Box<Box<Box<int> > >(*)());"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for launch in file.launches:
            split = [span for span in (launch.opening, launch.closing) if file.text(span) not in ("<<<", ">>>")]
            if split and file.outline.is_code(launch.start_byte):
                fix = Fix.safe(*(_joined(span, file) for span in split), title="Join the chevrons")
                yield self.finding(split[0], "the chevrons of a launch are split", fix=fix)


def _joined(chevrons: Span, file: CppFile) -> Edit:
    """Comments and line breaks move to the inside."""
    tokens = file.tokens(chevrons)
    gaps = (file.text(Span(left.end_byte, right.start_byte)) for left, right in pairwise(tokens))
    kept = "".join(gap for gap in gaps if gap.strip(" \t")).replace("\r\n", "\n")
    return Edit.replace(chevrons, f"<<<{kept}" if tokens[0].text[0] == "<" else f"{kept}>>>")
