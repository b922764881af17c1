"""The hand-written readers, on random mixtures of the pieces that they know."""

import random
from contextlib import suppress
from pathlib import Path

import pytest
from portfix_codemods.asm.ptx_inline_asm import PtxInlineAsm
from portfix_codemods.pins.pinned_rocm_path import PinnedRocmPath
from support.compilers import tool
from support.seeds import SEEDS

from portfix.config.settings import Settings
from portfix.core.decoding import decode_loosely
from portfix.core.errors import PortfixError
from portfix.core.model import Span, Truth, contains
from portfix.core.source import Source
from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.outline import Outline
from portfix.languages.file_tree import MemoryTree
from portfix.project.index import Project
from portfix.ptx import table as ptx_table
from portfix.ptx.parser import PtxError
from portfix.ptx.translation import translate
from portfix.testing import analyse, run
from portfix.toolkit.nvcc import command_line
from portfix.toolkit.nvcc.request import UsageError
from portfix.workflows import logs

pytestmark = pytest.mark.parametrize("seed", SEEDS)


def mixtures(seed, pieces, count, longest=12):
    chance = random.Random(seed)
    return ("".join(chance.choices(pieces, k=chance.randint(1, longest))) for _ in range(count))


def test_the_lexer(seed):
    pieces = [
        *"\"'\\/*#()\n\r \té<>R1",
        "u8",
        'R"x(',
        ')x"',
        "//",
        "/*",
        "*/",
        "#define ",
        "#include ",
        "#if ",
        "#else",
        "#endif",
    ]
    for text in mixtures(seed, pieces, 20_000):
        outline = Outline(Source(Path("k.cu"), text.encode()))
        assert len(outline.code) == len(text.encode()), text
        ends = [end for token in outline.tokens(Span(0, len(outline.code))) for end in token[:2]]
        assert ends == sorted(ends), text
        assert all(not outline.code[slice(*comment)].strip() for comment in outline.comments), text


def liveness(condition):
    file = analyse(f"#define ONE 1\n#define F(x) x\n#define LOOP LOOP\n#if {condition}\nint x;\n#endif\n")
    return file.is_live(next(lexer.find_word(file.outline.code, "int")))


def test_the_if_evaluator_on_nonsense(seed):
    pieces = """
        ( ) ! ~ - + * / % << >> < == && || ? : , defined ONE F LOOP X HIP_VERSION 0 1 08 0x 1e3 'a' 64 -1
    """.split()  # noqa: SIM905
    for condition in mixtures(seed, [f"{piece} " for piece in (*pieces, "9" * 30, "0x" + "f" * 400)], 3000):
        assert liveness(condition) in Truth, condition


def test_the_if_evaluator_never_contradicts_the_arithmetic(seed):
    """An unknown macro may leave the answer open, but a sure answer holds for each of its values."""
    chance = random.Random(seed)
    operators = {"&&": "and", "||": "or"} | {
        symbol: symbol for symbol in ["+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!="]
    }

    def expression(depth):
        if not depth:
            return (leaf := chance.choice(["0", "1", "7", "X", "HIP_VERSION_MAJOR"])), leaf
        symbol, left, right = chance.choice(list(operators)), expression(depth - 1), expression(chance.randrange(depth))
        python = f"({left[1]} {operators[symbol]} {right[1]})"
        return f"({left[0]} {symbol} {right[0]})", f"bool{python}" if symbol in ("&&", "||") else python

    for _ in range(1000):
        condition, python = expression(3)
        truths = {
            bool(eval(python, {"X": x, "HIP_VERSION_MAJOR": major})) for x in (-3, 0, 1, 7) for major in (5, 6, 7)
        }
        answer = liveness(condition)
        assert answer is Truth.MAYBE or truths == {bool(answer)}, condition


def test_the_ptx_reader(seed):
    chance = random.Random(seed)
    names = """
        mov add add.cc addc mul.hi mad.lo setp.eq selp bfe bfi shl prmt lop3 cvt ld.global st.global
        shfl.sync.bfly vote.sync.any bar.sync .reg @p
    """.split()  # noqa: SIM905
    types = ["", ".u32", ".b32", ".s64", ".f32", ".pred", ".b", ".u32.u16", ".v2.f32", ".u0"]
    operands = """
        %0 %1 %2 %9 %%laneid %laneid p p|q [%1] [%1+4] [ {%0,%1} { } 0 -1 0x 0f3F800000 0fZZ 08
        99999999999999999999 % !p t<3> ;
    """.split()  # noqa: SIM905
    for _ in range(60):
        statements = []
        for _ in range(20):
            steps = (
                chance.choice(names)
                + chance.choice(types)
                + f" {', '.join(chance.choices(operands, k=chance.randrange(6)))};"
                for _ in range(chance.randint(1, 2))
            )
            bound = chance.choice([': "=r"(a) : "r"(b), "r"(a)', ': "=f"(x) : "l"(p)', ':: "n"(3)', ""])
            statements.append(f'  asm("{" ".join(steps)}" {bound});\n')
        outcome = run(
            PtxInlineAsm, f"__device__ void f(int a, unsigned b, float x, int* p) {{\n{''.join(statements)}}}\n"
        )
        assert all(finding.fix or finding.advice for finding in outcome.findings)


