import os
import subprocess
import sys

import pytest
from support.command import ALIGNAS, ALIGNAS_FIXED, make_files, portfix, snapshot

PLUGIN = '''
from portfix.api import *

print("loading")


class Mine(CppCodemod):
    """Mine."""

    name = "mine"
    triggers = (b"float",)

    def check_file(self, file):
        word = next(file.words("float"))
        yield self.finding(word, "first", fix=Fix.safe(Edit.replace(word, "double"), title="Widen"))
        {more}
'''


def run(tmp_path, plugin, *arguments):
    top = make_files(tmp_path / "top", {"k.cu": ALIGNAS})
    make_files(tmp_path, {"mine.py": plugin})
    return portfix(*arguments, "--plugin", "../mine.py", cwd=top), top


def test_a_local_file_adds_a_rule(tmp_path):
    assert "mine" in run(tmp_path, PLUGIN.format(more=""), "rules")[0].out
    assert run(tmp_path, PLUGIN.format(more="print(1)"), "apply", "--dry-run")[0].out.startswith("diff --git")
    result, top = run(tmp_path, PLUGIN.format(more=""), "apply")
    assert (result.status, (top / "k.cu").read_text()) == (0, ALIGNAS_FIXED.replace("float", "double"))
    assert set(snapshot(tmp_path)) == {"mine.py", "top/k.cu"}


def test_a_rule_that_brings_a_screen_of_its_own_still_runs(tmp_path):
    screen = "\n    may_find = staticmethod(lambda source, project: source.has_word('float'))"
    result, _ = run(tmp_path, PLUGIN.format(more=screen), "check", "--output-format", "concise")
    assert (" mine " in result.out, result.status) == (True, 1)


def test_a_local_file_reaches_the_workers(tmp_path):
    make_files(tmp_path / "top", {f"{number}.cu": ALIGNAS for number in range(99)})
    result, _ = run(tmp_path, PLUGIN.format(more=""), "check", "--jobs", "2", "--output-format", "concise")
    assert result.out.count(" mine ") == 100


def test_a_worker_that_dies_ends_the_run_with_a_message(tmp_path):
    make_files(tmp_path / "top", {f"{number}.cu": ALIGNAS for number in range(99)})
    result, top = run(tmp_path, PLUGIN.format(more="__import__('os')._exit(9)"), "apply", "--jobs", "2")
    assert (result.status, (top / "k.cu").read_text()) == (2, ALIGNAS)
    assert "a worker process died" in result.err


def test_a_subclass_of_a_built_in_rule_can_have_its_own_query(tmp_path):
    plugin = """
from portfix_codemods.vector.vector_brace_broadcast import VectorBraceBroadcast

class Mine(VectorBraceBroadcast):
    name = "mine"
    query = "(number_literal) @number"

    def check(self, match, file):
        yield self.finding(match["number"], "a number")
"""
    make_files(tmp_path / "top", {"v.cu": "float4 v{7.f};\n"})
    result, _ = run(tmp_path, plugin, "check", "--output-format", "concise", "v.cu")
    assert result.out.count(" mine ") == 1


@pytest.mark.parametrize(
    "plugin",
    [
        *(
            PLUGIN.format(more=more)
            for more in (
                "raise KeyError('x')",
                "raise SystemExit(0)",
                "yield 7",
                "yield self.finding(Span(0, 999), 'outside')",
                "yield self.finding(word, 'm', fix=Fix.safe(Edit(9, 3, ''), title='Backwards'))",
                "yield self.finding(word, 'm', fix=Fix.safe(Edit(0, 0, b'x'), title='Bytes'))",
            )
        ),
        PLUGIN.format(more="").replace('name = "mine"', 'name = "shared-alignas"'),
        PLUGIN.format(more="").replace('(b"float",)', '"float"'),
        "import no_such_module",
        "def broken(:",
        "",
    ],
)
def test_a_faulty_plugin_is_named_and_skipped(tmp_path, plugin):
    result, top = run(tmp_path, plugin, "apply")
    assert (result.status, (top / "k.cu").read_text()) == (2, ALIGNAS_FIXED)
    assert "plug-in mine.py" in result.err
    assert "skipped" in result.err


def test_a_rule_whose_query_cannot_match_is_refused_alone(tmp_path):
    blind = """

class Blind(CppCodemod):
    name = "blind"
    triggers = (b"__shared__",)
    query = '((type_qualifier) @word (#eq? @word "__shared__"))'
"""
    result, _ = run(tmp_path, PLUGIN.format(more="") + blind, "check", "--output-format", "concise")
    assert (result.status, " mine " in result.out) == (2, True)
    assert "the rule `blind` of the plug-in mine.py was skipped" in result.err
    assert "file.specifiers(declaration)" in result.err


def test_the_line_at_which_a_rule_raised_is_given(tmp_path):
    plugin = PLUGIN.format(more="file.text(None)")
    assert f"at line {len(plugin.splitlines())} of mine.py" in run(tmp_path, plugin, "check")[0].err


def test_a_fix_that_breaks_the_syntax_is_withheld(tmp_path):
    result, top = run(tmp_path, PLUGIN.format(more="").replace('"double"', '"float )("'), "apply")
    assert "would not parse" in result.out
    assert (top / "k.cu").read_text() == ALIGNAS_FIXED


def test_nothing_in_the_scanned_tree_is_run(tmp_path):
    trap = "open('ran', 'w')\n"
    entry_points = "[portfix.codemods]\ntrap = trap\n"
    files = {
        "trap.py": trap,
        "trap-1.dist-info/entry_points.txt": entry_points,
        "trap-1.dist-info/METADATA": "Name: trap",
    }
    make_files(tmp_path, {**files, "k.cu": ALIGNAS})
    assert portfix("check", cwd=tmp_path).status == 1
    make_files(tmp_path, {"portfix.toml": 'plugins = ["trap.py"]\n'})
    assert "settings never run code" in portfix("check", cwd=tmp_path).err
    assert not (tmp_path / "ran").exists()


def test_the_example_passes_its_own_tests():
    folder = os.path.join(os.path.dirname(__file__), "..", "..", "examples", "plugin")
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-c", "pyproject.toml"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
