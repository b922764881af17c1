"""What is done again, and what is not."""

import os

import pytest
from support.command import ALIGNAS, NEEDS_HELPER, findings, in_this_process, make_files, portfix, snapshot
from support.git import repository
from support.windows import need_linux

from portfix.engine.registry import Registry
from portfix.engine.reuse.record import Record
from portfix.toolkit.nvcc.record import Unit
from portfix.toolkit.recipe import Recipe
from portfix.workflows.overlay.copies import copies_for

FILES = {
    "a.cu": '#include "a.h"\n' + ALIGNAS,
    "a.h": "int a;\n",
    "b.cu": NEEDS_HELPER,
    "c.cu": ALIGNAS,
}
PLUGIN = '''
from pathlib import Path
from portfix.api import *

class Mine(CppCodemod):
    """Mine."""
    name = "mine"
    triggers = (b"float",)
    is_cacheable = {is_cacheable}

    def check_file(self, file):
        print("asked")
        yield self.finding(next(file.words("float")), {message}, advice="Look")
'''


@pytest.fixture
def top(tmp_path, findings_cache):
    return make_files(tmp_path / "top", FILES)


def test_a_second_run_checks_nothing(top, checked_anew):
    first = findings(top)
    checked_anew.clear()
    assert (findings(top), checked_anew, len(first)) == (first, [], 3)


def test_an_edit_is_followed_to_the_includers_alone(top, checked_anew):
    findings(top)
    checked_anew.clear()
    make_files(top, {"a.h": "int b;\n"})
    findings(top)
    assert checked_anew == ["a.cu", "a.h"]


def test_an_edit_that_keeps_size_and_time_is_seen(top):
    findings(top)
    status = (top / "c.cu").stat()
    make_files(top, {"c.cu": " " * len(ALIGNAS)})
    os.utime(top / "c.cu", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert len(findings(top)) == 2


def test_a_part_of_the_tree_is_served_by_a_run_over_all_of_it(top, checked_anew):
    make_files(top, {"part/d.cu": ALIGNAS, "portfix.toml": ""})
    findings(top)
    checked_anew.clear()
    assert (len(findings(top, "part")), checked_anew) == (1, [])


def test_apply_and_patches_share_their_checks(top, tmp_path, checked_anew):
    repository(top)
    in_this_process("apply", "--dry-run", cwd=top)
    checked_anew.clear()
    assert in_this_process("patches", "-o", tmp_path / "series", cwd=top).status == 0
    assert in_this_process("apply", cwd=top).status == 0
    assert checked_anew == []


def test_apply_starts_from_what_check_has_found(top, checked_anew):
    make_files(top, {"clean.cu": "int clean;\n"})
    findings(top)
    checked_anew.clear()
    in_this_process("apply", cwd=top)
    assert "clean.cu" not in checked_anew


def test_no_cache_neither_reads_nor_writes(top, findings_cache, checked_anew):
    findings(top, "--no-cache")
    assert not findings_cache.exists()
    findings(top)
    findings(top, "--no-cache")
    assert checked_anew == 3 * sorted(FILES)


def test_a_file_with_an_error_is_reported_each_time(top):
    make_files(top, {"deep.cu": ALIGNAS + "(" * 300})
    first, second = (in_this_process("check", cwd=top) for _ in range(2))
    assert (second, second.status) == (first, 2)


def test_what_several_jobs_have_found_is_stored_whole(top, checked_anew):
    make_files(top, {f"{number}.cu": '#include "a.h"\n' + ALIGNAS for number in range(50)})
    portfix("check", "--jobs", "2", cwd=top)
    checked_anew.clear()
    assert (len(findings(top)), checked_anew) == (53, [])
    make_files(top, {"a.h": "int b;\n"})
    findings(top)
    assert len(checked_anew) == 52


def with_plugin(top, **parts):
    make_files(top.parent, {"mine.py": PLUGIN.format(**parts)})
    return portfix("check", "--plugin", "../mine.py", cwd=top, env=dict(os.environ))


def test_a_plugin_that_is_cacheable_runs_again_when_it_has_changed(top):
    first, second = (with_plugin(top, is_cacheable=True, message="'old'") for _ in range(2))
    assert ("asked" in first.err, "asked" in second.err, second.out) == (True, False, first.out)
    assert "renewed" in with_plugin(top, is_cacheable=True, message="'renewed'").out


def test_any_other_plugin_may_read_what_it_likes(top):
    for word in ("first", "second"):
        make_files(top, {"word.txt": word})
        assert word in with_plugin(top, is_cacheable=False, message="Path('word.txt').read_text()").out


def test_nothing_is_written_into_the_tree(top):
    before = snapshot(top)
    findings(top)
    assert snapshot(top) == before


def test_the_units_of_a_build_share_what_was_found_in_their_headers(tmp_path, findings_cache, checked_anew):
    need_linux("the stand-in for nvcc")
    files = {
        "clean.cuh": "inline int twice(int v) { return max(v, v) + v; }\n",
        "fixed.cuh": 'inline __device__ int low(int x) { asm("bfe.u32 %0, %0, 0, 3;" : "+r"(x)); return x; }\n',
        **dict.fromkeys(("first.cu", "second.cu"), '#include "clean.cuh"\n#include "fixed.cuh"\n'),
    }
    top = make_files(tmp_path, files)

    def copies_with(source):
        read = {str(top / name): "" for name in (source, "clean.cuh", "fixed.cuh")}
        unit = Unit(str(top / source), str(top), [], str(top / "toolkit"), 80, [], read, [], uses_cuda=True)
        return copies_for(unit, Recipe(), Registry.installed())

    first = copies_with("first.cu")
    checked_anew.clear()
    assert copies_with("second.cu") == first != {}
    assert "second.cu" in checked_anew
    assert "clean.cuh" not in checked_anew


def test_a_file_that_two_jobs_saw_differently_spoils_the_record():
    record, other = (Record(of_the_tree={("text", "a.h", ""): digest}) for digest in ("old", "new"))
    record.merge(other)
    assert not record.is_of_one_tree
