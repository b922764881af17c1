"""The options that every command which reads source files takes."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from portfix.cli import windows
from portfix.cli.console import print_errors
from portfix.core.errors import PortfixError
from portfix.engine.registry import Registry
from portfix.workflows.runner import Runner
from portfix.workspace.settings_files import SettingsFinder
from portfix.workspace.workspace import Workspace

Names = list[str] | None
DryRun = Annotated[bool, Option("--dry-run", "--diff", help="Write nothing; print a patch.")]
UnsafeFixes = Annotated[bool | None, Option(help="Also make the fixes that rest on a guess.", show_default=False)]
Config = Annotated[Names, Option(metavar="FILE|KEY=VALUE", help="A settings file, or one setting in TOML.")]
Isolated = Annotated[bool, Option("--isolated", help="Read no settings files.")]
Plugins = Annotated[Names, Option("--plugin", metavar="FILE.py", help="Also load the codemods in this file.")]


def load_registry(plugins: Names) -> Registry:
    return Registry.installed([Path(os.path.abspath(name)) for name in plugins or ()])


def complete_rule(incomplete: str) -> list[str]:
    earlier, comma, last = incomplete.rpartition(",")
    return [earlier + comma + name for name in sorted(Registry.installed().schema.selectors) if name.startswith(last)]


def _rules(help_text: str) -> Any:
    return Option(metavar="RULES", help=help_text, autocompletion=complete_rule)


@dataclass(frozen=True)
class Common:
    # As strings, since typer would refuse the whole run over one unreadable `Path`.
    paths: Annotated[Names, Argument(help="Files and folders. [default: .]", show_default=False)] = None
    select: Annotated[Names, _rules("Run only these rules or groups, or ALL.")] = None
    extend_select: Annotated[Names, _rules("Run these too.")] = None
    ignore: Annotated[Names, _rules("Do not run these.")] = None
    exclude: Annotated[Names, Option("--exclude", "--extend-exclude", metavar="PATTERNS", help="Skip these files.")] = (
        None
    )
    force_exclude: Annotated[bool, Option("--force-exclude", help="Skip excluded files even if they are named.")] = (
        False
    )
    respect_gitignore: Annotated[
        bool | None, Option(help="Skip what git ignores. [default: on]", show_default=False)
    ] = None
    rocm: Annotated[str | None, Option(metavar="VERSIONS", help="The ROCm to aim at: 6.4, 6.2-7.2, >=6.2 or auto.")] = (
        None
    )
    arch: Annotated[Names, Option(metavar="GFX", help="The GPUs to aim at, such as gfx942.")] = None
    compile_commands: Annotated[
        str | None,
        Option(metavar="FILE", help="A compile_commands.json. [default: in the project or its build folder]"),
    ] = None
    config: Config = None
    isolated: Isolated = False
    plugin: Plugins = None
    no_cache: Annotated[bool, Option("--no-cache", help="Check every file anew, and store nothing.")] = False
    jobs: Annotated[
        int | None, Option("--jobs", "-j", metavar="N", min=1, help="Processes to use. [default: one for each core]")
    ] = None

    def settings_finder(self, registry: Registry, unsafe_fixes: bool | None = None) -> SettingsFinder:
        overrides: dict[str, object] = {}
        files = []
        for entry in self.config or ():
            if re.match(r"[\w-]+\s*=", entry) and not os.path.exists(entry):
                overrides |= _inline_setting(entry)
            else:
                files.append(Path(os.path.abspath(entry)))
        if len(files) > 1:
            raise PortfixError("--config takes only one settings file")
        lists = {
            "select": self.select,
            "extend-select": self.extend_select,
            "ignore": self.ignore,
            "extend-exclude": self.exclude,
            "arch": [arch for arch in split(self.arch) if not arch.startswith("sm_")],  # Those are for nvcc.
        }
        overrides |= {key: split(values) for key, values in lists.items() if values}
        single = {"rocm": self.rocm, "respect-gitignore": self.respect_gitignore, "unsafe-fixes": unsafe_fixes}
        single["compile-commands"] = self.compile_commands
        overrides |= {key: value for key, value in single.items() if value is not None}
        return SettingsFinder(registry.schema, overrides, next(iter(files), None), self.isolated)

    def runner(self, unsafe_fixes: bool | None = None) -> Runner:
        registry = load_registry(self.plugin)
        try:
            finder = self.settings_finder(registry, unsafe_fixes)
        except PortfixError:
            print_errors(registry.errors)  # They may be why a rule is unknown.
            raise
        given = [Path(name) for path in self.paths or ["."] for name in windows.expanded(path)]
        workspace = Workspace(given, finder, self.force_exclude)
        runner = Runner(workspace, registry, self.jobs)
        if self.no_cache:
            runner.uses_cache = False
        return runner


def split(values: Names) -> list[str]:
    parts = ",".join(values or ()).split(",")
    return [part.strip() for part in parts if part.strip()]


def _inline_setting(entry: str) -> dict[str, object]:
    try:
        return tomllib.loads(entry)
    except tomllib.TOMLDecodeError:
        key, _, value = entry.partition("=")  # The shell has usually eaten the quotes.
        return {key.strip(): value.strip()}
