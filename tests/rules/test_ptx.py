"""What becomes of inline PTX. The translations themselves are in the conformance suite."""

import re
from random import Random

import pytest
from portfix_codemods.asm.ptx_inline_asm import PtxInlineAsm
from portfix_codemods.asm.readfirstlane_truncates import ReadfirstlaneTruncates
from portfix_codemods.warp.logical_warp import LogicalWarp
from support.command import apply_all, findings, make_files
from support.compilers import amd_assembly, hipcc
from support.seeds import SEEDS

from portfix.ptx.registers import Registers
from portfix.ptx.translation import translate
from portfix.testing import analyse, run


def in_kernel(statement):
    return f"__global__ void k(unsigned a, unsigned b, unsigned* p, size_t n, float f) {{\n  {statement}\n}}\n"


@pytest.mark.parametrize(
    ("statement", "instruction", "offer"),
    [
        ('asm("mma.sync.aligned.kind::f8f6f4.m16n8k32.row.col.f32.e2m1.e2m1.f32 {%0};" : "+f"(f));', "mma", "9.0"),
        ('asm("setp.ne.b32 p, %0, 0;" :: "r"(a));', "setp", "a write to `p`"),
        ('asm("wgmma.fence.sync.aligned;");', "wgmma", "mma.sync"),
        ('asm("cp.async.bulk.tensor.2d.shared::cluster.global [%0], [%1];" :: "r"(a), "l"(p));', "async.bulk", "TMA"),
        ('asm("ld.shared::cluster.u32 %0, [%1];" : "=r"(a) : "r"(b));', "ld.shared::cluster", "C++"),
        ('asm("bar.red.popc.u32 %0, 1, 64, p;" : "=r"(a));', "bar.red", "whole block"),
        ('asm("mov.u32 %0, %%smid;" : "=r"(a));', "`mov.u32` has no translation", "gaps"),
        ('asm("vmad.u32.u32.u32.sat %0, %0, %0, %0;" : "+r"(a));', "vmad", "manual"),
        ('asm("add.u32 %0, %0;" : "+r"(a));', "add.u32", "C++"),
        ('asm("add.rn.u32 %0, %0, %0;" : "+r"(a));', "add.rn.u32", "C++"),
        ('asm("ld.u32 %0, %1;" : "=r"(a) : "l"(p));', "ld.u32", "C++"),
        ('asm("ld.v2.u32 {%0}, [%1];" : "=r"(a) : "l"(p));', "ld.v2", "`{%0}` in `ld.v2.u32`"),
        ('asm("bra.uni DONE;");', "bra", "outside the statement"),
        ('asm("max.xorsign.abs.f32 %0, %0, %0;" : "+f"(f));', "max.xorsign", "C++"),
        (
            '\n#if CUDA_ARCH > 8\nasm("wgmma.fence.sync.aligned;");\n#else\na = 1;\n#endif',
            "wgmma",
            "fallback at line 5",
        ),
    ],
)
def test_what_has_no_exact_equivalent_is_named(statement, instruction, offer):
    (finding,) = run(PtxInlineAsm, in_kernel(statement)).findings
    assert finding.fix is None
    assert instruction in finding.message
    assert offer in finding.advice


@pytest.mark.parametrize(
    "code",
    [
        in_kernel('asm volatile("" : "+r"(a));'),
        in_kernel('asm("v_add_u32 %0, %0, 1" : "+v"(a));'),
        in_kernel('\n#ifdef __NVCC__\nasm("trap;");\n#endif'),
        in_kernel('asm volatile("// a mark"); asm volatile("; AMD\'s kind of comment");'),
        in_kernel('asm volatile("again:"); asm volatile("s_cbranch_scc1 again");'),
        in_kernel('asm volatile(FROM_THE_BUILD : "+v"(a));'),
        in_kernel('\n#ifdef __HIP__\nasm volatile(".p2align 6");\n#endif'),
        '__device__ int lane() asm("llvm.amdgcn.workitem.id.x");\n__device__ int other() asm(NAME);',
        '__host__ __device__ void relax() { asm volatile("pause"); }',
        'void host(long x) { asm volatile("" : "+d"(x)); asm("ret"); asm(HIDDEN); }',
        {"cpu.h": '#define MOVE(v) asm volatile("mov.m.x m0, zero, %0" :: "n"(v))'},
        'void host(float* p) { asm("add.d %0, %0, %0" : "+r"(p)); asm("mov %0, %%eax" :: "r"(1)); }',
    ],
)
def test_other_assembly_is_left_alone(code):
    assert run(PtxInlineAsm, code).findings == []


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (in_kernel('asm volatile("ret;");'), "in C++"),
        (in_kernel('asm volatile("next.generation.b32 %0;" : "=r"(a));'), "in C++"),
        (in_kernel('asm volatile(FROM_THE_BUILD : "=r"(a));'), "a macro"),
        ("#define RUN(text) asm volatile(text)\n" + in_kernel('RUN("trap;"); RUN("exit;");'), "Return from"),
        ('#define NOT(kind, v) asm("not." #kind " %0, %0;" : "+r"(v))', "no use of it"),
        ("#define RUN(...) asm(__VA_ARGS__)\n" + in_kernel('RUN("not.b32 %0, %0;" : "+r"(a));'), "more than text"),
        (in_kernel('asm("tex.1d.v4.f32.s32 {%0, _, _, _}, [%1, {0}];" : "=f"(f) : "l"(n));'), "built as HIP"),
        (in_kernel('asm("mul%1.f32 %0, %0, %0;" : "+f"(f) : "C"(elsewhere));'), "whose text it cannot find"),
        ('const char m[] = ".odd";\n' + in_kernel('asm("mul%1.f32 %0, %0, %0;" : "+f"(f) : "C"(m));'), "in C++"),
        (in_kernel('asm("bra PAST;"); int late = 1; asm("PAST:"); *p = late;'), "passes the initialization"),
        (in_kernel('asm("bra PAST;");') + '__device__ void other() { asm("PAST:"); }', "not once in its function"),
    ],
)
def test_any_other_asm_on_the_device_is_reported(code, cause):
    (finding,) = run(PtxInlineAsm, code).left
    assert cause in finding.advice


