import pytest

from portfix.api import cst
from portfix.testing import analyse_python


def probed(code):
    """The file, and the argument of its `probe(...)`."""
    file = analyse_python(code)
    return file, next(file.calls("probe")).args[0].value


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import torch\nprobe(torch.version.cuda)", {"torch.version.cuda"}),
        ("import torch as t\nprobe(t.cuda)", {"torch.cuda"}),
        ("import torch.cuda as gpu\nprobe(gpu.init)", {"torch.cuda.init"}),
        ("from torch.version import cuda as v\nprobe(v)", {"torch.version.cuda"}),
        ("from torch.version import *\nprobe(cuda)", {"torch.version.cuda"}),
        ("import torch\ngpu = torch.cuda\nprobe(gpu.init)", {"torch.cuda.init"}),
        ("def f():\n  import torch\n  probe(torch.cuda)", {"torch.cuda"}),
        ("import torch\ndef f(torch): probe(torch.cuda)", set()),
        ("def f():\n  import torch\nprobe(torch.cuda)", set()),
        ("a = b.x\nb = a.y\nprobe(a)", set()),
        ("a = a.b\nprobe(a)", set()),
    ],
)
def test_qualified(code, expected):
    file, node = probed(code)
    assert file.names.qualified(node) == expected


@pytest.mark.parametrize(
    ("code", "value", "latest"),
    [
        ("a = 1\nb = a\nprobe(b)", "1", "1"),
        ("a: int = 1\nprobe(a)", "1", "1"),
        ("a, b = 1, 2\nprobe(b)", "2", "2"),
        ("a, *b = 1, 2\nprobe(b)", "b", "b"),
        ("a, b = f()\nprobe(b)", "b", "b"),
        ("a = 1\na = 2\nprobe(a)\na = 3", "a", "2"),
        ("a = 1\na = probe(a)", "a", "1"),
        ("a = 1\nif c:\n  a = 2\nprobe(a)", "a", "a"),
        ("a = 1\nif c: a = 2\nprobe(a)", "a", "a"),
        ("a = 1\na += 1\nprobe(a)", "a", "a"),
        ("a = 1\nwhile c:\n  probe(a)\n  a = 2", "a", "a"),
        ("a = 1\ndef f(): probe(a)\na = 2", "a", "a"),
        ("a = 1\ndef f():\n  global a\n  a = 2\nprobe(a)", "a", "a"),
        ("for a in b: probe(a)", "a", "a"),
    ],
)
def test_value_and_latest(code, value, latest):
    file, node = probed(code)
    assert (file.code(file.names.value(node)), file.code(file.names.latest(node))) == (value, latest)


def test_names_that_are_given_each_other_end():
    file, node = probed("a = b\nb = a\nprobe(a)")
    assert isinstance(file.names.latest(node), cst.Name)


@pytest.mark.parametrize(
    ("code", "expected"),
    [("s = 'a' 'b\\n'\nprobe(s)", "ab\n"), ("probe(b'a')", None), ("probe(f'{a}')", None), ("probe('a' f'{b}')", None)],
)
def test_string(code, expected):
    file, node = probed(code)
    assert file.names.string(node) == expected


def test_uses_leave_out_labels_and_other_scopes():
    file, node = probed("a = 1\nprobe(a)\nx.a\nf(a=2)\ndef g(a): return a\ndef h(b=a): return a\n")
    assert [file.source.position(file.span(use)[0]) for use in file.names.uses(node)] == [(2, 7), (6, 9), (6, 20)]


def test_what_a_parameter_is_passed():
    file = analyse_python("def f(a, b=0): pass\nf(1, 2)\nf(1, b=3)\nf(1)\nx.f(1, 4)\n")
    assert [file.code(item) for item in file.names.passed_for(file.nodes(cst.Param)[1])] == ["2", "3", "0"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("WORD", True),
        ("a  # WORD", False),
        ("def f():\n  '''WORD'''", False),
        ("a = '#'; WORD", True),
        ('a = """\n"""; WORD; b = """\n"""', True),
        ('a = f"""{WORD}"""', True),
    ],
)
def test_may_have_skips_comments_and_docstrings(code, expected):
    assert analyse_python(code).may_have(b"WORD") is expected
