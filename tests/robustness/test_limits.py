"""Files that nobody would write by hand. The CPU and memory caps turn a run that never ends into a failure."""

import json
import random

import pytest
from support.command import ALIGNAS, ALIGNAS_FIXED, NEEDS_HELPER, after_a_prelude, make_files, portfix
from support.compilers import tool

TRIGGERS = ALIGNAS + NEEDS_HELPER + "__device__ float4 s(int v) { return {__shfl_xor_sync(~0u, v, 1)}; }\n"
PYTHON = "import torch\nassert torch.version.cuda\n"
PINNED = "/opt/rocm-6.1.0"
MANY = 100_000
TOO_DEEP = "brackets are nested more than 256 deep"
SET_CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
"""


def capped(*arguments, cwd):
    return after_a_prelude(SET_CAPS, *arguments, cwd=cwd)


def applied(folder, files, *options):
    """Whatever becomes of these files, the one beside them is fixed."""
    make_files(folder, {**files, "z.cu": ALIGNAS})
    result = capped("apply", "--output-format", "json", *options, cwd=folder)
    assert (folder / "z.cu").read_text() == ALIGNAS_FIXED
    return result


SKIPPED = {
    "nested parentheses": ("a.cu", lambda: f"{TRIGGERS}int x = {'(' * MANY}1{')' * MANY};", TOO_DEEP),
    "unclosed parentheses": ("a.cu", lambda: f"{TRIGGERS}int x = {'(' * MANY}", TOO_DEEP),
    "parentheses that no rule asks about": ("a.cu", lambda: f"int x = {'(' * MANY}", TOO_DEEP),
    "#if that no rule asks about": ("a.cu", lambda: "#if A\n" * 20_000 + "f();", "`#if` directives are nested"),
    "unclosed braces in a macro": ("a.cu", lambda: f"{TRIGGERS}#define X {'{' * MANY}", TOO_DEEP),
    "a sum": ("a.cu", lambda: f"{TRIGGERS}int x = {'1 + ' * MANY}1;", "nested too deeply"),
    "open templates": ("a.cu", lambda: f"{TRIGGERS}int x = {'a<' * MANY};", TOO_DEEP),
    "nested #if": ("a.cu", lambda: "#if A\n" * 20_000 + TRIGGERS + "#endif\n" * 20_000, "`#if` directives are nested"),
    "table": ("a.cu", lambda: f"{TRIGGERS}int t[] = {{{'0x12, ' * 10_000_000}}};", "larger than 8 MB"),
    "noise after code": (
        "a.cu",
        lambda: TRIGGERS.encode() + random.Random(1).randbytes(10**6).replace(b"\0", b""),
        "not text",
    ),
    "a table of calls": ("a.cu", lambda: f"{TRIGGERS}int t[] = {{{'f(),' * 250_000}}};", "too long"),
    "random bytes": ("a.cu", lambda: random.Random(1).randbytes(1_000_000), "it is not text"),
    "parentheses in Python": ("a.py", lambda: f"{PYTHON}x = {'(' * MANY}1{')' * MANY}\n", TOO_DEEP),
    "operators in Python": ("a.py", lambda: f"{PYTHON}x = {'-' * MANY}1\n", "nested too deeply"),
    "a sum in Python": ("a.py", lambda: f"{PYTHON}x = {'1 + ' * MANY}1\n", "nested too deeply"),
    "a long setup.py": ("setup.py", lambda: PYTHON + "x = [f(1), g(2)]\n" * 75_000, "more than 320,000 tokens"),
    "parentheses in CMake": ("a.cmake", lambda: f"set(R {PINNED})\nif{'(' * MANY}", "nested too deeply"),
    "brackets in Cargo.toml": ("Cargo.toml", lambda: f"[package]\nx = {'[' * MANY}", "nested too deeply"),
}


@pytest.mark.parametrize("case", SKIPPED)
def test_a_file_past_a_limit_is_skipped_with_its_cause(tmp_path, case):
    name, content, cause = SKIPPED[case]
    result = applied(tmp_path, {name: content()})
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert result.err.startswith(f"error: {name}: ")
    assert cause in result.err


@pytest.mark.parametrize(
    "rest",
    [
        "/* " * MANY,
        '"' * MANY + "\n" + "'" * MANY,
        'R"x(' * MANY,
        ")" * MANY,
        f"int t[][2] = {{{'{A, 1}, B, ' * 500_000}}};",
        f"int t[] = {{{'0x12, ' * 1_000_000}}};",
        "#define A B\n#define B A\n#define F(x) F(F(x))\n#if A && F(1)\nA void f() { A; F(B); }\n#endif\n",
        "".join(f"#define M{at} M{at + 1} + M{at + 1}\n" for at in range(60)) + "#if M0\nint a[M0];\n#endif\n",
        '#include "a.cu"\n#include "b.h"\n',
        '#include "deep.h"\n#include "noise.h"\n',
    ],
    ids=[
        "comments",
        "quotes",
        "raw strings",
        "closers",
        "table of names",
        "table",
        "macro cycle",
        "macro bomb",
        "include cycle",
        "bad headers",
    ],
)
def test_what_stands_before_the_trouble_is_still_fixed(tmp_path, rest):
    headers = {
        "b.h": '#include "c.h"\n',
        "c.h": '#include "b.h"\n',
        "deep.h": TRIGGERS + "(" * MANY,
        "noise.h": b"\0\1\2",
    }
    result = applied(tmp_path, {"a.cu": TRIGGERS + rest, **headers}, "--exclude", "deep.h,noise.h")
    assert (result.status, result.err) in ((0, ""), (1, ""))
    assert ALIGNAS_FIXED in (tmp_path / "a.cu").read_text()


@pytest.mark.parametrize("name", ["a.sh", "Makefile", "Dockerfile"])
def test_other_build_files_with_endless_brackets(tmp_path, name):
    result = applied(tmp_path, {name: f"ROCM={PINNED}\nx={'$(' * MANY}\n"})
    assert (result.status, result.err) in ((0, ""), (1, "")) or f"error: {name}: skipped" in result.err


@pytest.mark.parametrize(
    "variables",
    ["".join(f"V{at} = $(V{at + 1})\n" for at in range(3000)), f"V0 = {'$(' * MANY}a{')' * MANY}\n"],
    ids=["a chain", "nested references"],
)
def test_a_makefile_with_endless_variables_is_migrated(tmp_path, variables):
    make_files(tmp_path, {"Makefile": f"{variables}all:\n\tnvcc $(V0) a.cu\n", "a.cu": "\n"})
    assert capped("migrate", cwd=tmp_path).status == 0
    assert "/source/hip.mk" in (tmp_path / "Makefile").read_text()


def test_deeply_nested_compile_commands(tmp_path):
    make_files(tmp_path, {"compile_commands.json": "[" * MANY + "]" * MANY, "a.cu": ALIGNAS})
    result = capped("verify", "--compiler", tool("hipcc-7.2"), cwd=tmp_path)
    assert (result.status, result.err.split(": ")[:3]) == (2, ["error", "compile_commands.json", "invalid JSON"])
    applied(tmp_path, {})


def test_response_files_that_include_each_other(tmp_path):
    tool("g++")  # The toolkit asks it for its headers.
    make_files(tmp_path, {"a.rsp": "@a.rsp @a.rsp", "a.cu": "\n"})
    result = capped("build", "--", "nvcc", "@a.rsp", "a.cu", cwd=tmp_path)
    assert "nvcc fatal: response files include one another" in result.err


def test_links_that_lead_in_a_circle(tmp_path):
    (tmp_path / "folder").symlink_to(".")
    (tmp_path / "one.h").symlink_to("other.h")
    (tmp_path / "other.h").symlink_to("one.h")
    result = applied(tmp_path, {"a.cu": '#include "one.h"\n#include "folder/folder/a.cu"\n' + TRIGGERS})
    assert result.err.count("too many levels of symbolic links") == 2
    assert ALIGNAS_FIXED in (tmp_path / "a.cu").read_text()


def test_a_file_that_takes_too_long_is_skipped(tmp_path):
    endless = """
