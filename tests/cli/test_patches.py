"""`apply --dry-run | git apply` gives what `apply` gives, however the files were saved."""

import codecs
import shutil

import pytest
from support.command import make_files, portfix, snapshot
from support.git import git
from support.saved_forms import FORMS

CODE = """\
#include <algorithm>
// {word}
__global__ void k(int* p) {{
  __shared__ alignas(16) int s[4];
  puts("{word}"); *p = std::clamp(*p, 0, 9);
  1;
  2;
  3;
  4;
  5;
  6;
  7;\f
  __shared__ alignas(8) int t[4]; }}
"""
FIXED = (
    CODE.replace("__shared__ alignas(16)", "alignas(16) __shared__")
    .replace("__shared__ alignas(8)", "alignas(8) __shared__")
    .replace("std::", "portfix::")
    .replace("<algorithm>\n", '<algorithm>\n#include "portfix_clamp.h"\n')
)


def assert_patch_agrees(top, inside="."):
    twin = shutil.copytree(top, top.with_name("twin"))
    before = snapshot(top)
    dry_run = portfix("apply", "--dry-run", cwd=top / inside)
    assert dry_run.status == 1
    assert snapshot(top) == before
    git("apply", cwd=top / inside, feed=dry_run.raw)
    assert portfix("apply", cwd=twin / inside).status == 0
    assert snapshot(top) == snapshot(twin) != before


@pytest.mark.parametrize("form", FORMS)
def test_saved_form_is_kept(tmp_path, form):
    top = make_files(tmp_path / "top", {"k.cu": FORMS[form](CODE)})
    assert_patch_agrees(top)
    assert (top / "k.cu").read_bytes() == FORMS[form](FIXED)


def test_awkward_paths(tmp_path):
    names = ["my kernels/a b.cu", "café/noyau é.CU", 'q"uote/tab\there.Cuh', "back\\slash.hip", "line\nbreak.cu"]
    assert_patch_agrees(make_files(tmp_path / "top", dict.fromkeys(names, FORMS["plain"](CODE))))


def test_from_a_subfolder_of_a_repository(tmp_path):
    top = make_files(tmp_path / "top", {"src/src/k.cu": FORMS["plain"](CODE)})
    git("init", cwd=top)
    assert_patch_agrees(top, "src")


def test_an_include_goes_after_the_byte_order_mark(tmp_path):
    top = make_files(tmp_path / "top", {"k.cu": codecs.BOM_UTF8 + FORMS["plain"](CODE).partition(b"word\n")[2]})
    assert_patch_agrees(top)
    assert (top / "k.cu").read_bytes().startswith(codecs.BOM_UTF8 + b"#include")
