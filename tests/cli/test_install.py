"""portfix works away from its checkout, helper headers included."""

import shutil
import subprocess
import sys

import pytest
from support.command import NEEDS_HELPER, REPOSITORY, make_files
from support.compilers import tool


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_copy_fixes_a_file(tmp_path, way):
    unwanted = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "tests")
    source = shutil.copytree(REPOSITORY, tmp_path / "source", ignore=unwanted)
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    scripts = tmp_path / "venv" / "bin"
    if way == "wheel":
        call(scripts / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        git = (tool("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
            call(*git, *step, cwd=source)
        requirement = f"git+{source.as_uri()}"
    call(scripts / "pip", "install", "--no-compile", requirement)
    shutil.rmtree(source)

    project = make_files(tmp_path / "project", {"k.cu": NEEDS_HELPER})
    call(scripts / "portfix", "apply", cwd=project)
    assert "portfix::clamp" in (project / "k.cu").read_text()
    assert "const T& clamp(" in (project / "portfix_clamp.h").read_text()
    assert call(scripts / "portfix", "rules") == call(sys.executable, "-m", "portfix", "rules")
