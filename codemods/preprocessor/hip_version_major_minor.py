from collections.abc import Iterator, Sequence
from itertools import product

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Macro, Span, Token, Truth

from ..analyses.branches.version_tests import Chain, Comparison, Test, chains, holds, joined, parts_of, read

_MINORS = ("HIP_VERSION_MINOR", "ROCM_VERSION_MINOR")
_HIGHEST_TRIED = 12


class HipVersionMajorMinor(CppCodemod):
    """A version's minor number is compared whatever the major number is.

    `HIP_VERSION_MAJOR >= 6 && HIP_VERSION_MINOR >= 2` reads as "6.2 or later", but is false on 7.0 and 7.1.
    The same goes for `<`, for `||`, for nested `#if`s and for `ROCM_VERSION_*`. The fix lets the minor number
    count only within its own major release. A test is left alone if the rest of its condition, or the `#if`s
    round it, already see to the other releases.
    """

    name = "hip-version-major-minor"
    group = "preprocessor"
    needless_with_toolkit = True
    triggers = tuple(name.encode() for name in _MINORS)
    reports_unparsed = False
    commit = """Compare a minor version only within its major one

    The test gives what it gave within the major release that it names.
    """
    examples = (
        Example(
            "#if HIP_VERSION_MAJOR >= 6 && HIP_VERSION_MINOR >= 2\n#endif",
            "#if HIP_VERSION_MAJOR > 6 || (HIP_VERSION_MAJOR == 6 && HIP_VERSION_MINOR >= 2)\n#endif",
        ),
        Example(
            "#if ROCM_VERSION_MAJOR < 6 || ROCM_VERSION_MINOR < 2\n#endif",
            "#if ROCM_VERSION_MAJOR < 6 || (ROCM_VERSION_MAJOR == 6 && ROCM_VERSION_MINOR < 2)\n#endif",
        ),
        Example.clean("#if HIP_VERSION_MAJOR > 6 || (HIP_VERSION_MAJOR >= 6 && HIP_VERSION_MINOR >= 2)\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for extent in _conditions(file):
            given = _given(extent, file)
            for whole in _wholes(read(file.tokens(extent))):
                yield from self._check_test(joined("&&", [*given, whole]), extent, file)

    def _check_test(self, test: Test, extent: Span, file: CppFile) -> Iterator[Finding]:
        """`test` is the condition at `extent`, together with what is given there."""
        for chain in chains(test):
            for major, minor in _pairs(chain):
                if not extent.start_byte <= minor.span.start_byte < extent.end_byte:
                    continue
                if release := _misjudged(test, chain, major, minor, file):
                    yield self._report(release, chain, major, minor, extent, file)

    def _report(
        self, release: str, chain: Chain, major: Comparison, minor: Comparison, extent: Span, file: CppFile
    ) -> Finding:
        message = f"`{minor.macro}` is compared whatever the major version is, which goes wrong on {release}"
        if any(isinstance(term, Comparison) and term.part == "PATCH" for term in chain.terms):
            return self.finding(
                minor.span, message, advice=f"Compare `{minor.family}_VERSION`, which holds all three numbers"
            )
        pivot = _spelled(_pivot(chain, major, minor), major)
        beyond = f"{major.macro} {minor.symbol[0]} {pivot}"
        within = f"({major.macro} == {pivot} && {file.text(minor.span)})"
        both = Span(min(major.span[0], minor.span[0]), max(major.span[1], minor.span[1]))
        if chain.symbol == "||":
            edit = Edit.replace(minor.span, within)
        elif both == extent and len(file.tokens(both)) == 7 and not file.outline.comment_over(both):
            edit = Edit.replace(both, f"{beyond} || {within}")
        else:
            edit = Edit.replace(minor.span, f"({beyond} || {file.text(minor.span)})")
        because = f"it takes the test for a comparison with {pivot}.{minor.bound}, and changes what {release} compiles"
        return self.finding(
            minor.span, message, fix=Fix.unsafe(edit, title="Compare the major version first", because=because)
        )


def _conditions(file: CppFile) -> Iterator[Span]:
    """The conditions, macro bodies and statements that name a minor version."""
    for directive in file.outline.directives:
        if isinstance(directive, Macro) and _names_minor(directive.body_tokens):
            yield directive.body
        elif directive.keyword in ("if", "elif") and _names_minor(directive.tokens):
            yield directive.argument
    for name in _MINORS:
        for word in file.words(name):
            if not file.macro_around(word):
                yield _statement_around(word, file)


def _statement_around(word: Token, file: CppFile) -> Span:
    code = file.outline.code_without_directives
    start = max(code.rfind(mark, 0, word.start_byte) for mark in b";{}") + 1
    ends = (code.find(mark, word.end_byte) for mark in b";{}")
    above = (item.line_end for item in file.outline.directives if item.line_end < word.start_byte)
    return Span(max((start, *above)), min((end for end in ends if end >= 0), default=len(code)))


def _names_minor(tokens: Sequence[Token]) -> bool:
    return any(token.text in _MINORS for token in tokens)


def _given(where: Span, file: CppFile) -> list[Test]:
    """What the `#if`s say of any compilation that gets to a place."""
    directive = file.outline.directive_at(where.start_byte)
    own = file.outline.opened_by.get(directive) if directive else None
    around = list(file.outline.branches_around(where.start_byte))
    tests = [read(branch.directive.tokens) for branch in around]
    for branch in filter(None, (own, *around)):
        earlier = branch.conditional.branches[: branch.conditional.branches.index(branch)]
        tests += [Chain("!", (read(item.directive.tokens),)) for item in earlier]
    return tests


def _wholes(test: Test) -> Iterator[Test]:
    """The test, and each operand of what is no logical operator, such as a call."""
    yield test
    for chain in chains(test):
        if chain.symbol == "?":
            yield from chain.terms


def _pairs(chain: Chain) -> Iterator[tuple[Comparison, Comparison]]:
    """Each minor number's bound, with the nearest bound of the major number that faces the same way."""
    if chain.symbol not in ("&&", "||"):
        return
    bounds = [term for term in chain.terms if isinstance(term, Comparison) and term.symbol[0] in "<>"]
    minors = [term for term in bounds if term.part == "MINOR"]
    for minor in minors:
        wanted = (minor.family, "MAJOR", minor.symbol[0])
        if majors := [term for term in bounds if (term.family, term.part, term.symbol[0]) == wanted]:
            yield min(majors, key=lambda term: abs(term.span.start_byte - minor.span.start_byte)), minor


def _pivot(chain: Chain, major: Comparison, minor: Comparison) -> int:
    """The major version within which the minor one decides."""
    step = 1 if minor.symbol[0] == ">" else -1
    is_strict = len(major.symbol) == 1
    if chain.symbol == "&&" and is_strict:
        return major.value + step
    if chain.symbol == "||" and not is_strict:
        return major.value - step
    return major.value


def _spelled(pivot: int, major: Comparison) -> str:
    """In terms of the major number's bound, if that is a name."""
    if major.bound.isdigit():
        return str(pivot)
    if pivot == major.value:
        return major.bound
    return f"{major.bound} + 1" if pivot > major.value else f"{major.bound} - 1"


def _misjudged(whole: Test, chain: Chain, major: Comparison, minor: Comparison, file: CppFile) -> str | None:
    """The first release, of those aimed at or later, for which the outcome is not the one that was meant."""
    pivot = _pivot(chain, major, minor)
    for release in product(range(_HIGHEST_TRIED), repeat=2):
        version = parts_of(*release)
        if release >= file.settings.target.rocm.first and release[0] != pivot:
            meant = Truth.of((release[0] > pivot) == (minor.symbol[0] == ">"))
            if holds(whole, version, {}) is not holds(whole, version, {minor: meant}):
                return f"{release[0]}.{release[1]}"
    return None
