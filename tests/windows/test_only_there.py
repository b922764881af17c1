"""Drives, letter case, wildcards and code pages."""

import json
import os

import pytest
from support.command import ALIGNAS, ALIGNAS_FIXED, REPOSITORY, findings, in_a_fresh_process, make_files, portfix
from support.editor import Editor


def paths_in(found):
    return [item["path"] for item in found]


@pytest.mark.parametrize("words", ["build -- make", "run -- program", "verify", "toolkit", "flags"])
def test_what_needs_linux_says_so_in_one_line(tmp_path, words):
    result = portfix(*words.split(), cwd=tmp_path)
    (line,) = result.err.splitlines()
    assert (result.status, result.raw) == (2, b"")
    assert line.endswith(f"`portfix {words.split()[0]}` needs Linux or WSL")


def test_a_rule_is_explained(tmp_path):
    page = REPOSITORY / "docs" / "rules" / "shared-alignas.md"
    assert portfix("explain", "shared-alignas", cwd=tmp_path).raw in page.read_bytes()


def test_a_file_has_one_name_however_it_is_typed(tmp_path):
    make_files(tmp_path, {"Src/Kernel.cu": ALIGNAS})
    names = ["src\\KERNEL.cu", "Src/*.cu", str(tmp_path / "Src").swapcase()]
    assert paths_in(findings(tmp_path, *names)) == ["Src/Kernel.cu"]
    assert portfix("apply", *names, cwd=tmp_path).status == 0
    assert os.listdir(tmp_path / "Src") == ["Kernel.cu"]
    assert (tmp_path / "Src/Kernel.cu").read_bytes() == ALIGNAS_FIXED.encode()


def test_a_pattern_may_have_backslashes(tmp_path):
    make_files(tmp_path, {"src/old/a.cu": ALIGNAS, "src/b.cu": ALIGNAS})
    assert paths_in(findings(tmp_path, "--exclude", ".\\src\\old")) == ["src/b.cu"]


def test_a_database_may_have_drives_and_backslashes(tmp_path):
    make_files(tmp_path, {"a.cu": "#include <kind.h>\n__device__ void f() { vector v{1.f}; }\n"})
    make_files(tmp_path, {"one/kind.h": "struct vector { float x; };\n", "two/kind.h": "using vector = float2;\n"})
    command = f"C:\\ROCm\\bin\\hipcc.exe -I{tmp_path}\\two -c {tmp_path}\\a.cu"
    entry = {"directory": str(tmp_path).lower(), "file": "a.cu", "command": command}
    assert findings(tmp_path) == []
    make_files(tmp_path, {"compile_commands.json": json.dumps([entry])})
    assert [item["rule"] for item in findings(tmp_path)] == ["vector-brace-broadcast"]


def test_files_may_lie_on_another_drive(tmp_path):
    if tmp_path.drive == REPOSITORY.drive:
        pytest.skip("there is only one drive")
    kernel, other = make_files(tmp_path, {"a.cu": ALIGNAS}) / "a.cu", REPOSITORY / "examples" / "row_sums.cu"
    for form in ("full", "json", "sarif", "github"):
        result = portfix("check", "--output-format", form, kernel, cwd=REPOSITORY)
        assert (result.status, "a.cu" in result.out) == (1, True), result.err
    assert portfix("apply", "--dry-run", kernel, cwd=REPOSITORY).out.startswith("diff --git a/a.cu b/a.cu\n")
    both = portfix("apply", "--dry-run", kernel, other, cwd=REPOSITORY)
    assert (both.status, "different drives" in both.err) == (2, True)


def test_the_cache_keeps_what_an_edit_does_not_reach(tmp_path, findings_cache, checked_anew):
    user = '#include "TYPES.h"\n__device__ void f() { vector v{1.f}; }\n'
    make_files(tmp_path, {"a.cu": ALIGNAS, "b.cu": user, "types.h": "struct vector { float x; };\n"})
    assert paths_in(findings(tmp_path)) == ["a.cu"]
    checked_anew.clear()
    make_files(tmp_path, {"types.h": "using vector = float2;\n"})
    assert paths_in(findings(tmp_path)) == ["a.cu", "b.cu"]
    assert "a.cu" not in checked_anew


def test_a_code_page_gets_escapes_for_what_it_lacks(tmp_path):
    make_files(tmp_path, {"größe 共.cu": ALIGNAS})
    environment = {**os.environ, "PYTHONIOENCODING": "cp850"}
    result = in_a_fresh_process("check", "--output-format=concise", cwd=tmp_path, env=environment)
    assert result.raw.decode("cp850").startswith("größe \\u5171.cu:1:")


def test_the_server_takes_a_drive_as_editors_spell_it(tmp_path):
    kernel = make_files(tmp_path, {"Src/größe.cu": ""}) / "Src" / "größe.cu"
    escaped = kernel.as_uri().replace(kernel.drive, kernel.drive.lower().replace(":", "%3A"), 1)
    document = {"uri": escaped, "version": 1, "languageId": "cuda", "text": ALIGNAS.replace("\n", "\r\n")}
    line = {"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 0}}
    with Editor(tmp_path, abilities={}) as editor:
        editor.notify("textDocument/didOpen", {"textDocument": document})
        asked = {"textDocument": {"uri": escaped}, "range": line, "context": {"diagnostics": []}}
        fix, *_ = editor.request("textDocument/codeAction", asked)
    assert fix["diagnostics"][0]["code"] == "shared-alignas"
    assert list(fix["edit"]["changes"]) == [escaped]
