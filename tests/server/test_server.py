"""`portfix server`, over its pipes. Most tests share one server, to which each adds a folder."""

import shutil

import pytest
from support.command import (
    ALIGNAS,
    ALIGNAS_FIXED,
    NEEDS_HELPER,
    REPOSITORY,
    findings,
    in_this_process,
    make_files,
    portfix,
    snapshot,
)
from support.editor import ABLE, DeclinedError, Editor

WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 1000, "character": 0}}
BEYOND_ASCII = "// größe\f\u2028\r\n/* 😀 共享 é */ "
UNSAFE = "float g(float4 v, int i) { return v.data[i]; }\n"
VECTOR_OF_A_HEADER = '#include "types.h"\n__device__ void f() { vector v{1.f}; }\n'


@pytest.fixture(scope="module")
def shared_editor(tmp_path_factory):
    with Editor(tmp_path_factory.mktemp("start")) as editor:
        yield editor


@pytest.fixture
def editor(shared_editor, tmp_path):
    added = [{"uri": tmp_path.as_uri(), "name": tmp_path.name}]
    shared_editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": []}})
    yield shared_editor
    for path in list(shared_editor.texts):
        shared_editor.close(path)


def rules(diagnostics):
    return [item.get("code") for item in diagnostics]


def test_it_finds_what_check_finds_and_fixes_what_apply_fixes(editor, tmp_path, tmp_path_factory):
    shutil.copytree(REPOSITORY / "examples", tmp_path, dirs_exist_ok=True)
    twin = shutil.copytree(tmp_path, tmp_path_factory.mktemp("twin"), dirs_exist_ok=True)
    expected = [item for item in findings(tmp_path) if item["path"] == "row_sums.cu"]
    found = editor.open(tmp_path / "row_sums.cu")
    assert len(found) > 1
    assert [(item["code"], item["range"]["start"]) for item in found] == [
        (item["rule"], {"line": item["line"] - 1, "character": item["column"] - 1}) for item in expected
    ]
    (fix_all,) = editor.offers(tmp_path / "row_sums.cu", WHOLE_FILE, only=["source.fixAll"])
    editor.choose(fix_all)
    editor.save_all()
    in_this_process("apply", "row_sums.cu", cwd=twin)
    assert snapshot(tmp_path) == snapshot(twin)


def test_a_quick_fix_mends_one_finding_in_unsaved_text_and_brings_its_helper(editor, tmp_path):
    kernel = tmp_path / "new folder #1" / "größe.cu"
    editor.type(kernel, ALIGNAS + NEEDS_HELPER)
    _, clamp = editor.diagnostics(kernel)
    editor.choose(editor.offers(kernel, clamp["range"])[0])
    (helper,) = editor.texts.keys() - {kernel}
    assert f'#include "{helper.name}"' in editor.texts[kernel]
    assert "clamp" in editor.texts[helper]
    assert rules(editor.diagnostics(kernel)) == ["shared-alignas"]
    assert not kernel.exists()


def test_an_unsafe_fix_is_made_only_when_it_is_chosen(editor, tmp_path):
    kernel = tmp_path / "a.cu"
    editor.type(kernel, ALIGNAS + UNSAFE + UNSAFE.replace(" g(", " h("))
    editor.choose(*editor.offers(kernel, WHOLE_FILE, only=["source"]))
    first, second = editor.diagnostics(kernel)
    offer = editor.offer(kernel, first, "(unsafe: ")
    assert not offer["isPreferred"]
    editor.choose(offer)
    assert rules(editor.diagnostics(kernel)) == [second["code"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_places_are_right_beyond_ascii(tmp_path, encoding):
    with Editor(tmp_path, abilities={**ABLE, "general": {"positionEncodings": [encoding]}}) as editor:
        assert editor.encoding == encoding
        for number, start in enumerate((BEYOND_ASCII, "\ufeff/* 😀 */ ")):
            kernel = tmp_path / f"{number}.cu"
            editor.type(kernel, start + ALIGNAS.replace("\n", "\r\n"))
            (found,) = editor.diagnostics(kernel)
            assert editor.marked(kernel, found) == "alignas(16)"
            editor.choose(editor.offers(kernel, found["range"])[0])
            assert editor.texts[kernel] == start + ALIGNAS_FIXED.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.cu",
            f"\r\n  <// portfix: ignore[shared-alignas]\r\n  >{ALIGNAS.strip()}\r\n",
        ),
        (
            "a.cu",
            f"<// portfix: ignore[shared-alignas]\n>#define KERNEL \\\n  {ALIGNAS}KERNEL\n",
        ),
        ("build.sh", "#!/bin/sh\n<# portfix: ignore[pinned-rocm-path]\n>/opt/rocm-5.4.3/bin/hipcc a.cu\n"),
        ("Makefile", "all:\n<# portfix: ignore[pinned-rocm-path]\n>\t/opt/rocm-5.4.3/bin/hipcc a.cu\n"),
        (
            ".gitlab-ci.yml",
            "<# portfix: file-ignore[pinned-rocm-path]\n>a:\n  script: >\n    /opt/rocm-5.4.3/bin/hipcc\n",
        ),
        (
            "kernels.py",
            f"import cupy\n<# portfix: ignore[shared-alignas]\n>k = cupy.RawKernel('''\n\n{ALIGNAS}''', 'k')\n",
        ),
    ],
)
def test_a_suppression_goes_where_it_changes_no_code(editor, tmp_path, name, text):
    before, comment, after = text.replace(">", "<", 1).split("<")
    editor.type(tmp_path / name, before + after)
    (found,) = editor.diagnostics(tmp_path / name)
    editor.choose(editor.offer(tmp_path / name, found, "Suppress"))
    assert editor.texts[tmp_path / name] == before + comment + after
    assert editor.diagnostics(tmp_path / name) == []


