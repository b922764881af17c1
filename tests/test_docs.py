"""The docs show only what works. Builds and installs that they mention are run in tests/migrate and tests/cli."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import REPOSITORY, make_files, portfix
from support.compilers import hipcc, tool
from support.git import repository
from support.toolkit import variables

from portfix.config.settings import Settings
from portfix.core.errors import PortfixError
from portfix.engine.registry import Registry
from portfix.testing import verify_example

PAGES = {
    path.relative_to(REPOSITORY).as_posix(): path
    for pattern in ("*.md", "docs/*.md")
    for path in sorted(REPOSITORY.glob(pattern))
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page].read_text())


def commands(page):
    return [
        line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith(("portfix ", "git "))
    ]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)))
def test_commands_run(tmp_path, page):
    top, rocm = tmp_path / "clone", make_files(tmp_path / "rocm", {".info/version": "6.4.3\n"})
    shutil.copytree(REPOSITORY / "examples", top / "examples")
    repository(top)
    for command in commands(page):
        if " verify " in command:
            (rocm / "bin").mkdir()
            (rocm / "bin" / "hipcc").symlink_to(tool("hipcc-6.4"))
        if "build.log" in command:
            make_files(top, {"build.log": hipcc("hipcc-6.4", REPOSITORY / "examples" / "row_sums.cu").log})
        path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
        environment = {**os.environ, "PATH": path, "ROCM_PATH": str(rocm)}
        done = subprocess.run(command, shell=True, cwd=top, env=environment, capture_output=True, text=True)
        assert done.stdout or done.stderr or re.search(r"^git |>|--diff-base", command), f"{command} said nothing"
        assert done.returncode in (0, 1), f"{command}\n{done.stderr}"
        assert not re.search("(?m)^(Traceback|error: |fatal: )", done.stderr), f"{command}\n{done.stderr}"


def test_the_readme_shows_a_real_patch():
    patch = portfix("apply", "--dry-run", "examples", cwd=REPOSITORY).out
    assert set(blocks("README.md", "diff")[0].splitlines()) <= set(patch.splitlines())


@pytest.mark.parametrize(
    "block", blocks("docs/writing-a-codemod.md", "python"), ids=["name", "shape", "keyword", "launch", "python"]
)
def test_the_sample_codemods_work(block):
    names = {}
    exec(block, names)
    *_, rule = names.values()
    assert rule.examples
    for example in rule.examples:
        verify_example(rule, example)


SESSIONS = [(page, block) for page in PAGES for block in blocks(page, "console")]


@pytest.mark.parametrize(("page", "block"), SESSIONS, ids=[page for page, _ in SESSIONS])
def test_commands_print_what_the_docs_show(tmp_path, overlay, page, block):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    repository(tmp_path)
    folder = tmp_path
    environment = os.environ | (variables("hipcc-6.4", ["gfx942"]) if "$ portfix build" in block else {})
    for program, arguments, shown in re.findall(r"(?m)^\$ (\w+) (.*)\n((?:(?!\$ ).*\n)*)", block):
        if program == "cd":
            folder /= arguments
        elif program == "portfix":
            result = portfix(*arguments.split(), cwd=folder, env=environment)
            assert [line.rstrip() for line in (result.out + result.err).splitlines()] == shown.splitlines()


def test_the_settings_that_are_listed_exist(tmp_path):
    (sample,) = blocks("docs/settings.md", "toml")
    assert portfix("check", cwd=make_files(tmp_path, {"portfix.toml": sample, "a.cu": ""})).status == 0
    cells = re.findall(r"(?m)^\| (`.*?) \|", PAGES["docs/settings.md"].read_text())
    for key in re.findall(r"[\w-]+", " ".join(cells)):
        with pytest.raises(PortfixError, match=f"`{key}`: expected"):
            Registry.installed().schema.updated(Settings(), {key: None}, tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
