import json
import os
import stat

import pytest
from support.command import ALIGNAS, ALIGNAS_FIXED, NEEDS_HELPER, findings, make_files, portfix, snapshot

UNSAFE = "__global__ void k() { __shared__ float alignas(16) s[4]; }\n"


def paths(folder, *arguments):
    return [item["path"] for item in findings(folder, *arguments)]


def test_full_output(tmp_path):
    result = portfix("check", cwd=make_files(tmp_path, {"k.cu": f"\t/* é */ {ALIGNAS}"}))
    assert result.status == 1
    assert result.out.splitlines()[1:6] == [
        " --> k.cu:1:43",
        "  |",
        f"1 |     /* é */ {ALIGNAS.strip()}",
        "  | " + " " * 45 + "^" * 11,
        "help: Move `alignas` to the front",
    ]


def test_concise_json_and_statistics(tmp_path):
    make_files(tmp_path, {"a.cu": ALIGNAS, "b.cu": UNSAFE})
    assert portfix("check", "--output-format", "concise", cwd=tmp_path).out.startswith("a.cu:1:34: shared-alignas [*] ")
    assert portfix("check", "--statistics", cwd=tmp_path).out.split()[:2] == ["2", "shared-alignas"]
    summary = [
        (item["rule"], item["severity"], item["line"], item["column"], item["fix"]["safety"])
        for item in findings(tmp_path)
    ]
    assert summary == [("shared-alignas", "error", 1, 34, "safe"), ("shared-alignas", "error", 1, 40, "unsafe")]


def test_apply_leaves_unsafe_fixes_and_lists_them_at_their_new_place(tmp_path):
    make_files(tmp_path, {"k.cu": NEEDS_HELPER + UNSAFE})
    dry_run = portfix("apply", "--dry-run", cwd=tmp_path)
    assert "k.cu:2:40" in dry_run.err
    result = portfix("apply", cwd=tmp_path)
    assert result.status == 1
    assert "k.cu:4:40" in result.out
    assert portfix("apply", "--dry-run", cwd=tmp_path).status == 0
    assert portfix("apply", "--unsafe-fixes", cwd=tmp_path).status == 0
    assert portfix("check", cwd=tmp_path).status == 0


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    assert "\x1b" not in portfix("check", cwd=make_files(tmp_path, {"\x1b[2J.cu": f"/* \x1b[2J */ {ALIGNAS}"})).out


def test_rules_and_explain(tmp_path):
    assert "device-clamp" in [
        rule["name"] for rule in json.loads(portfix("rules", "--output-format", "json", cwd=tmp_path).out)
    ]
    assert "shared-alignas" in portfix("rules", cwd=tmp_path).out
    assert "__glibcxx_assert_fail" in portfix("explain", "device-clamp", cwd=tmp_path).out
    result = portfix("explain", "device-clmp", cwd=tmp_path)
    assert (result.status, result.err) == (2, "error: unknown rule `device-clmp`; did you mean `device-clamp`?\n")


def test_walk(tmp_path):
    kept = ["a.CU", "b.Hpp", "out/keep.cu", "sub/c.hip", "sub/top_only.cu"]
    skipped = ["a.txt", "build/x.cu", "out/x.cu", "top_only.cu", "sub/x.gen.cu", "vendor/x.cu", ".venv/x.cu"]
    make_files(tmp_path, dict.fromkeys(kept + skipped, ALIGNAS))
    make_files(
        tmp_path, {".gitignore": "build/\nout/*\n!out/keep.cu\n/top_only.cu\n", "sub/.gitignore": "*.gen.cu\r\n"}
    )
    make_files(tmp_path, {"portfix.toml": 'extend-exclude = ["vendor"]', ".git/HEAD": ""})
    assert paths(tmp_path) == kept
    assert paths(tmp_path, "--exclude", "./sub,*.Hpp") == ["a.CU", "out/keep.cu"]
    assert paths(tmp_path, "build", "vendor/x.cu") == ["build/x.cu", "vendor/x.cu"]
    assert paths(tmp_path, "--force-exclude", "vendor/x.cu", "vendor", ".venv/x.cu") == []
    assert "build/x.cu" in paths(tmp_path, "--no-respect-gitignore")


