"""Each of these once crashed, or changed a finding."""

from portfix.core.decoding import decode_loosely
from portfix.core.model import Span, Truth
from portfix.engine.registry import Registry
from portfix.testing import analyse, run


def test_a_number_that_no_integer_holds_is_unknown():
    code = f"#if X + 0x{'f' * 400}\nint x;\n#endif\n"
    assert analyse(code).is_live(Span(code.index("int"), len(code))) is Truth.MAYBE


def test_a_log_in_an_old_encoding_that_ends_in_zero_bytes():
    assert decode_loosely(b"\xe9\n\xff\xfe\xd8\na\0").startswith("é\n")


def test_a_launch_whose_chevrons_a_line_break_splits():
    rule = Registry.installed().named("dynamic-parallelism")
    assert len(run(rule, "__global__ void k() { k<<\n<1, 1>>>(); }").findings) == 1
