"""Gives the marker `no_compiler` to each test whose code cannot reach `compilers.tool`, and holds it to that."""

import inspect
import os
import re
import shlex
from functools import cache, partial
from pathlib import Path
from types import CodeType

import pytest

from support import compilers

TESTS = Path(__file__).parents[1]
COMPILER = re.compile(r"nvcc|hipcc|cc|gcc|[cg]\+\+|clang(\+\+)?(-\d+)?")


def _names_in(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_test_code(value):
    file = Path(getattr(inspect.getmodule(value), "__file__", None) or "/")
    return file.is_relative_to(TESTS) or file.name.startswith("test_")


def _leads_to(value):
    """What code that holds the value can call through it."""
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, partial):
        return [value.func, *value.args]
    if not callable(value) or not _is_test_code(value):
        return []
    if inspect.isclass(value):
        return [*value.__bases__, *vars(value).values()]
    function = inspect.unwrap(value)
    return _named_by(function) if inspect.isfunction(function) else []


def _named_by(function):
    """The globals that it names, and what it may name inside those that are modules."""
    names = set(_names_in(function.__code__))
    named = [function.__globals__[name] for name in names & function.__globals__.keys()]
    for module in list(filter(inspect.ismodule, named)):
        named += [vars(module).get(name) for name in names]
    return named


def reaches_a_compiler(start):
    seen, todo = {}, [start]
    while todo:
        value = todo.pop()
        if value is compilers.tool:
            return True
        if id(value) not in seen:
            seen[id(value)] = value
            todo += _leads_to(value)
    return False


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses.
def pytest_collection_modifyitems(items):
    function_reaches_one = cache(reaches_a_compiler)
    for item in items:
        functions = [item.function]
        for fixtures in item._fixtureinfo.name2fixturedefs.values():
            functions += [fixture.func for fixture in fixtures]
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if not (any(map(function_reaches_one, functions)) or reaches_a_compiler(parameters)):
            item.add_marker(pytest.mark.no_compiler)


@pytest.fixture(scope="session")
def decoy_compilers(tmp_path_factory):
    """A folder with a namesake of each compiler on `PATH`, which only notes in `started` that it was run."""
    folder = tmp_path_factory.mktemp("decoys")
    started = shlex.quote(str(folder / "started"))
    for place in os.get_exec_path():
        for program in Path(place).glob("*"):
            if COMPILER.fullmatch(program.name):
                decoy = folder / program.name
                decoy.write_text(f"#!/bin/sh\necho {program.name} >>{started}\nexit 1\n")
                decoy.chmod(0o755)
    return folder


@pytest.fixture(autouse=True)
def hold_to_the_marker(request, decoy_compilers):
    if not request.node.get_closest_marker("no_compiler"):
        yield
        return
    started = decoy_compilers / "started"
    started.write_text("")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compilers, "forbidden", True)
        patch.setenv("PATH", str(decoy_compilers), prepend=os.pathsep)
        yield
    if names := started.read_text().split():
        pytest.fail(f"the test ran {names[0]}, so it must call support.compilers.tool({names[0]!r})")
