import json

import pytest
from support.command import ALIGNAS, make_files, portfix

OTHER = ALIGNAS.replace("16", "32")
WARNS = 'from torch.utils.cpp_extension import load\nload("a",[], extra_cuda_cflags=["-U__CUDA_NO_HALF_OPERATORS__"])\n'


def write(folder, *paths):
    return portfix("check", *paths, "--write-baseline", "known.json", cwd=folder)


def new_places(folder):
    result = portfix("check", "--baseline", "known.json", "--output-format", "json", cwd=folder)
    places = [(row["path"], row["line"]) for row in json.loads(result.out)]
    assert result.status == bool(places)
    return places


def test_known_findings_stay_known_when_they_move_and_copies_are_new(tmp_path):
    make_files(tmp_path, {"a.cu": f"int a;\n{ALIGNAS}int b;\n", "src/b.cu": OTHER})
    assert write(tmp_path).status == 0
    assert new_places(tmp_path) == []

    (tmp_path / "a.cu").write_text(f"{ALIGNAS}\nint a;\n\n\t{ALIGNAS}int b;\n{OTHER}", newline="\r\n")
    (tmp_path / "src/b.cu").rename(tmp_path / "renamed.cu")
    assert new_places(tmp_path) == [("a.cu", 1), ("a.cu", 7)]
    sarif = portfix("check", "--baseline", "known.json", "--output-format", "sarif", cwd=tmp_path)
    assert len(json.loads(sarif.out)["runs"][0]["results"]) == 2


def test_writing_for_one_file_keeps_the_entries_of_the_others(tmp_path):
    make_files(tmp_path, {"a.cu": ALIGNAS, "src/b.cu": OTHER})
    write(tmp_path)
    (tmp_path / "src/b.cu").write_text("")
    write(tmp_path, "src/b.cu")
    (tmp_path / "src/b.cu").write_text(OTHER)
    assert new_places(tmp_path) == [("src/b.cu", 1)]


@pytest.mark.parametrize("text", ["<<<<<<< HEAD\n", "[1]", '{"portfix-baseline": 1, "findings": [{}]}'])
def test_a_file_that_is_no_baseline_is_named_and_kept(tmp_path, text):
    make_files(tmp_path, {"a.cu": ALIGNAS, "known.json": text})
    for result in (write(tmp_path), portfix("check", "--baseline", "known.json", cwd=tmp_path)):
        assert (result.status, "known.json: it is no baseline" in result.err) == (2, True)
    assert (tmp_path / "known.json").read_text() == text


def test_warnings_need_not_fail_the_run(tmp_path):
    make_files(tmp_path, {"ext.py": WARNS})
    assert portfix("check", cwd=tmp_path).status == 1
    result = portfix("check", "--fail-on", "error", cwd=tmp_path)
    assert (result.status, "warning[half-operator-undefine]" in result.out) == (0, True)
    make_files(tmp_path, {"portfix.toml": 'fail-on = "error"\n'})
    assert portfix("check", cwd=tmp_path).status == 0
    make_files(tmp_path, {"a.cu": ALIGNAS})
    assert portfix("check", cwd=tmp_path).status == 1