from portfix.api import CppCodemod
class Endless(CppCodemod):
    name = "endless"
    triggers = (b"forever",)
    def check_file(self, file):
        while True:
            pass
"""
    files = {"endless.py": endless, "a.cu": "int forever;\n"}
    result = applied(tmp_path, files, "--plugin", "endless.py", "--config", "max-file-seconds=2")
    assert result.err.startswith("error: a.cu: skipped: checking it took more than 2 s")


def test_the_time_limit_stops_the_parser_too(tmp_path):
    result = applied(tmp_path, {"a.cu": TRIGGERS + "a < b ? : ; < " * 500_000}, "--config", "max-file-seconds=1")
    assert "checking it took more than 1 s" in result.err


@pytest.mark.parametrize(
    ("setting", "code"),
    [("max-nesting = 400", f"int x = {'(' * 300}1{')' * 300};\n"), ("max-file-megabytes = 10", "//" * 4_500_000)],
    ids=["nesting", "size"],
)
def test_a_setting_raises_a_limit(tmp_path, setting, code):
    make_files(tmp_path, {"a.cu": ALIGNAS + code})
    assert setting.split()[0] in portfix("check", cwd=tmp_path).err
    result = portfix("check", "--output-format", "json", cwd=make_files(tmp_path, {"portfix.toml": setting}))
    assert [item["rule"] for item in json.loads(result.out)] == ["shared-alignas"]


@pytest.mark.parametrize("value", ["0", "-1", "nan", "true", '"big"'])
def test_a_limit_has_to_be_a_positive_number(tmp_path, value):
    result = portfix("check", cwd=make_files(tmp_path, {"portfix.toml": f"max-nesting = {value}", "a.cu": ""}))
    assert "`max-nesting`: expected a number above 0" in result.err


def test_a_table_that_was_not_read_whole_is_reported_and_not_rewritten(tmp_path):
    code = f"float4 t[5000] = {{{'0, ' * 10_000}7, {'0, ' * 9_999}}};\n"
    result = applied(tmp_path, {"a.cu": code})
    assert ([item["rule"] for item in json.loads(result.out)], (tmp_path / "a.cu").read_text()) == (
        ["vector-partial-init"],
        code,
    )


def test_a_long_chain_of_includes_with_workers(tmp_path):
    chain = {f"h{at}.h": f'#include "h{at + 1}.h"\n' for at in range(600)}
    applied(tmp_path, {**chain, "a.cu": f'#include "h0.h"\n{ALIGNAS}'}, "-j2")
    assert ALIGNAS_FIXED in (tmp_path / "a.cu").read_text()


def test_no_summary_hides_that_a_file_was_skipped(tmp_path):
    endless = f"{TRIGGERS}if{'(' * MANY}"
    make_files(tmp_path, {"a.cu": ALIGNAS, "b.cu": endless, "CMakeLists.txt": f"project(p CUDA)\nif{'(' * MANY}"})
    portfix("patches", "-o", "out", cwd=tmp_path)
    assert "(but for b.cu, which could not be checked)" in (tmp_path / "out/pull-request.md").read_text()
    summary = portfix("migrate", cwd=tmp_path).out
    assert "Skipped because of an error: b.cu." in summary
    assert "CMakeLists.txt was not changed" in summary