DECLARE, WRITE = 'asm(".reg .u32 t;");', 'asm("mov.u32 t, 1;");'


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (in_kernel(DECLARE) + f"__device__ void other() {{ {WRITE} }}", "no earlier statement of its function"),
        (in_kernel(f"{DECLARE} [=] {{ {WRITE} }}();"), "no earlier statement of its function"),
        (in_kernel(f'asm("{{ .reg .u32 t;"); asm("}}"); {WRITE}'), "no earlier statement of its function"),
        (in_kernel(f"{{ {DECLARE} }} {WRITE}"), "a block that has ended"),
        (in_kernel(f"while (a--) {{ {DECLARE} {WRITE} }}"), "for its next round"),
        (in_kernel(f'asm(".reg .u32 t; wgmma.fence.sync.aligned;"); {WRITE}'), "a register from line 2"),
        (in_kernel(f"if (a) {DECLARE} {WRITE}"), "the body of an `if`"),
        (in_kernel(f'{DECLARE} asm("{{"); {DECLARE} {WRITE} asm("}}");'), "two registers named `t`"),
        (f"#define SET {WRITE}\n" + in_kernel('asm("{ .reg .u32 t;"); SET asm("}");' * 2), "two registers named `t`"),
        ('#define BEGIN asm("{ .reg .u32 t;");\n' + in_kernel(f'BEGIN {WRITE} asm("}}");'), "opens and does not close"),
    ],
)
def test_a_register_that_no_variable_can_stand_for_is_reported(code, cause):
    assert any(cause in finding.advice for finding in run(PtxInlineAsm, code).left)


@pytest.mark.parametrize("around", ["while (a--) {{ {} }}", "switch (a) {{ case 1: {} }}"])
def test_a_scope_may_lie_in_a_loop_or_a_case(around):
    outcome = run(PtxInlineAsm, in_kernel(around.format(f'asm("{{ .reg .u32 t;"); {WRITE} asm("}}");')))
    assert outcome.left == []
    assert outcome.code.count("ptx_reg_t") == 2


def test_a_macro_is_translated_for_its_uses_in_the_project_and_refuses_others(tmp_path):
    header = '#define COMBINE(op, v) asm(#op ".u32 %0, 40, 3;" : "=r"(v))\n'
    choice = "#ifdef UP\n#define WAY add\n#else\n#define WAY sub\n#endif\n#define CHOSEN(op, v) COMBINE(op, v)\n"
    head = '#include <hip/hip_runtime.h>\n#include "ops.h"\n'
    make_files(tmp_path, {"ops.h": header, "k.cu": head + choice + in_kernel("CHOSEN(WAY, *p);")})
    assert not hipcc("hipcc-7.2", tmp_path / "k.cu").ok
    apply_all(tmp_path)
    for options, result in (((), 37), (("-DUP",), 43)):
        assert re.search(rf"v_mov_b32\w* v\d+, {result}\n", amd_assembly("hipcc-7.2", tmp_path / "k.cu", *options))
    make_files(tmp_path, {"later.cu": head + in_kernel("COMBINE(min, *p);")})
    assert "translated for other uses of its macro" in hipcc("hipcc-7.2", tmp_path / "later.cu").log