def test_the_ptx_translator(seed):
    """Each form, with modifiers and operands that may be wrong, is translated or refused on purpose."""
    chance = random.Random(seed)
    forms = [entry.form for entries in ptx_table.entries().values() for entry in entries]
    strays = ["", "sync", "u32", "u32::cta", "v4", "sat", "red", "all", "L2::cache_hint"]
    operands = """
        %0 %0 %0 %1 %1 %2 %2 %3 %9 p !p !!p %0|p p|p|p _ [%1] [%1+4] [%1+] [] [ {%0} {%0,%1} {} {,} %0.b1 %1.h10 %1.b9
        -%1 %%tid.x %%laneid 0 -1 ~%2 (1<<%2) (1 1) 1+ 1<<64 1.5 0d7FF0000000000000 here
    """.split()  # noqa: SIM905

    def instruction(form):
        modifiers = [chance.choice(slot.choices) for slot in form.slots if chance.random() < 0.9]
        if chance.random() < 0.2:
            modifiers.insert(chance.randint(0, len(modifiers)), chance.choice(strays))
        count = max(0, len(form.operands) + chance.choice((0, 0, 0, 0, -1, 1)))
        return f"{'.'.join([form.name, *modifiers])} {', '.join(chance.choices(operands, k=count))};"

    steps = [instruction(form) for form in forms * 20]
    steps += [".reg;", ".reg.u32;", ".reg .u32;", f"not.b32 %0, {'!' * 5000}p;", f"not.b32 %0, {'(' * 5000}1;"]
    steps.append(f"not.b32 %0, 1+{'9' * 5000};")
    bound = ': "=r"(a) : "r"(b), "n"(3), "0"(b)'
    functions = [f'void f(int a, int b) {{ asm(".reg .pred p; here: {step}" {bound}); }}' for step in steps]
    file = analyse("\n".join(functions))
    translated = 0
    for statement in file.asm_statements:
        with suppress(PtxError):
            translated += bool(translate(statement, file))
    assert 200 < translated < len(steps) - 200


def test_the_make_reader(seed):
    pieces = [
        *"\n\n\t :;=#\\(){},é",
        *("$(", "${", "$$", "\r\n", "A", "+=", "::", "nvcc", "ifeq ", "else", "endif", "define ", "endef", "include "),
    ]
    for text in mixtures(seed, pieces, 5000, 20):
        tree = MemoryTree(Path("/"), {Path("/Makefile"): text.encode()}, Settings())
        file = Project(tree).file(Path("/Makefile"))
        ends = [end for line in file.lines for end in (line.start_byte, line.end_byte)]
        assert [0, *ends, len(text.encode())] == sorted([0, *ends, len(text.encode())]), text
        assert all(text.encode()[comment.start_byte] == ord("#") for comment in file.comments), text
        assert all(contains(line, word) for line in file.lines for word in file.words(line)), text


@pytest.mark.parametrize("name", ["Makefile", "CMakeLists.txt", "a.sh", "Dockerfile"])
def test_a_fix_in_a_garbled_build_file_is_made_once_or_refused(seed, name):
    pieces = [*"\n\n \"'#\\()=:", "$(", "${", "}", "R=", "set(R ", "if(A)", "endif()", "ENV ", *["/opt/rocm-6.1.0"] * 3]
    for text in mixtures(seed, pieces, 300):
        try:
            fixed = run(PinnedRocmPath, {name: text}).code
        except PortfixError as error:
            assert error.cause.startswith("invalid CMake"), text
        else:
            assert run(PinnedRocmPath, {name: fixed}).code == fixed, text


def test_the_command_line_of_nvcc(seed):
    """It is refused, or it keeps its source and does not depend on an option for NVIDIA's tools."""
    tool("g++")  # The options hold its version.
    pieces = """
        -c -o -x cu -D -DA=1,2 -I -Ia,b -Xcompiler -Xlinker -Xptxas -fPIC,-O2 "a,b" " , = -gencode -arch=sm_80 -O -O3
        arch=compute_80,code=sm_80 --std= -std c++17 -rdc=true -dlink -l -lm -m64 -MF -Werror -- - é --maxrregcount
    """.split()  # noqa: SIM905
    for text in mixtures(seed, [f"{piece} " for piece in pieces], 5000, 6):
        with suppress(UsageError):
            request = command_line.read(["k.cu", *text.split()], {})
            assert "k.cu" in request.inputs, text
            with_more = command_line.read(["k.cu", "-Xfatbin=-compress-all", *text.split()], {})
            assert with_more == request, text


def test_the_log_reader(seed):
    pieces = [
        *":() \n\r|,",
        "k.cu",
        "12",
        "9" * 30,
        ": error: ",
        ": note: ",
        "\x1b[",
        "\x1b[1m",
        "from ",
        "[1/2]",
        "٣",
        "ld.lld",
        " errors generated",
        "make: Entering directory '",
        "'",
    ]
    for text in mixtures(seed, pieces, 20_000, 20):
        for error in logs.read(text).errors:
            assert len(error.notes) == max(len(error.places) - 1, 0), text


def test_the_decoder(seed):
    chance = random.Random(seed)
    pieces = [
        b"a",
        b"\n",
        b"\\",
        b"\0",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\x81",
        b"\x83\x81",
        b"\xe9",
        b"\xd8",
        b"\xc3\xa9",
    ]
    for _ in range(20_000):
        saved = b"".join(chance.choices(pieces, k=chance.randint(1, 8)))
        assert len(decode_loosely(saved)) <= len(saved)
        try:
            assert Source.decode(Path("k.cu"), saved).saved == saved
        except PortfixError as error:
            assert "not text" in error.cause
