"""How build files are read."""

from pathlib import Path

import pytest

from portfix.core.errors import PortfixError
from portfix.languages.buildfiles.cmake import Quoting
from portfix.languages.buildfiles.make import MakeConditional, MakeInclude, MakeRule
from portfix.languages.file_tree import MemoryTree
from portfix.project.index import Project


def read(name, text):
    path = Path("/project") / name
    return Project(MemoryTree(path.parent, {path: text.encode()})).file(path)


def texts(file, spans):
    return [file.text(span) for span in spans]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_cmake_arguments_and_comments(end):
    file = read("CMakeLists.txt", f'#[à] x{end}SET(à "b c" [=[d]=] # é{end} -DE="f g" $(H)/i j;k){end}#[[l]]')
    [command] = file.commands
    assert (command.name, command.values) == ("set", ["à", "b c", "d", '-DE="f g"', "$(H)/i", "j", "k"])
    assert [item.quoting for item in command.arguments[:3]] == [Quoting.NONE, Quoting.QUOTES, Quoting.BRACKETS]
    assert texts(file, command.arguments[:3]) == ["à", '"b c"', "[=[d]=]"]
    assert texts(file, file.comments) == ["#[à] x", "# é", "#[[l]]"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_template_of_cmakes_is_read_round_its_placeholders(end):
    lines = ["@PACKAGE_INIT@", "  @MORE@ # why", '@NAME@_setup(@A@ "\\@B@")', "set(R /opt/rocm)", "@LAST@"]
    file = read("AppConfig.cmake", end.join(lines))
    assert [command.values for command in file.commands] == [["@A@", "\\@B@"], ["R", "/opt/rocm"]]


def test_cmake_blocks():
    file = read("a.cmake", "function(f)\nif(A)\nelseif((B))\nelse()\nx()\nendif()\nendfunction()\ny()")
    function, branch = file.named("x")[0].blocks
    assert (function.closer.name, branch.opener.name, branch.closer.name) == ("endfunction", "else", "endif")
    assert [item.opener.values for item in branch.earlier] == [["A"], ["(", "B", ")"]]
    assert (file.named("y")[0].blocks, file.count_errors([])) == ((), 0)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("a.cmake", text) for text in ("if(A)", "endif()", "set(a", 'set(a "b)')),
        *(("Makefile", text) for text in ("ifdef A", "endif", "A = $(B", "define A\nb")),
        ("a.sh", "if a; then"),
        ("Cargo.toml", "[a"),
    ],
)
def test_errors_are_counted(name, text):
    assert read(name, text).count_errors([])


MAKEFILE = """\
export NVCC ?= nvcc # à
FLAGS := -O3 \\
\t$(call f, a:b=c) \\#
-include a.mk $(wildcard *.d)
ifeq ($(A),1)
\tB+=1
else ifdef C
$(OBJECTS:.c=.o): %.o: %.cu | out
\t$(NVCC) '#' $< # why
endif

\techo a=b
a.o: FLAGS += -g
clean: ; rm x
define D
e: f
endef
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_makefile(end):
    file = read("Makefile", MAKEFILE.replace("\n", end))
    assert [(item.name, item.operator, texts(file, file.words(item.value))) for item in file.assignments()] == [
        ("NVCC", "?=", ["nvcc"]),
        ("FLAGS", ":=", ["-O3", "$(call f, a:b=c)", "\\#"]),
        ("B", "+=", ["1"]),
        ("FLAGS", "+=", ["-g"]),
        ("D", "=", ["e:", "f"]),
    ]
    rules = file.of_kind(MakeRule)
    assert [[texts(file, part) for part in (item.targets, item.prerequisites, item.recipe)] for item in rules] == [
        [["$(OBJECTS:.c=.o)"], ["%.cu", "out"], ["$(NVCC) '#' $<", "echo a=b"]],
        [["clean"], [], ["rm x"]],
    ]
    first, second, last = file.of_kind(MakeConditional)
    assert (rules[0].conditions, second.earlier, second.closer) == ((second,), (first,), last)
    assert (second.keyword, texts(file, [first.test, second.test])) == ("ifdef", ["($(A),1)", "C"])
    assert texts(file, file.of_kind(MakeInclude)[0].paths) == ["a.mk", "$(wildcard *.d)"]
    assert (texts(file, file.comments), file.count_errors([])) == (["# à", "# why"], 0)


def test_shell_comments():
    file = read("a.sh", "echo ' # a' $# # b\ncat <<E\n# c\nE\n")
    assert (texts(file, file.comments), file.count_errors([])) == (["# b"], 0)


@pytest.mark.parametrize(
    "text",
    [
        "[target.'cfg(unix)'.dependencies]\na = { features = [\"é\", 'b'] }",
        "[target.'cfg(unix)'.dependencies]\n\"a\".features = [\n\"é\", # c\n'b']",
        '[target."cfg(unix)".dependencies.a]\nfeatures = ["é", \'b\']',
    ],
)
def test_every_form_of_a_toml_key_has_its_place(text):
    file = read("Cargo.toml", text)
    items = file.strings("target", "cfg(unix)", "dependencies", "a", "features")
    assert ([item.value for item in items], texts(file, items)) == (["é", "b"], ['"é"', "'b'"])


@pytest.mark.parametrize(("text", "place"), [("a = 1\nb = = 2", "line 2, column 5"), ("a = [\n", "line 1, column 6")])
def test_invalid_toml_is_told_with_its_position(text, place):
    with pytest.raises(PortfixError, match=f"invalid TOML: .*{place}"):
        read("Cargo.toml", text).get()
