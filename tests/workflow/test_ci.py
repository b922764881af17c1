"""SARIF, annotations, the pre-commit hooks, the workflow example and shell completion."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from support.command import ALIGNAS, ALIGNAS_FIXED, NEEDS_HELPER, REPOSITORY, findings, make_files, portfix, snapshot
from support.git import commit_all, repository
from support.schemas import validate

from portfix.core.language import Language, language_of

NON_ASCII = '__global__ void k() { puts("größe 🙂"); /* 共享 */ __shared__ alignas(16) float s[4]; }\n'


def sarif(top, *arguments):
    document = json.loads(portfix("check", "--output-format", "sarif", *arguments, cwd=top).out)
    validate(document, "sarif-2.1.0")
    return document["runs"][0]


def with_sarif_fixes(files, run):
    """Reads the fixes as the standard says, with nothing of portfix's."""
    assert run["columnKind"] == "unicodeCodePoints"
    edits = {}
    for change in (
        item for result in run["results"] for fix in result.get("fixes", ()) for item in fix["artifactChanges"]
    ):
        edits.setdefault(unquote(change["artifactLocation"]["uri"]), []).extend(change["replacements"])
    result = dict(files)
    for name, replacements in edits.items():
        text = files.get(name, b"").decode()
        starts = [0, *(end.end() for end in re.finditer("\r\n|\n|\r", text))]

        def extent(item, starts=starts):
            region = item["deletedRegion"]
            return [starts[region[f"{end}Line"] - 1] + region[f"{end}Column"] - 1 for end in ("start", "end")]

        for item in sorted(replacements, key=extent, reverse=True):
            start, end = extent(item)
            text = text[:start] + item["insertedContent"]["text"] + text[end:]
        result[name] = text.encode()
    return result


def test_sarif_fixes_reproduce_apply(tmp_path):
    top = make_files(
        tmp_path, {"a b/ü.cu": NON_ASCII + NEEDS_HELPER, "crlf.cu": NEEDS_HELPER.replace("\n", "\r\n") * 2}
    )
    before, run = snapshot(top), sarif(top)
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"]["startColumn"] > NON_ASCII.index("*/")
    portfix("apply", cwd=top)
    assert with_sarif_fixes(before, run) == snapshot(top) != before


def test_sarif_fixes_reproduce_apply_for_every_hazard(tmp_path):
    top = shutil.copytree(REPOSITORY / "tests" / "hazards", tmp_path / "top")
    before, run = snapshot(top), sarif(top, "--unsafe-fixes")
    assert [item["ruleId"] for item in run["results"]] == [item["rule"] for item in findings(top)]
    portfix("apply", "--unsafe-fixes", cwd=top)
    assert with_sarif_fixes(before, run) == snapshot(top)


def test_sarif_doubles_braces_which_would_be_placeholders(tmp_path):
    top = make_files(tmp_path, {"k.cu": "int x;  // portfix: ignore[{0}]\n"})
    assert "`{{0}}`" in sarif(top)["results"][0]["message"]["text"]


def test_sarif_of_a_clean_tree_and_of_a_failed_run(tmp_path):
    assert sarif(make_files(tmp_path, {"k.cu": ALIGNAS_FIXED}))["results"] == []
    assert not sarif(tmp_path, "gone.cu")["invocations"][0]["executionSuccessful"]


def test_annotations_name_files_from_the_top_of_the_repository(tmp_path):
    top = repository(tmp_path, {"src/a,b.cu": ALIGNAS})
    result = portfix("check", "--output-format", "github", cwd=top / "src")
    assert result.status == 1
    assert re.fullmatch(
        r"::error title=portfix \(shared-alignas\),file=src/a%2Cb.cu,line=1,endLine=1,col=\d+,endColumn=\d+::.+\n",
        result.out,
    )


