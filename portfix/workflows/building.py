"""Runs a user's build with the toolkit as its CUDA, and reads what the compiler said of the files that failed."""

import ast
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.language import Language
from portfix.core.model import Edit, Severity
from portfix.core.processes import run_attached
from portfix.core.source import Located
from portfix.engine.changes import ChangeSet
from portfix.engine.registry import Registry
from portfix.languages.file_tree import Tree
from portfix.toolkit import scripts
from portfix.toolkit.nvcc import setup
from portfix.toolkit.nvcc.cache import cache_folder
from portfix.toolkit.nvcc.processes import GPU_SUFFIX, LOGS_VARIABLE
from portfix.workflows.verify.causes import Cause, Causes

# clang has hints for much else, such as a name of similar spelling. These words never change what code means.
_HINT = re.compile(r'(?m)^fix-it:("(?:[^"\\]|\\.)*"):\{(\d+):(\d+)-\2:\3\}:"(this->|template |typename )"$')


class Failure(NamedTuple):
    directory: Path
    log: str


class Built(NamedTuple):
    status: int
    failures: list[Failure]
    """Each of the toolkit's commands that failed."""
    gpus: list[str]
    """Those that something was compiled for."""


def toolkit_from(source: Path | None) -> Path:
    """Lays out a tree's own toolkit, or else portfix's, for this machine."""
    try:
        return setup.set_up(source or scripts.installed(), os.environ)
    except OSError as error:
        raise PortfixError.from_os("write", error, cache_folder()) from None


def build(command: Sequence[str], toolkit: Path) -> Built:
    with tempfile.TemporaryDirectory(prefix="portfix-build-") as logs:
        variables = setup.environment_for(toolkit, os.environ.get("PATH", ""), os.environ.get("MAKEFLAGS", ""))
        status = run_attached(command, {**os.environ, **variables, LOGS_VARIABLE: logs})
        notes = sorted(Path(logs).glob(f"*{GPU_SUFFIX}"))
        failures = sorted(_failure_in(path) for path in Path(logs).iterdir() if path not in notes)
        return Built(status, failures, [path.stem for path in notes])


def _failure_in(path: Path) -> Failure:
    directory, _, log = os.fsdecode(path.read_bytes()).partition("\n")
    return Failure(Path(directory), log)


def wrong_results(left: Iterable[Located], registry: Registry) -> list[Located]:
    """The errors in C++ that no compiler reports, so that a build which passes says nothing about them."""
    unseen = {rule.name for rule in registry.rules if Language.CPP in rule.languages and not rule.diagnostics}
    return [item for item in left if item.finding.severity is Severity.ERROR and item.finding.rule in unseen]


def causes_of(failures: Iterable[Failure], known: Causes) -> list[Cause]:
    return [cause for directory, log in failures for cause in known.in_log(log, directory, is_amd=True)]


def hinted_changes(failures: Iterable[Failure], tree: Tree, editable: Iterable[Path]) -> ChangeSet:
    """The words that clang misses, where nvcc does without them."""
    edits: dict[Path, set[Edit]] = defaultdict(set)
    allowed = set(editable)
    for directory, log in failures:
        for name, line, column, word in _HINT.findall(log):
            path = Path(os.path.realpath(directory / os.fsdecode(ast.literal_eval(f"b{name}"))))
            if path in allowed:
                source = tree.read(path)
                at = source.line(int(line)).start_byte + int(column) - 1
                # A column counts the bytes as they were saved, which may not be ours.
                if re.fullmatch(rb"\W[\w~]", source.text[at - 1 : at + 1]):
                    edits[path].add(Edit(at, at, word))
    changes = ChangeSet()
    changes.files = {path: changes.state_of(path, tree).edited(own)[0] for path, own in edits.items()}
    return changes
