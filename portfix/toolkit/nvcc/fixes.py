"""Gets fixed copies of a unit's files from portfix's rules, and keeps them by their content."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from . import processes, record, store
from .machine import Toolkit
from .record import Unit
from .request import UsageError

RULES = "rules.json"
"""Beside the stand-in of portfix's own toolkit. It says how to run the rules, which a tree's copy does not have."""
SWITCH = "PORTFIX_OVERLAY"
"""With 0 in this variable, each file is compiled as it is saved."""
HELPERS = "/portfix-helpers"
"""Where the copies find their helper headers. It exists only for the compiler."""

Copies = dict[str, str]
"""The text that the compiler is to read for each real path. A character stands for a byte."""


class Answer(NamedTuple):
    """What the rules make of a unit."""

    copies: Copies
    stamps: dict[str, list[int]]
    """Of what else decides them: the rules' own files, and each place where settings are or could be."""


def has_rules(toolkit: Toolkit) -> bool:
    return _rules_of(toolkit).exists()


def is_switched_on() -> bool:
    return os.environ.get(SWITCH) != "0"


def are_made_by(toolkit: Toolkit) -> bool:
    return has_rules(toolkit) and is_switched_on()


def copies_for(unit: Unit, toolkit: Toolkit) -> Copies:
    """`unit` has the files that may be fixed."""
    digests = _digests(unit.files)
    folders = [str(folder) for folder in unit.own_folders]
    facts = (unit.toolkit, digests, unit.defines, unit.undefined, unit.capability, folders)
    kept = _kept(facts)
    if kept is not None:
        return kept
    answer = _ask_the_rules(unit, toolkit)
    if _digests(unit.files) == digests:  # Or a file was saved meanwhile.
        names = {path: store.keep_text(text) for path, text in answer.copies.items()}
        store.keep(facts, {"copies": names, "stamps": answer.stamps})
    return answer.copies


def are_current(stamps: dict[str, list[int]]) -> bool:
    return all(record.stamp_of(path) == stamp for path, stamp in stamps.items())


def _rules_of(toolkit: Toolkit) -> Path:
    return toolkit.headers / "portfix_driver" / RULES


def _digests(files: Iterable[str]) -> list[tuple[str, str]]:
    return [(path, record.digest_of(path)) for path in sorted(files)]


def _kept(facts: object) -> Copies | None:
    try:
        entry = store.find(facts)
        if are_current(entry["stamps"]):
            return {path: store.text_named(name) for path, name in entry["copies"].items()}
    except LookupError:
        pass
    return None


def _ask_the_rules(unit: Unit, toolkit: Toolkit) -> Answer:
    rules = json.loads(_rules_of(toolkit).read_text())
    if not os.path.exists(rules["command"][0]):
        cause = f"the portfix that made this toolkit was run by {rules['command'][0]}, which is gone"
        raise UsageError(f"{cause}; build with `portfix build`, or ask `portfix toolkit` for a new one")
    question = {"unit": unit._asdict(), "recipe": rules["recipe"]}
    with tempfile.NamedTemporaryFile() as answer:
        command = [*rules["command"], answer.name]
        done = subprocess.run(command, input=json.dumps(question).encode(), stderr=subprocess.PIPE)
        processes.report(done.returncode, done.stderr)
        return Answer(**json.load(answer))
