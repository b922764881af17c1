import os

import pytest
from support.command import ALIGNAS, ALIGNAS_FIXED, NEEDS_HELPER, make_files, snapshot

from portfix.cli.options import Common
from portfix.workspace.writing import write


def planned(folder, files):
    return Common(paths=[str(make_files(folder, files))], jobs=1).runner().fix().changes


def test_a_file_that_changed_meanwhile_is_refused_and_so_is_its_helper(tmp_path):
    changes = planned(tmp_path, {"a.cu": NEEDS_HELPER, "b.cu": ALIGNAS})
    (tmp_path / "a.cu").write_text("// newer\n")
    _, errors = write(changes)
    assert [(error.path.name, "changed while" in error.cause) for error in errors] == [("a.cu", True)]
    assert snapshot(tmp_path) == {"a.cu": b"// newer\n", "b.cu": ALIGNAS_FIXED.encode()}


def test_no_file_includes_a_helper_that_could_not_be_written(tmp_path):
    changes = planned(tmp_path, {"a.cu": NEEDS_HELPER})
    (tmp_path / "portfix_clamp.h").mkdir()
    written, errors = write(changes)
    assert (written, len(errors)) == (set(), 2)
    assert snapshot(tmp_path) == {"a.cu": NEEDS_HELPER.encode()}


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_while_writing_leaves_nothing_behind(tmp_path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    changes = planned(tmp_path, {"a.cu": ALIGNAS})
    monkeypatch.setattr(os, "fsync", fail)
    try:
        assert "no space left" in write(changes)[1][0].cause
    except KeyboardInterrupt:
        assert isinstance(failure, KeyboardInterrupt)
    assert snapshot(tmp_path) == {"a.cu": ALIGNAS.encode()}