def test_hovering_over_a_finding_explains_its_rule(editor, tmp_path):
    kernel = tmp_path / "a.cu"
    editor.type(kernel, ALIGNAS)
    (found,) = editor.diagnostics(kernel)

    def hover(position):
        return editor.request("textDocument/hover", {"textDocument": {"uri": kernel.as_uri()}, "position": position})

    assert hover(found["range"]["start"])["contents"]["value"] == portfix("explain", found["code"], cwd=tmp_path).out
    assert hover(WHOLE_FILE["start"]) is None


def test_a_fix_for_older_text_is_declined(editor, tmp_path):
    kernel = tmp_path / "a.cu"
    editor.type(kernel, ALIGNAS)
    offer = editor.offers(kernel, WHOLE_FILE)[0]
    editor.type(kernel, ALIGNAS + "\n")
    with pytest.raises(DeclinedError, match="the text has changed"):
        editor.choose(offer)


def test_findings_follow_a_header_whether_it_is_saved_or_not(editor, tmp_path):
    make_files(tmp_path, {"a.cu": VECTOR_OF_A_HEADER, "types.h": "struct vector { float x, y; };\n"})
    kernel, header = tmp_path / "a.cu", tmp_path / "types.h"
    assert editor.open(kernel) == []
    editor.type(header, "using vector = float2;\n")
    editor.wait_for(kernel, "vector-brace-broadcast")
    editor.close(header)
    editor.wait_for(kernel)
    header.write_text("using vector = float2;\n")
    editor.wait_for(kernel, "vector-brace-broadcast")


def test_findings_follow_the_settings(editor, tmp_path):
    kernel, settings = make_files(tmp_path, {"src/a.cu": ALIGNAS}) / "src" / "a.cu", tmp_path / "portfix.toml"
    assert rules(editor.open(kernel)) == ["shared-alignas"]
    for text, expected in [('ignore = ["shared-alignas"]', []), ("ignore = [", [None]), ('exclude = ["src"]', [])]:
        settings.write_text(text)
        editor.type(kernel, ALIGNAS)
        assert rules(editor.diagnostics(kernel)) == expected
        assert all("portfix.toml: invalid TOML" in item["message"] for item in editor.diagnostics(kernel))


def test_a_file_that_amd_does_not_compile_has_no_findings(editor, tmp_path):
    build = "if(USE_HIP)\n enable_language(HIP)\n add_library(a amd.cu)\nelse()\n add_library(a nvidia.cu)\nendif()\n"
    make_files(tmp_path, {"CMakeLists.txt": build, "amd.cu": ALIGNAS, "nvidia.cu": ALIGNAS})
    assert [item["path"] for item in findings(tmp_path)] == ["amd.cu"]
    assert rules(editor.open(tmp_path / "amd.cu")) == ["shared-alignas"]
    assert editor.open(tmp_path / "nvidia.cu") == []
    editor.type(tmp_path / "CMakeLists.txt", build.replace("amd.cu", "amd.cu nvidia.cu"))
    editor.wait_for(tmp_path / "nvidia.cu", "shared-alignas")


PLUGIN = """
import os
import time
from pathlib import Path
from portfix.api import Codemod, Language, Span

os.write(1, b"This must not get among the messages.")

class Waiting(Codemod):
    "Waits while the file `hold` is there."
    name = "waiting"
    languages = (Language.CPP,)
    triggers = (b"alignas",)

    def check_file(self, file):
        while file.path.with_name("hold").exists():
            time.sleep(0.01)
            file.project.tree.read(file.path)
        yield self.finding(Span(0, 1), "It ran.", advice="None.")
"""


def test_a_plugin_runs_only_if_the_user_names_it_by_its_whole_path(editor, tmp_path):
    make_files(tmp_path, {"rules.py": PLUGIN, "portfix.toml": 'plugins = ["rules.py"]', "a.cu": ALIGNAS})
    (refusal,) = editor.open(tmp_path / "a.cu")
    assert "settings never run code" in refusal["message"]
    refused = portfix("server", "--plugin", "rules.py", cwd=tmp_path)
    assert (refused.status, refused.raw) == (2, b"")
    assert "absolute path" in refused.err


def test_typing_ends_the_work_on_an_older_text(tmp_path):
    make_files(tmp_path, {"rules.py": PLUGIN, "a.cu": ALIGNAS})
    kernel = tmp_path / "a.cu"
    with Editor(tmp_path, "--plugin", tmp_path / "rules.py", "--plugin", tmp_path / "missing.py") as editor:
        assert rules(editor.open(kernel)) == ["waiting", "shared-alignas"]
        assert "missing.py was skipped" in editor.shown[0]
        (fix_all,) = editor.offers(kernel, WHOLE_FILE, only=["source"])
        (tmp_path / "hold").touch()
        with pytest.raises(DeclinedError, match="the text has changed"):
            editor.request("codeAction/resolve", fix_all, meanwhile=lambda: editor.type(kernel, ""))
        assert editor.diagnostics(kernel) == []


def test_a_plain_editor_gets_edits_at_once_and_none_that_need_a_new_file(tmp_path):
    kernel = tmp_path / "a.cu"
    with Editor(tmp_path, abilities={}) as editor:
        editor.type(kernel, ALIGNAS + NEEDS_HELPER)
        alignas, clamp = editor.diagnostics(kernel)
        assert [offer["title"] for offer in editor.offers(kernel, clamp["range"])] == [
            "portfix: Suppress device-clamp here"
        ]
        editor.choose(editor.offers(kernel, alignas["range"])[0])
        assert editor.texts[kernel] == ALIGNAS_FIXED + NEEDS_HELPER
