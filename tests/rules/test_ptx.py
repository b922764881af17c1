"""What becomes of inline PTX. The translations themselves run in the simulator, as `ptx-idioms.cu`."""

import pytest
from portfix_codemods.asm.ptx_inline_asm import PtxInlineAsm
from portfix_codemods.asm.readfirstlane_truncates import ReadfirstlaneTruncates
from support.command import apply_all, findings, make_files
from support.compilers import amd_assembly

from portfix.testing import run


def in_kernel(statement):
    return f"__global__ void k(unsigned a, unsigned b, unsigned* p, size_t n, float f) {{\n  {statement}\n}}\n"


@pytest.mark.parametrize(
    ("statement", "instruction", "offer"),
    [
        (
            'asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0}, {%1};" : "+f"(f) : "r"(a));',
            "mma.sync",
            "rocWMMA",
        ),
        (
            'asm("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(a) : "r"(b));',
            "ldmatrix",
            "load_matrix_sync",
        ),
        (
            'asm("setp.ne.b32 q, %0, 0; @q cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(a), "l"(p));',
            "cp.async.cg",
            "registers",
        ),
        ('asm("wgmma.fence.sync.aligned;");', "wgmma", "mfma"),
        (
            'asm("cp.async.bulk.tensor.2d.shared::cluster.global [%0], [%1];" :: "r"(a), "l"(p));',
            "cp.async.bulk",
            "TMA",
        ),
        ('asm("ld.shared.u32 %0, [%1];" : "=r"(a) : "r"(b));', "ld.shared", "plain pointer"),
        ('asm("prmt.b32.f4e %0, %1, %1, 1;" : "=r"(a) : "r"(b));', "prmt", "cannot translate"),
        ('asm("xor.b32 %0, %1, %1;" : "=r"(a) : "r"(*p++));', "xor", "side effects"),
        ('asm("mov.b32 %0, 1; mov.b32 %1, %2;" : "=r"(a), "=r"(b) : "r"(a));', "mov", "overwrite"),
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
        {"cpu.h": '#define MOVE(v) asm volatile("mov.m.x m0, zero, %0" :: "n"(v))'},
        'void host(float* p) { asm("add.d %0, %0, %0" : "+r"(p)); asm("mov %0, %%eax" :: "r"(1)); }',
    ],
)
def test_other_assembly_is_left_alone(code):
    assert run(PtxInlineAsm, code).findings == []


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


@pytest.mark.parametrize(
    ("instruction", "said", "not_said"),
    [
        ("fma.rm.f32", "rounds down", "fmaf"),
        ("fma.rn.ftz.sat.f32", "saturates", "fmaf"),
        ("fma.rn.f64", "`fma`", "fmaf"),
        ("rcp.approx.ftz.f64", "doubles", "rcpf"),
        ("rcp.rn.f32", "1.0f / x", "rcpf"),
        ("rsqrt.approx.f64", "`rsqrt`", "rsqf"),
        ("cvt.rp.f16.f32", "rounds up", "_rn"),
    ],
)
def test_advice_keeps_the_rounding_and_the_precision(tmp_path, instruction, said, not_said):
    code = f'__device__ void f(float x) {{ asm("{instruction} %0, %0;" : "+f"(x)); }}'
    (finding,) = findings(make_files(tmp_path, {"k.cu": code}))
    assert said in finding["advice"]
    assert not_said not in finding["advice"]
