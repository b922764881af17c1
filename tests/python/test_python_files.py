"""Positions, encodings, bad input and suppression, through the command."""

import codecs
import subprocess
import sys

import pytest
from support.command import apply_all, findings, make_files, portfix

LAUNCH = "k[grid](x, num_warps=32)"
FIXED = "k[grid](x, num_warps=16 if torch.version.hip else 32)"
FILES = {
    "crlf": "import torch\r\nif a:\r\n    @\r\n",
    "cr": "import torch\rif a:\r    @\r",
    "mixed": "import torch\na = '''\r\n'''\r\n@\n",
    "tabs": "import torch\nif a:\n\tif b:\n\t\t@\n",
    "no_last_newline": "import torch\n@",
    "non_ascii": "import torch\né = '漢😀'; @\n",
    "unicode_line_breaks": "import torch\na = '\u2028\x85\x0b'; @\n",
    "form_feed": "import torch\n\f\n\f@\n",
    "form_feed_in_indent": "import torch\nif a:\n\f    @\n",
    "backslash": "import torch\na = \\\n  @\n",
    "spaced_except": "import torch\ntry: pass\nexcept E : @\n",
    "f_string": "import torch\na = f'''{b!r:>{c}}\n{{é}}'''; @\n",
}
ENCODED = {
    **{name: (text, "utf-8", b"") for name, text in FILES.items()},
    "bom": ("import torch; @\n", "utf-8", codecs.BOM_UTF8),
    "latin_1": ("# -*- coding: latin-1 -*-\nimport torch\na = 'é'; @\n", "latin-1", b""),
    "gbk": ("# coding: gbk\nimport torch\na = '漢字'; @\n", "gbk", b""),
    "shift_jis": ("# coding: shift_jis\nimport torch\na = 'テスト表'; @\n", "shift_jis", b""),
}


def saved(launch):
    return {f"{name}.py": bom + text.replace("@", launch).encode(code) for name, (text, code, bom) in ENCODED.items()}


def test_only_the_bytes_of_the_fix_change(tmp_path):
    apply_all(make_files(tmp_path, saved(LAUNCH)))
    assert {path.name: path.read_bytes() for path in tmp_path.glob("*.py")} == saved(FIXED)


def test_columns_count_characters(tmp_path):
    (found,) = findings(make_files(tmp_path, {"a.py": f"import torch\r\né = '😀'; {LAUNCH}\r\n"}))
    assert (found["line"], found["column"]) == (2, len("é = '😀'; k[grid](x, num_warps=") + 1)


def test_a_new_import_takes_the_line_ends_of_the_file(tmp_path):
    apply_all(make_files(tmp_path, {"a.py": f"import triton\r\n{LAUNCH}\r\n"}))
    assert (tmp_path / "a.py").read_bytes() == f"import torch\r\nimport triton\r\n{FIXED}\r\n".encode()


@pytest.mark.parametrize(
    ("bad", "position"),
    [
        ("def f(:\n", "line 2, column 7"),
        ("print 'a'\n", "line 2, column 1"),
        ("a = 'open\n", "line 2, column 5"),
        ("if a:\n    b\n  c\n", "line 4, column"),
        ("a = b'a' 'b'\n", "line 2, column"),
    ],
)
def test_invalid_python_gets_one_line_and_the_run_goes_on(tmp_path, bad, position):
    files = {"a.py": f"{LAUNCH}; torch.version.cuda[0]\n{bad}", "b.py": f"import torch\n{LAUNCH}\n"}
    result = portfix("apply", cwd=make_files(tmp_path, files))
    (line,) = [line for line in result.err.splitlines() if "a.py" in line]
    assert "invalid Python" in line
    assert position in line
    assert result.status == 2
    assert FIXED in (tmp_path / "b.py").read_text()


@pytest.mark.parametrize(
    ("code", "is_imported"),
    [
        ("print('hello')", False),
        (f"# {LAUNCH} torch.version.cuda[0] torch.cuda.get_device_capability() inline_asm_elementwise", False),
        (LAUNCH, True),
    ],
)
def test_libcst_is_imported_only_where_something_may_be_found(tmp_path, code, is_imported):
    command = [sys.executable, "-X", "importtime", "-m", "portfix", "check", "--jobs", "1"]
    done = subprocess.run(command, cwd=make_files(tmp_path, {"a.py": code}), capture_output=True, text=True)
    assert done.returncode == is_imported
    assert ("libcst" in done.stderr) is is_imported


def test_suppression(tmp_path):
    code = f"""\
import torch
{LAUNCH}  # portfix: ignore[triton-num-warps]
# portfix: ignore[triton]

{LAUNCH}
k[grid](  # portfix: ignore[triton-num-warps]
    num_warps=32,
)
k[grid](
    num_warps=32,  # portfix: ignore
)
configs = [
    # portfix: ignore[triton-num-warps]
    k[grid](num_warps=32),
    k[grid](num_warps=32),  # reported
]
{LAUNCH}  # portfix: ignore[cuda-home-gate], reported
a = "# portfix: ignore"; {LAUNCH}  # reported
if {LAUNCH}:  # portfix: ignore[triton-num-warps]
    {LAUNCH}  # reported
"""
    make_files(tmp_path, {"a.py": code, "b.py": f"{LAUNCH}\n# portfix: file-ignore[triton-num-warps]\n"})
    expected = [("a.py", number) for number, line in enumerate(code.splitlines(), 1) if "reported" in line]
    found = [(item["rule"], item["path"], item["line"]) for item in findings(tmp_path)]
    found.remove(("unused-suppression", "a.py", 17))
    assert found == [("triton-num-warps", *place) for place in expected]
