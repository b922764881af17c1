"""`portfix rules` and `portfix explain`."""

import sys
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from portfix.cli.console import print_errors
from portfix.cli.options import Plugins, complete_rule, load_registry
from portfix.core.errors import PortfixError
from portfix.report import catalogue
from portfix.toolkit import cuda


class ListFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def rules(
    output_format: Annotated[ListFormat, Option(help="How the list is written.")] = ListFormat.TEXT,
    plugin: Plugins = None,
) -> None:
    """List all rules."""
    render = catalogue.listing_as_json if output_format is ListFormat.JSON else catalogue.listing
    registry = load_registry(plugin)
    sys.stdout.write(render(registry.rules))
    print_errors(registry.errors)


def explain(
    rule: Annotated[
        str,
        Argument(
            help="A name from `portfix rules`, or a compiler's error message in quotes.", autocompletion=complete_rule
        ),
    ],
    plugin: Plugins = None,
) -> None:
    """Show what a rule finds, why it matters, and what its fix does."""
    registry = load_registry(plugin)
    print_errors(registry.errors)
    found = registry.for_diagnostic(rule) if " " in rule.strip() else [registry.named(rule)]
    if not found and cuda.is_cured_by_migration(rule):
        print("That is one of CUDA's own headers or names. `portfix migrate` supplies them on AMD.")
    elif not found:
        raise PortfixError("no rule lists this message; `portfix check` on the file may still find its cause")
    sys.stdout.write("\n".join(map(catalogue.page, found)))
