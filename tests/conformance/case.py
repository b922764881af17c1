"""A case is a few statements that each thread runs. `put` keeps their results, and `in<T>(n)` gives operand n."""

from typing import NamedTuple


class Case(NamedTuple):
    name: str
    code: str
    handle: str = "0"
    """An expression for the host, whose value the code knows as `handle`."""


def of_expressions(*expressions):
    return [Case(text, f"put({text});") for text in expressions]
