"""`portfix patches`."""

import shutil

import pytest
from support.command import ALIGNAS, NEEDS_HELPER, REPOSITORY, make_files, portfix, snapshot
from support.compilers import hipcc, nvcc, passing, tool
from support.git import git, repository
from support.saved_forms import FORMS

from portfix.engine.registry import Registry

THREE_RULES = """\
#include <algorithm>
// {word}
__global__ void k(int* p) {{
  __shared__ alignas(16) int s[4];
  *p = std::clamp(__shfl_xor_sync(0xffffffff, *p, 1), 0, p[1]);  // {word}
}}
"""
PLAIN = THREE_RULES.format(word="word")


def series(top, *arguments, inside="."):
    folder = top.with_name("series")
    result = portfix("patches", "-o", folder, *arguments, cwd=top / inside)
    assert result.status == 0, result.err
    return sorted(folder.glob("*.patch"))


def assert_series_agrees(top, *arguments, inside="."):
    twin, before = shutil.copytree(top, top.with_name("twin")), snapshot(top)
    patches = series(top, *arguments, inside=inside)
    assert snapshot(top) == before
    git("am", *patches, cwd=top / inside)
    portfix("apply", *arguments, cwd=twin / inside)
    assert snapshot(top) == snapshot(twin) != before
    return patches


@pytest.mark.parametrize("form", FORMS)
def test_git_am_gives_what_apply_gives(tmp_path, form):
    assert len(assert_series_agrees(repository(tmp_path / "top", {"k.cu": FORMS[form](THREE_RULES)}))) == 3


def test_where_the_checkout_adds_the_carriage_returns(tmp_path):
    assert_series_agrees(
        repository(tmp_path / "top", {"k.cu": FORMS["crlf"](THREE_RULES)}, **{"core.autocrlf": "true"})
    )


def test_from_a_subfolder(tmp_path):
    top = repository(tmp_path / "top", {"src/src/k.cu": PLAIN, "other.cu": ALIGNAS})
    assert_series_agrees(top, inside="src")
    assert (top / "other.cu").read_text() == ALIGNAS


def test_every_hazard_at_once(tmp_path):
    top = repository(shutil.copytree(REPOSITORY / "tests" / "hazards", tmp_path / "top"))
    patches = assert_series_agrees(top, "--unsafe-fixes")
    assert len({path.name[5:] for path in patches}) == len(patches) > 25


def test_a_helper_comes_with_the_first_commit_that_needs_it(tmp_path):
    top = repository(tmp_path / "top", {"k.cu": PLAIN})
    for patch in series(top):
        git("am", patch, cwd=top)
        text = (top / "k.cu").read_text()
        for name, use in (("portfix_clamp.h", "portfix::clamp"), ("portfix_warp.h", "PORTFIX_SHFL")):
            assert (use in text) == (name in text) == (top / name).exists()


def test_the_example_compiles_no_worse_after_each_commit(tmp_path):
    top = tmp_path / "top"
    repository(top, {path.name: path.read_bytes() for path in (REPOSITORY / "examples").glob("*.[ch]*")})
    units = sorted(top.glob("*.cu"))
    compiles = {unit: hipcc("hipcc-6.4-gcc14", unit).ok for unit in units}
    assert not any(compiles.values())
    for patch in series(top):
        git("am", patch, cwd=top)
        changed = git("diff", "--name-only", "HEAD~", cwd=top).split()
        for unit in (item for item in units if item.name in changed or "gpu.h" in changed):
            passing(nvcc(unit))
            after = hipcc("hipcc-6.4-gcc14", unit)
            assert after.ok or not compiles[unit], after.log
            compiles[unit] = after.ok
    assert all(compiles.values())


def test_the_message_and_the_author(tmp_path):
    top = repository(tmp_path / "top", {"k.cu": ALIGNAS}, **{"user.name": "Tëst, Authör"})
    git("am", *series(top), cwd=top)
    author, subject, body = git("log", "-1", "--format=%an <%ae>%n%s%n%b", cwd=top).split("\n", 2)
    assert author == "Tëst, Authör <test@example.invalid>"
    assert subject == Registry.installed().named("shared-alignas").commit.partition("\n")[0]
    assert "ROCm" in body
    assert "'alignas' attribute cannot be applied to types" in body


