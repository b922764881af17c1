"""What `data/instructions.toml` says about PTX."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from portfix.core.tables import load_table
from portfix.ptx.forms import Form, Shape, read_form
from portfix.ptx.parser import Instruction

TABLE = load_table(Path(__file__).parent / "data" / "instructions.toml")
_HINTS = frozenset(TABLE["hints"].split())
_OTHER_NAMES = frozenset(TABLE["other-names"].split())


class Entry(NamedTuple):
    """One form, and what its row says of its translation."""

    form: Form
    translator: str
    code: str


@cache
def entries() -> dict[str, list[Entry]]:
    """By the instruction's name."""
    found: dict[str, list[Entry]] = {}
    for row in TABLE["instructions"]:
        for entry in read_row(row):
            found.setdefault(entry.form.name, []).append(entry)
    return found


def read_row(row: Mapping[str, Any]) -> list[Entry]:
    sets = TABLE["sets"] | row.get("sets", {})
    forms = [read_form(line.strip(), sets) for line in row["forms"].strip().splitlines()]
    return [Entry(form, row.get("translator", _usual_translator(form)), row.get("code", "")) for form in forms]


def _usual_translator(form: Form) -> str:
    if not form.has_result:
        return "no_result"
    if form.operands[0] is Shape.VECTOR:
        return "several_results"
    return "one_result"


def entry_for(step: Instruction) -> Entry | None:
    """None if no form has these modifiers and operands."""
    modifiers = [_without_default(word) for word in step.modifiers]
    operands = without_hints(step).operands
    for entry in entries().get(step.name, ()):
        spare = entry.form.spare_modifiers(modifiers)
        if spare is not None and all(map(_is_hint, spare)) and entry.form.takes_operands(operands):
            return entry
    return None


def without_hints(step: Instruction) -> Instruction:
    """Only what bears on the result."""
    modifiers = tuple(_without_default(word) for word in step.modifiers if not _is_hint(word))
    ends_with_a_policy = "L2::cache_hint" in step.modifiers
    operands = step.operands[:-1] if ends_with_a_policy else step.operands
    return step._replace(modifiers=modifiers, operands=operands)


def _without_default(modifier: str) -> str:
    return "shared" if modifier == "shared::cta" else modifier


def _is_hint(modifier: str) -> bool:
    return modifier.partition("::")[0] in _HINTS


def is_ptx(mnemonic: str) -> bool:
    """Few of PTX's instructions are written without a dot, and most of other processors' are."""
    name, dot, _ = mnemonic.partition(".")
    if not dot:
        return name in TABLE["bare"]
    return name in entries() or name in _OTHER_NAMES
