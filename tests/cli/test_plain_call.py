"""The quick reader of command lines may give up, but must never differ from typer."""

import pytest
from support.command import ALIGNAS, make_files, portfix

from portfix.cli import application, plain_call
from portfix.cli.commands import COMMANDS, command_named
from portfix.cli.parameters import parameters_of


def read_by_typer(words, monkeypatch):
    calls = []
    monkeypatch.setattr(application, "call", lambda command, values: calls.append(values))
    with pytest.raises(SystemExit):
        application.application()(words)
    return calls[0] if calls else None


@pytest.mark.parametrize(
    "line",
    [
        "check",
        "check a b --select x --select=y,z -j2 --no-respect-gitignore --output-format json --statistics",
        "check --from-log - --jobs 3 --rocm >=6 --config a=b --extend-exclude e --exclude f",
        "apply --diff -i --unsafe-fixes --no-unsafe-fixes a",
        "patches -o out --branch=b --verify --compiler nvcc",
        "migrate --all-names --report r.html .",
        "verify --migrate --output-format=json",
        "flags tree",
        "explain device-clamp --plugin p.py",
    ],
)
def test_both_read_the_same(line, monkeypatch):
    name, *words = line.split()
    defaults = {item.name: item.default for item in parameters_of(command_named(name))}
    ours = defaults | plain_call.read(command_named(name), words)
    assert ours == read_by_typer([name, *words], monkeypatch)


@pytest.mark.parametrize(
    "line",
    [
        "check -j0",
        "check --select",
        "check --statistics=1",
        "check --no-statistics",
        "check --output-format x",
        "explain",
        "flags a b",
    ],
)
def test_both_refuse_the_same(line, monkeypatch):
    name, *words = line.split()
    assert plain_call.read(command_named(name), words) is None
    assert read_by_typer([name, *words], monkeypatch) is None


def test_what_only_typer_reads_still_runs(tmp_path):
    assert portfix("check", "--", "-a.cu", cwd=make_files(tmp_path, {"-a.cu": ALIGNAS})).status == 1


def test_every_command_has_help(tmp_path):
    assert set(COMMANDS) <= set(portfix("--help", cwd=tmp_path).out.split())
