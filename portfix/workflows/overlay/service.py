"""The program that the stand-in for nvcc runs: it reads a unit as JSON, and writes its copies to a file."""

import json
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.engine.registry import Registry
from portfix.toolkit.folder import Mode
from portfix.toolkit.nvcc.fixes import Answer
from portfix.toolkit.nvcc.record import Unit, stamp_of
from portfix.toolkit.recipe import Recipe
from portfix.workflows.overlay.copies import copies_for
from portfix.workspace.settings_files import FILE_NAMES


def main(answer_file: str) -> None:
    question = json.load(sys.stdin)
    unit = Unit(**question["unit"])
    mode, *extras = question["recipe"]
    try:
        answer = answer_for(unit, Recipe(Mode(mode), tuple(extras)))
    except PortfixError as error:
        sys.exit(f"nvcc fatal: portfix cannot make the fixes for {unit.source}: {error}")
    Path(answer_file).write_text(json.dumps(answer._asdict()))


def answer_for(unit: Unit, recipe: Recipe) -> Answer:
    registry = Registry.installed()
    of_settings = {str(path): stamp_of(str(path)) for path in _places_of_settings(unit)}
    copies = copies_for(unit, recipe, registry)
    of_rules = {path: stamp_of(path) for path in _files_of(registry)}
    return Answer(copies, of_settings | of_rules)


def _places_of_settings(unit: Unit) -> Iterator[Path]:
    for folder in {folder for path in unit.files for folder in Path(path).parents}:
        yield from (folder / name for name in FILE_NAMES)


def _files_of(registry: Registry) -> Iterator[str]:
    """The code of the rules and of the engine, and the folder in which a new plug-in would appear."""
    packages = {"portfix", *(rule.__module__.partition(".")[0] for rule in registry.rules)}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None)
        if file and name.partition(".")[0] in packages:
            yield file
    yield sysconfig.get_path("purelib")
