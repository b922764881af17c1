"""What the `#if` chains round a place ask."""

from collections.abc import Iterator

from portfix.api import CppFile, Spanned, Token


def condition_tokens(where: Spanned, file: CppFile) -> Iterator[Token]:
    """Those of all the tests in the chains, whichever branch the place is in."""
    for around in file.outline.branches_around(where.start_byte):
        for branch in around.conditional.branches:
            yield from branch.directive.tokens