def test_a_macro_that_grows_without_bounds_is_reported():
    levels = "".join(f"#define M{at + 1}(v) M{at}(v) M{at}(v)\n" for at in range(40))
    code = f'#define M0(v) asm("mov.u32 %0, " #v ";" : "=r"(a));\n{levels}{in_kernel("M40(1)")}'
    (finding,) = run(PtxInlineAsm, code).findings
    assert "too long to follow" in finding.advice


def test_a_bug_in_the_translator_is_not_taken_for_an_unknown_instruction(monkeypatch):
    monkeypatch.setattr(Registers, "write", lambda *_: {}["missing"])
    file = analyse(in_kernel('asm("brev.b32 %0, %0;" : "+r"(a));'))
    with pytest.raises(KeyError):
        translate(file.asm_statements[0], file)


def test_a_statement_that_shares_its_line_keeps_its_place():
    statement = 'asm("trap;")'
    fixed = run(PtxInlineAsm, in_kernel(f"if (a) {statement}; else b = 1;")).code
    assert fixed == in_kernel(f"if (a) PORTFIX_AMD_OR_PTX((__builtin_trap()), {statement}); else b = 1;")


@pytest.mark.parametrize(
    ("statement", "is_reported"),
    [
        ("size_t m = __builtin_amdgcn_readfirstlane(n);", True),
        ("p = (unsigned*)__builtin_amdgcn_readfirstlane((uintptr_t)p);", True),
        ("f = __builtin_amdgcn_readfirstlane(f);", True),
        ("unsigned low = __builtin_amdgcn_readfirstlane(n);", False),
        ("auto low = __builtin_amdgcn_readfirstlane(n);", False),
        ("n = __builtin_amdgcn_readfirstlane(a);", False),
        ("size_t lo = __builtin_amdgcn_readfirstlane(n), hi = __builtin_amdgcn_readfirstlane(n >> 32);", False),
    ],
)
def test_first_lane_of_a_wide_value(statement, is_reported):
    assert bool(run(ReadfirstlaneTruncates, in_kernel(statement)).findings) == is_reported


def test_both_words_are_read_after_the_fix(tmp_path):
    code = "#include <hip/hip_runtime.h>\n"
    code += "__global__ void k(size_t* p) { *p = __builtin_amdgcn_readfirstlane(p[threadIdx.x]); }"
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    assert amd_assembly("hipcc-6.4", path).count("v_readfirstlane_b32") == 1
    apply_all(tmp_path)
    assert amd_assembly("hipcc-6.4", path).count("v_readfirstlane_b32") == 2


def test_a_repeated_statement_adds_no_lines():
    code = in_kernel("\n  ".join(['asm("brev.b32 %0, %0;" : "+r"(a));'] * 3))
    fixed = run(PtxInlineAsm, code).code
    assert fixed.count("\n") == code.count("\n")
    assert fixed.count('PORTFIX_AMD_OR_PTX((a = portfix::ptx::brev_("b32"_ptx, a)), asm("brev') == 3


def test_a_tied_input_starts_its_output():
    fixed = run(PtxInlineAsm, in_kernel('asm("add.u32 %0, %1, 1;" : "=r"(a) : "0"(b));')).code
    assert 'Register ptx_1 = b;\n    a = ptx_1;\n    a = portfix::ptx::add_("u32"_ptx, a, 1);' in fixed


def test_the_helper_holds_what_is_used_and_grows(tmp_path):
    make_files(tmp_path, {"a.cu": in_kernel('asm("brev.b32 %0, %0;" : "+r"(a));')})
    apply_all(tmp_path)
    first = (tmp_path / "portfix_asm.h").read_text()
    assert "Register brev_(" in first
    assert "Register cvt_(" not in first
    make_files(tmp_path, {"a.cu": "\n", "b.cu": in_kernel('asm("cvt.rni.s32.f32 %0, %1;" : "=r"(a) : "f"(f));')})
    apply_all(tmp_path)
    assert set(first.splitlines()[1:]) < set((tmp_path / "portfix_asm.h").read_text().splitlines())
    assert findings(tmp_path) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_garbled_ptx_is_translated_or_reported(seed):
    pieces = ["{", "}", ";", ",", "[", "]", "+", "-", "@", "!", "|", ":", "%0", "%1", "%9", "p", " ", "0f1", "1.5", "_"]
    pieces += [
        ".reg ",
        ".reg .pred p;",
        "add.u32 ",
        "mov.b64 ",
        "ld.v2.u32 ",
        "vadd4.u32.u32.u32 ",
        "bra ",
        "bar.",
        "cp.",
    ]
    random = Random(seed)
    for _ in range(100):
        text = "add.u32 %0, %0, 1; " + "".join(random.choices(pieces, k=random.randrange(12)))
        (finding,) = run(PtxInlineAsm, in_kernel(f'asm("{text};" : "+r"(a) : "r"(b));')).findings
        assert finding.fix or finding.advice


