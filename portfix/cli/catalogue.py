"""`portfix rules` and `portfix explain`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from portfix.errors import PortfixError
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


def explain(
    rule: Annotated[str, typer.Argument(help="A name from `portfix rules`, or a compiler's error message in quotes.")],
) -> None:
    """Show what a rule finds, why it matters, and what its fix does."""
    registry = Registry.installed()
    found = registry.for_diagnostic(rule) if " " in rule.strip() else [registry.named(rule)]
    if not found:
        raise PortfixError("no rule lists this message; `portfix check` on the file may still find its cause")
    sys.stdout.write("\n".join(map(catalogue.page, found)))
