"""portfix works away from its checkout, helper headers included."""

import os
import shutil
import subprocess
import sys

import pytest
from support.command import NEEDS_HELPER, REPOSITORY, make_files
from support.compilers import tool
from support.emulated import RUNTIME
from support.git import repository


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(scripts, *arguments):
    """Our own pip works on the new environment, which saves installing one there."""
    call(sys.executable, "-m", "pip", "--python", scripts / "python", *arguments)


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """Those of an installed wheel that was made from a git URL, and whose sources are gone."""
    tmp_path = tmp_path_factory.mktemp("installed")
    unwanted = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "tests")
    source = shutil.copytree(REPOSITORY, tmp_path / "source", ignore=unwanted)
    shutil.copy(REPOSITORY / ".gitignore", source)
    repository(source)
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    scripts = tmp_path / "venv" / "bin"
    pip(scripts, "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{source.as_uri()}")
    pip(scripts, "install", "--no-compile", *tmp_path.glob("*.whl"))
    shutil.rmtree(source)
    return scripts


def test_the_example_is_migrated_built_and_run(tmp_path, scripts, monkeypatch):
    monkeypatch.setenv("HIPCC", str(tool("hipcc-6.4")))
    monkeypatch.setenv("LIBRARY_PATH", str(RUNTIME))
    tree = shutil.copytree(REPOSITORY / "examples" / "heat", tmp_path / "heat")
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    call(scripts / "portfix", "migrate", cwd=tree)
    call("make", "-j2", "USE_HIP=1", "HIP_ARCH=gfx942", cwd=tree)
    assert call(scripts / "portfix", "run", "--", "./heat", cwd=tree) == "total heat: 1716.7\n"  # As on an H200.


def test_an_installed_wheel_and_the_example_plugin_fix_a_file(tmp_path, scripts):
    plugin = shutil.copytree(REPOSITORY / "examples" / "plugin", tmp_path / "plugin")
    project = make_files(tmp_path / "project", {"k.cu": NEEDS_HELPER})
    call(scripts / "portfix", "apply", cwd=project)
    assert "portfix::clamp" in (project / "k.cu").read_text()
    assert "const T& clamp(" in (project / "portfix_clamp.h").read_text()
    assert call(scripts / "portfix", "rules") == call(sys.executable, "-m", "portfix", "rules")

    pip(scripts, "install", "--no-compile", plugin)
    assert "thread-synchronize" in call(scripts / "portfix", "rules")
    call(scripts / "portfix", "apply", cwd=make_files(project, {"main.cu": "void f() { cudaThreadSynchronize(); }\n"}))
    assert (project / "main.cu").read_text() == "void f() { cudaDeviceSynchronize(); }\n"
