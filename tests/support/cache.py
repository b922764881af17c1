"""A cache of findings for one test, and a look at what its records hold."""

from pathlib import Path

import pytest

from portfix.engine.checking import Checker
from portfix.engine.reuse.answers import DERIVED, OF_THE_TREE
from portfix.engine.reuse.record import reached_from


@pytest.fixture
def findings_cache(tmp_path_factory, monkeypatch):
    """The folder of its files."""
    home = tmp_path_factory.mktemp("cache")
    monkeypatch.delenv("PORTFIX_NO_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home / "portfix" / "findings"


@pytest.fixture
def checked_anew(monkeypatch):
    """The names of the files that this process has checked."""
    names, check = [], Checker.check

    def noting(self, paths):
        names.extend(path.name for path in paths)
        return check(self, paths)

    monkeypatch.setattr(Checker, "check", noting)
    return names


def unnoted_reads(runner, sample=None):
    """For each file, what it reads when it is checked alone, and is not known to rest on after the others."""

    def record_of(paths):
        return Checker(runner.workspace, runner.registry, runner.workspace.scope, records=True).check(paths).record

    together, missing = record_of(runner.paths), {}
    for path in sample or runner.paths:
        alone = record_of([path])
        assert alone.results.get(str(path)) == together.results.get(str(path)), path
        if unnoted := _reads_of(path, alone) - _reads_of(path, together):
            missing[path] = unnoted
    return missing


def _reads_of(path: Path, record):
    reached = reached_from([("check", str(path), "")], record.grounds.rests_on)
    return {question for question in reached if question[0] in DERIVED | OF_THE_TREE}
