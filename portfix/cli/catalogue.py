"""`portfix rules` and `portfix explain`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from portfix.registry import Registry
from portfix.report import catalogue


class ListFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def rules(
    output_format: Annotated[ListFormat, typer.Option(help="How the list is written.")] = ListFormat.TEXT,
) -> None:
    """List all rules."""
    render = catalogue.listing_as_json if output_format is ListFormat.JSON else catalogue.listing
    sys.stdout.write(render(Registry.installed().rules))


def explain(rule: Annotated[str, typer.Argument(help="A name from `portfix rules`.")]) -> None:
    """Show what a rule finds, why it matters, and what its fix does."""
    sys.stdout.write(catalogue.page(Registry.installed().named(rule)))