@pytest.mark.parametrize(
    ("settings", "arguments", "rules"),
    [
        ("", [], ["device-clamp", "shared-alignas"]),
        ('select = ["stdlib"]', [], ["device-clamp"]),
        ('select = ["stdlib"]', ["--extend-select", "shared-alignas"], ["device-clamp", "shared-alignas"]),
        ('ignore = ["device-clamp"]', [], ["shared-alignas"]),
        ('ignore = ["device-clamp"]', ["--select", "device-clamp"], ["device-clamp"]),
        ("", ["--select", "device-clamp", "--ignore", "ALL"], ["device-clamp"]),
        ("", ["--select", "ALL", "--ignore", "stdlib,asm"], ["shared-alignas"]),
        ('per-file-ignores = { "*.cu" = ["language"] }', [], ["device-clamp"]),
        ('rocm = "7.2"', [], []),
        ("select = []", ["--isolated"], ["device-clamp", "shared-alignas"]),
    ],
)
def test_selection(tmp_path, settings, arguments, rules):
    make_files(tmp_path, {"k.cu": NEEDS_HELPER + ALIGNAS, "portfix.toml": settings})
    assert [item["rule"] for item in findings(tmp_path, *arguments)] == rules


def test_the_nearest_settings_win(tmp_path):
    make_files(tmp_path, {"a.cu": ALIGNAS, "x/a.cu": ALIGNAS, "y/a.cu": ALIGNAS, "portfix.toml": 'ignore = ["ALL"]'})
    make_files(tmp_path, {"x/pyproject.toml": "\ufeff[tool.portfix]\r\n", "y/pyproject.toml": "[tool.other]\n"})
    assert paths(tmp_path) == ["x/a.cu"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('alignment_style = "macro"', "unknown setting `alignment_style`; did you mean `alignment-style`?"),
        ('alignment-style = "makro"', "`alignment-style`: expected `move` or `macro`, not 'makro'"),
        ('select = "ALL"', "`select`: expected a list of strings, not 'ALL'"),
        ('ignore = ["device-clam"]', "`ignore`: unknown rule or group `device-clam`; did you mean `device-clamp`?"),
        ('rocm = "six"', "`rocm`: `six` is no ROCm version; write it as 6.4, 6.2-7.2 or >=6.2"),
        ("select = [", "invalid TOML: Invalid value (at end of document)"),
    ],
)
def test_a_bad_setting_gets_one_line_and_other_folders_are_handled(tmp_path, settings, message):
    make_files(tmp_path, {"a.cu": ALIGNAS, "x/a.cu": ALIGNAS, "x/y/a.cu": ALIGNAS, "x/portfix.toml": settings})
    result = portfix("apply", cwd=tmp_path)
    assert (result.status, result.err) == (2, f"error: x/portfix.toml: {message}\n")
    assert [(tmp_path / name).read_text() for name in ("a.cu", "x/a.cu")] == [ALIGNAS_FIXED, ALIGNAS]


def test_each_unreadable_file_gets_one_line_and_the_others_are_handled(tmp_path):
    make_files(tmp_path, {"good.cu": ALIGNAS, "binary.cu": bytes(range(256))})
    (tmp_path / "dangling.cu").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.cu")
    result = portfix("apply", ".", "missing.cu", cwd=tmp_path)
    assert result.status == 2
    assert result.err.splitlines() == [
        "error: binary.cu: cannot read: it is not text in an encoding that portfix knows",
        "error: dangling.cu: cannot read: no such file or directory",
        "error: missing.cu: cannot read: no such file or directory",
        "error: pipe.cu: cannot read: it is no regular file",
    ]
    assert (tmp_path / "good.cu").read_text() == ALIGNAS_FIXED


def test_modes_and_links_are_kept_and_no_link_is_followed_out(tmp_path):
    make_files(tmp_path, {"top/real.cu": ALIGNAS, "outside.cu": ALIGNAS})
    top = tmp_path / "top"
    (top / "real.cu").chmod(0o751)
    (top / "link.cu").symlink_to("real.cu")
    (top / "out.cu").symlink_to("../outside.cu")
    (top / "loop").symlink_to(".")
    result = portfix("apply", cwd=top)
    assert "not among the paths given" in result.out
    assert ((top / "link.cu").is_symlink(), (top / "link.cu").read_text()) == (True, ALIGNAS_FIXED)
    assert stat.S_IMODE((top / "real.cu").stat().st_mode) == 0o751
    assert (tmp_path / "outside.cu").read_text() == ALIGNAS


def test_jobs_do_not_change_the_result(tmp_path):
    make_files(tmp_path, {f"d{n % 5}/k{n}.cu": NEEDS_HELPER + ALIGNAS for n in range(60)})
    before = snapshot(tmp_path)
    one, two = (portfix("apply", "--dry-run", "--jobs", jobs, cwd=tmp_path) for jobs in (1, 2))
    assert one == two
    assert "Would fix 120 problems in 60 files" in one.err
    assert snapshot(tmp_path) == before


def test_explain_finds_the_rule_for_a_pasted_error(tmp_path):
    pasted = "k.cu:3:9: error: use of undeclared identifier '__vavgu2'; did you mean something?"
    assert portfix("explain", pasted, cwd=tmp_path).out.startswith("# missing-intrinsic\n")
    assert portfix("explain", "some other error", cwd=tmp_path).status == 2