def test_a_statement_past_the_limit_is_refused():
    (finding,) = run(PtxInlineAsm, in_kernel(f'asm("{"add.u32 %0, %0, 1;" * 4000}" : "+r"(a));')).findings
    assert "more than 65536 characters" in finding.advice


def test_a_macro_in_a_template_means_what_it_means_at_the_statement():
    statement = 'asm(OP ".u32 %0, %0, %1;" : "+r"(a) : "r"(b));'
    code = f'#define OP "add"\n{in_kernel(statement)}#undef OP\n#define OP "sub"\n'
    assert "ptx::add_(" in run(PtxInlineAsm, code).code


def test_a_macro_that_the_build_chooses_is_not_guessed():
    macro = '#ifdef UP\n#define OP "add"\n#else\n#define OP "sub"\n#endif\n'
    (finding,) = run(PtxInlineAsm, macro + in_kernel('asm(OP ".u32 %0, %0, %1;" : "+r"(a) : "r"(b));')).findings
    assert (finding.fix, "several definitions" in finding.advice) == (None, True)


@pytest.mark.parametrize(
    ("header", "is_translated"),
    [
        ('#ifndef OP\n#define OP "add"\n#endif\n', False),
        ('#pragma once\n#if !defined(OP) && !defined(OTHER)\n#define OP "add"\n#endif\n', False),
        ('#ifdef OP\n#else\n#define OP "add"\n#endif\n', False),
        ('#ifndef INNER\n#define INNER "add"\n#endif\n#define OP INNER\n', False),
        ('int x;\n#ifndef OWN_OPERATIONS\n#define OP "add"\n#endif\n', False),
        ('#ifndef OPS_H\n#define OPS_H\n#define OP "add"\n#endif\n', True),
        ('#ifdef OP\n#undef OP\n#endif\n#define OP "add"\n', True),
        ('#ifndef FAST\n#define OP "add"\n#else\n#define OP "add"\n#endif\n', True),
    ],
)
def test_a_macro_that_is_only_a_default_is_not_guessed(header, is_translated):
    code = '#include "ops.h"\n' + in_kernel('asm(OP ".u32 %0, %0, %1;" : "+r"(a) : "r"(b));')
    (finding,) = run(PtxInlineAsm, {"k.cu": code, "ops.h": header}).findings
    assert bool(finding.fix) == is_translated
    assert is_translated or "the build may define otherwise" in finding.advice


def test_a_pointers_constraint_may_be_a_macro():
    macro = '#ifdef __LP64__\n#define POINTER "l"\n#else\n#define POINTER "r"\n#endif\n'
    load = 'asm("ld.global.nc.u32 %0, [%1];" : "=r"(a) : {}(p));'
    plain = run(PtxInlineAsm, in_kernel(load.format('"l"'))).code
    assert "ptx::ld_" in plain
    assert run(PtxInlineAsm, macro + in_kernel(load.format("POINTER"))).code.count(plain.splitlines()[-6]) == 1


def test_an_if_that_only_chooses_a_hint_is_not_repeated():
    loads = '#ifdef FAR\n"ld.global.nc.L2::128B.u32 %0, [%1];"\n#else\n"ld.global.u32 %0, [%1];"\n#endif\n'
    code = run(PtxInlineAsm, in_kernel(f'asm(\n{loads}: "=r"(a) : "l"(p));')).code
    assert (code.count("ptx::ld_"), code.count("FAR")) == (1, 1)


def test_an_if_inside_a_statement_about_lanes_is_repeated():
    moves = '#ifdef FLAT\n"mov.u32 %0, %%tid.x;" : "=r"(a)\n#else\n"mov.u32 %0, %%laneid;" : "=r"(a)\n#endif\n'
    outcome = run([PtxInlineAsm, LogicalWarp], in_kernel(f"asm(\n{moves});"))
    assert "#ifdef FLAT\n  a = unsigned(threadIdx.x);\n#else\n  a = portfix::warp::lane_id();\n#endif" in outcome.code
    assert "portfix_warp.h" in outcome.files


def test_an_if_inside_a_statement_chooses_among_translations(tmp_path):
    statement = (
        'asm(\n#ifdef UP\n  "add.u32 %0, 40, %1;"\n#else\n  "sub.u32 %0, 40, %1;"\n#endif\n  : "=r"(*p) : "n"(3));'
    )
    path = make_files(tmp_path, {"k.cu": f"#include <hip/hip_runtime.h>\n{in_kernel(statement)}"}) / "k.cu"
    assert not hipcc("hipcc-7.2", path).ok
    apply_all(tmp_path)
    for options, result in (((), 37), (("-DUP",), 43)):
        assert re.search(rf"v_mov_b32\w* v\d+, {result}\n", amd_assembly("hipcc-7.2", path, *options))
