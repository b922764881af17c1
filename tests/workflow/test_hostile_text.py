"""Whatever a file's name or text holds, it stays text in every output."""

import json
import re

import pytest
from markdown_it import MarkdownIt
from support.command import make_files, on_a_terminal, portfix, snapshot
from support.git import git, repository
from support.schemas import validate

HOSTILE = "%0A%s::error::`x``<img src=x onerror=1>[a](b)\x1b[31m\x1b]0;t\x07@here"
NAMES = [
    f"a\n::warning::{HOSTILE}.cu",
    "::stop-commands::x.cu",
    "\nFrom 0 Mon\n---\ndiff --git a b\r.cu",
    "##[error].cu",
]
CODE = f"""\
__global__ void k(int* p) {{ __shared__ alignas(16) float s[4]; puts("{HOSTILE}"); }}
__device__ void f() {{ asm("wgmma.{HOSTILE};"); }}  // portfix: ignore[{HOSTILE.replace("]", "")}]
"""


@pytest.fixture
def top(tmp_path):
    return repository(tmp_path / "top", dict.fromkeys(NAMES, CODE))


def assert_is_text(output):
    assert not re.search(r"[\x00-\x08\x0b-\x1f]|##\[|^\s*::", output, re.MULTILINE), output


@pytest.mark.parametrize(
    "arguments",
    [["check"], ["check", "--output-format=concise"], ["apply"], ["migrate"], ["patches", "-o", "../x\x1b"]],
)
def test_for_people(top, arguments):
    result = portfix(*arguments, cwd=top)
    assert result.status < 2, result.err
    assert_is_text(result.out + result.err)


@pytest.mark.parametrize("arguments", [["--dry-run"], ["--interactive"]])
def test_on_a_terminal(top, arguments):
    output = on_a_terminal("apply", *arguments, cwd=top, typed="n\nq\n").out
    assert "\x1b[31m" not in output
    assert_is_text(re.sub(r"\x1b\[(0|1|1;3\d)m", "", output).replace("\r\n", "\n"))


def test_in_errors_and_logs(top):
    assert_is_text(portfix("check", f"gone{NAMES[0]}", cwd=top).err)
    assert_is_text(portfix("check", "--from-log", "-", cwd=top, input=f"k.cu:1:1: error: {HOSTILE}".encode()).out)


def test_in_json_and_sarif(top):
    found = json.loads(portfix("check", "--output-format=json", cwd=top).out)
    assert {item["path"].removeprefix("./") for item in found} == set(NAMES)
    validate(json.loads(portfix("check", "--output-format=sarif", cwd=top).out), "sarif-2.1.0")


def test_in_annotations(top):
    count = len(json.loads(portfix("check", "--output-format=json", cwd=top).out))
    lines = portfix("check", "--output-format=github", cwd=top).out.split("\n")[:-1]
    assert len(lines) == count
    for line in lines:
        found = re.fullmatch(r"::(?:error|warning) title=[^:,]+,file=[^:,]+(?:,\w+=\d+)+::(.*)", line)
        assert_is_text(f"x{found[1]}")
        assert not re.search("%(?!25|0A|0D|3A|2C)", line)


def test_in_a_series(top, tmp_path):
    assert portfix("patches", "-o", "../series", cwd=top).status == 0
    git("am", *sorted((tmp_path / "series").glob("*.patch")), cwd=top)
    assert_is_text(git("log", "--format=%B", cwd=top))
    twin = make_files(tmp_path / "twin", dict.fromkeys(NAMES, CODE))
    portfix("apply", cwd=twin)
    assert snapshot(top) == snapshot(twin)

    description = (tmp_path / "series" / "pull-request.md").read_text()
    assert_is_text(description)
    page = MarkdownIt("commonmark", {"html": True}).render(description)
    assert "onerror" in page
    assert set(re.findall(r"<(\w+)", page)) <= {"h1", "h2", "p", "ul", "ol", "li", "code", "strong"}
    assert "@here" not in re.sub(r"<code>.*?</code>", "", page)


def test_in_the_migration_page(top, tmp_path):
    portfix("migrate", "--report", tmp_path / "page.html", cwd=top)
    page = (tmp_path / "page.html").read_text()
    assert "&lt;img" in page
    assert "<img" not in page
    assert "\x1b" not in page
