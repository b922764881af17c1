"""The engine, with made-up rules."""

import pytest
from portfix_codemods.asm.ptx_inline_asm import PtxInlineAsm
from portfix_codemods.stdlib.device_clamp import DeviceClamp
from support.command import NEEDS_HELPER

from portfix.api import CppCodemod, Edit, Fix
from portfix.core.errors import PortfixError
from portfix.testing import run


def renaming(old, new, make_edits=None):
    class Rename(CppCodemod):
        name = f"rename-{old}"
        group = "test"
        triggers = (old.encode(),)

        def check_file(self, file):
            for node in file.mentions(old):
                edits = make_edits(node, file) if make_edits else [Edit.replace(node, new)]
                yield self.finding(node, "old name", fix=Fix.safe(*edits, title="Rename it"))

    return Rename


def test_fixes_are_repeated_until_stable():
    assert run([renaming("a1", "a2"), renaming("a2", "a3")], "int x = a1 + a2;").code == "int x = a3 + a3;"


def test_an_overlapping_fix_waits_for_the_next_pass():
    def unwrap(node, file):
        return [Edit.replace(node.parent, file.text(node.parent.named_children[1])[1:-1])]

    assert run(renaming("wrap", None, unwrap), "int x = wrap(wrap(wrap(1)));").code == "int x = 1;"


def test_fixes_that_never_settle_are_an_error():
    with pytest.raises(PortfixError, match="never settle"):
        run([renaming("a1", "a2"), renaming("a2", "a1")], "int x = a1;")


@pytest.mark.parametrize("template", ["int x = {}, y = {};", "#define X f({}, {})\n"])
def test_only_the_fix_that_breaks_the_syntax_is_withdrawn(template):
    outcome = run([renaming("good", "fine"), renaming("bad", "(+")], template.format("good", "bad"))
    assert outcome.code == template.format("fine", "bad")
    assert [(item.fix, "would not parse" in item.advice) for item in outcome.left] == [(None, True)]


def test_an_error_of_the_parser_elsewhere_does_not_count_once_for_each_branch():
    code = """struct Walker {
  __device__ bool valid(unsigned on) {
#if defined(_MSC_VER) || (OWN_VERSION < 11)
    on = threadIdx.x < 8;
#else
    asm volatile(".reg .pred p; setp.lt.u32 p, %0, 8; selp.u32 %0, 1, 0, p;" : "+r"(on));
#endif
    return on;
  }
  __device__ void step() { operator++(); }
};
"""
    assert "portfix::ptx::selp_" in run(PtxInlineAsm, code).code


def test_a_fix_across_files_is_taken_whole_or_not_at_all():
    def reaching(text):
        return lambda node, file: [Edit.replace(node, "done"), Edit(0, 0, text, file.path.with_name("other.h"))]

    files = {"kernel.cu": "int x = todo;", "other.h": "int y;"}
    assert run(renaming("todo", None, reaching("int z;")), files).files["other.h"] == "int z;int y;"
    assert run(renaming("todo", None, reaching("}{")), files).files == files


def test_a_rule_that_raises_is_named():
    with pytest.raises(PortfixError, match="the rule `rename-a` failed"):
        run(renaming("a", None, lambda node, file: 1 / 0), "int x = a;")


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("int x = old; // portfix: ignore[rename-old]\nint y = old;", 1),
        ("// portfix: ignore[other, test] because\nint x = f(\n  old);\nint y = old;", 1),
        ("int x = f(old,\n  old); /* portfix: ignore */\nint y = old;", 1),
        ("int x = old; // portfix: ignore[other]", 1),
        ("int x = old;\n// portfix: file-ignore[rename-old]\nint y = old;", 0),
        ('int x = old + sizeof("portfix: ignore[rename-old]");', 1),
        ("// portfix: ignore[rename-old]\n#define X \\\n  old\nint y = old;", 1),
    ],
)
def test_suppression(code, count):
    assert len(run(renaming("old", "new_"), code).findings) == count


@pytest.mark.parametrize(
    "layout",
    [
        "#include <a.h>\n#include <b.h>\n{include}\n{code}#include <late.h>\n",
        "#ifdef __HIPCC__\n#include <a.h>\n#else\n#include <b.h>\n#endif\n{include}{code}",
        "// Copyright\n#ifndef GUARD\n#define GUARD\n{include}{code}#endif\n",
        "#pragma once\n{include}#ifdef OPTION\n#include <a.h>\n{code}#endif\n",
        '#include <a.h>\n{include}extern "C" {{\n#include <b.h>\n}}\n{code}',
        "/* Copyright */\n\n{include}\n// Says what f does.\n{code}",
    ],
)
def test_where_the_include_goes(layout):
    expected = layout.format(include='#include "portfix_clamp.h"\n', code=NEEDS_HELPER.replace("std::", "portfix::"))
    before = layout.replace("{include}\n//", "//").format(include="", code=NEEDS_HELPER)
    assert run(DeviceClamp, before).files["kernel.cu"] == expected


def test_one_helper_serves_a_tree_but_public_headers_keep_their_own():
    files = run(DeviceClamp, dict.fromkeys(["src/a/x.cu", "src/b/y.cu", "include/lib/z.h"], NEEDS_HELPER)).files
    assert [name for name in sorted(files) if "portfix" in name] == [
        "include/lib/portfix_clamp.h",
        "src/portfix_clamp.h",
    ]
    assert files["src/a/x.cu"].startswith('#include "../portfix_clamp.h"\n')


def test_helper_dir_setting():
    files = run(DeviceClamp, {"src/x.cu": NEEDS_HELPER}, {"helper-dir": "compat"}).files
    assert files["src/x.cu"].startswith('#include "../compat/portfix_clamp.h"\n')
    assert "compat/portfix_clamp.h" in files


def test_a_fragment_inside_a_namespace_gets_its_helper_from_the_includer():
    files = run(DeviceClamp, {"kernel.cu": 'namespace a {\n#include "f.inc"\n}\n', "f.inc": NEEDS_HELPER}).files
    assert files["kernel.cu"].startswith('#include "portfix_clamp.h"\n')
    assert "#include" not in files["f.inc"]


def test_a_users_file_with_a_helpers_name_is_kept():
    files = run(DeviceClamp, {"kernel.cu": NEEDS_HELPER, "portfix_clamp.h": "// mine\n"}).files
    assert files["portfix_clamp.h"] == "// mine\n"
    assert files["kernel.cu"].startswith('#include "portfix_helpers/portfix_clamp.h"\n')


def test_an_edited_helper_is_reused_and_kept():
    edited = run(DeviceClamp, NEEDS_HELPER).files["portfix_clamp.h"] + "// mine\n"
    files = run(DeviceClamp, {"sub/x.cu": NEEDS_HELPER, "portfix_clamp.h": edited}).files
    assert files == {"portfix_clamp.h": edited, "sub/x.cu": files["sub/x.cu"]}
    assert files["sub/x.cu"].startswith('#include "../portfix_clamp.h"\n')


def test_an_edited_helper_that_lacks_the_function_withholds_the_fix():
    outcome = run(DeviceClamp, {"kernel.cu": NEEDS_HELPER, "portfix_clamp.h": "// Generated by portfix\n"})
    assert outcome.code == NEEDS_HELPER
    assert "lacks `clamp`" in outcome.left[0].advice