def test_the_hooks_run_under_pre_commit(tmp_path):
    unwanted = shutil.ignore_patterns(".git", ".venv", ".*_cache", "build", "*.egg-info", "__pycache__", "tests")
    hooks = repository(shutil.copytree(REPOSITORY, tmp_path / "hooks", ignore=unwanted))
    revision = (hooks / ".git" / "refs" / "heads" / "main").read_text().strip()
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": [{"id": "portfix"}, {"id": "portfix-apply"}]}]}
    files = {"K.CU": ALIGNAS, "notes.txt": ALIGNAS, "vendor/v.cu": ALIGNAS, "portfix.toml": 'exclude = ["vendor"]\n'}
    top = repository(tmp_path / "top", {**files, ".pre-commit-config.yaml": json.dumps(config)})

    def hook(name):
        command = [sys.executable, "-m", "pre_commit", "run", "--all-files", name]
        environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache"), "PIP_COMPILE": "no"}
        return subprocess.run(command, cwd=top, env=environment, capture_output=True, text=True)

    failed = hook("portfix")
    assert (failed.returncode, failed.stdout.count("shared-alignas")) == (1, 1), failed.stdout
    assert "files were modified" in hook("portfix-apply").stdout
    assert (top / "K.CU").read_text() == ALIGNAS_FIXED
    commit_all(top)
    assert hook("portfix").returncode == 0


@pytest.mark.parametrize(
    "name",
    [
        *(f"sub/{language.typical_name}" for language in Language),
        *("a.HPP", "a.c++", "a.cuinl", "a.mk", "x.cmake", "GNUmakefile", "Makefile.rocm", "a.dockerfile", "make.inc"),
        *(".github/workflows/a.yml", "Jenkinsfile", "README.md", "a.yml", "Makefile.orig", "pyproject.toml", "a.txt"),
    ],
)
def test_the_hooks_take_the_files_that_portfix_reads(name):
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert {bool(re.search(hook["files"], name)) for hook in hooks} == {language_of(name) is not None}


def test_the_workflow_example_is_valid_and_its_commands_run(tmp_path):
    workflow = yaml.safe_load((REPOSITORY / "examples" / "ci" / "portfix.yml").read_text())
    workflow["on"] = workflow.pop(True)  # To YAML 1.1, `on` is a truth value.
    validate(workflow, "github-workflow")
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    top = make_files(repository(tmp_path, {"old.cu": ALIGNAS}), {"new.cu": ALIGNAS})
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "BASE": "main"}
    gate, scan = (
        subprocess.run(step["run"], shell=True, cwd=top, env=environment, capture_output=True, text=True)
        for step in steps
        if step.get("run", "").startswith("portfix check")
    )
    assert (gate.returncode, re.findall("file=([^,]+)", gate.stdout), scan.returncode) == (1, ["new.cu"], 0)
    assert len(json.loads((top / "portfix.sarif").read_text())["runs"][0]["results"]) == 2


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("portfix pat", "patches"),
        ("portfix check --select asm,shared-al", "asm,shared-alignas"),
        ("portfix explain device-cl", "device-clamp"),
    ],
)
def test_completion_in_bash(line, offered):
    script = f"""
        eval "$(portfix --show-completion bash)"
        COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}
        _portfix_completion portfix; echo "${{COMPREPLY[@]}}"
    """
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=environment, text=True).split() == [offered]


@pytest.mark.parametrize(
    ("comment", "left"),
    [
        ("// portfix: ignore[shared-alignas]", None),
        ("// portfix: ignore", None),
        ("// portfix: ignore[device-clamp, shared-alignas]", "// portfix: ignore[shared-alignas]"),
    ],
)
def test_a_suppression_is_reported_once_it_is_not_needed(tmp_path, comment, left):
    make_files(
        tmp_path, {"needed.cu": f"{ALIGNAS.strip()}  {comment}\n", "stale.cu": f"{ALIGNAS_FIXED.strip()}  {comment}\n"}
    )
    assert portfix("apply", "--select", "unused-suppression", cwd=tmp_path).status == 0
    assert (tmp_path / "stale.cu").read_text() == ALIGNAS_FIXED
    assert (tmp_path / "needed.cu").read_text() == f"{ALIGNAS.strip()}  {left or comment}\n"


def test_a_suppression_for_another_rocm_is_kept(tmp_path):
    make_files(tmp_path, {"k.cu": f"{ALIGNAS.strip()}  // portfix: ignore[shared-alignas]\n"})
    assert findings(tmp_path, "--rocm", "7.2") == []