def test_every_rule_with_a_fix_says_why_it_keeps_behaviour():
    fixing = [rule for rule in Registry.installed().rules if any(example.after for example in rule.examples)]
    assert [rule.name for rule in fixing if not rule.commit.partition("\n\n")[2].strip()] == []
    assert [rule.name for rule in fixing if len(rule.commit.partition("\n")[0]) > 72] == []


def test_the_description_claims_no_test_that_was_not_run(tmp_path):
    top = repository(
        tmp_path / "top", {"k.cu": PLAIN, "tensor.cu": '__device__ void f() { asm("wgmma.fence.sync.aligned;"); }\n'}
    )
    series(top)
    text = (tmp_path / "series" / "pull-request.md").read_text()
    headings = [line[3:] for line in text.splitlines() if line.startswith("## ")]
    assert headings == ["Motivation", "Changes", "What needs review", "What was left", "Testing"]
    assert "neither compiled nor run" in text
    assert "`tensor.cu:1`" in text.partition("What was left")[2]


def test_the_description_has_the_real_compile_results(tmp_path):
    top = repository(tmp_path / "top", {"k.cu": f"#include <hip/hip_runtime.h>\n{ALIGNAS}"})
    series(top, "--verify", "--compiler", tool("hipcc-6.4"), "--arch", "gfx90a")
    testing = (tmp_path / "series" / "pull-request.md").read_text().partition("## Testing")[2]
    header, _, row = (line.strip("| ").split(" | ") for line in testing.splitlines() if line.startswith("|"))
    assert "hipcc-6.4" in row[0]
    assert dict(zip(header, row, strict=True))["Fixed"] == "1"
    assert "nvcc" not in testing


def test_a_branch_leaves_the_working_tree_and_the_index(tmp_path):
    top = repository(tmp_path / "top", {"src/k.cu": FORMS["crlf"](THREE_RULES), "notes": "a"})
    twin = shutil.copytree(top, tmp_path / "twin")
    make_files(top, {"notes": "staged"})
    git("add", "notes", cwd=top)
    before = snapshot(top), (top / ".git" / "index").read_bytes()
    assert portfix("patches", "--branch", "rocm/fixes", cwd=top / "src").status == 0
    assert (snapshot(top), (top / ".git" / "index").read_bytes()) == before
    assert git("branch", "--show-current", cwd=top) == "main\n"
    assert git("rev-list", "--count", "main..rocm/fixes", cwd=top) == "3\n"
    git("checkout", "--force", "rocm/fixes", cwd=top)
    portfix("apply", cwd=twin)
    assert snapshot(top) == snapshot(twin)


@pytest.mark.parametrize(("name", "cause"), [("main", "exists already"), ("a..b", "no name"), ("-f", "no name")])
def test_a_bad_branch_is_refused(tmp_path, name, cause):
    result = portfix("patches", f"--branch={name}", cwd=repository(tmp_path, {"k.cu": ALIGNAS}))
    assert result.status == 2
    assert cause in result.err


def test_a_second_run_replaces_the_series_but_no_edit_of_it(tmp_path):
    top = repository(tmp_path / "top", {"k.cu": ALIGNAS + NEEDS_HELPER})
    assert len(series(top)) == 2
    assert len(series(top, "--select", "shared-alignas")) == 1
    description = tmp_path / "series" / "pull-request.md"
    description.write_text(description.read_text() + "My own words.\n")
    before = snapshot(description.parent)
    result = portfix("patches", "-o", description.parent, cwd=top)
    assert (result.status, snapshot(description.parent)) == (2, before)
    assert "pull-request.md: it was edited" in result.err


def test_outside_a_repository(tmp_path):
    top = make_files(tmp_path / "top", {"k.cu": PLAIN})
    patches = series(top)
    git("am", *patches, cwd=repository(top))
    assert portfix("check", cwd=top).status == 0
