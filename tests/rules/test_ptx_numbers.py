"""Translated PTX gives NVIDIA's numbers, in the emulator at 64 and at 32 lanes."""

import pytest
from portfix_codemods.asm.ptx_inline_asm import PtxInlineAsm
from portfix_codemods.warp.logical_warp import LogicalWarp
from support.command import make_files
from support.compilers import hipcc
from support.emulated import probe

from portfix.testing import run

at_both_wave_sizes = pytest.mark.parametrize("arch", ["gfx942", "gfx1100"])


def kernel(statements, definitions=""):
    """Each statement leaves its result in `x`, or in `low`, which is its low word."""
    head = f'#include <hip/hip_runtime.h>\n{definitions}extern "C" __global__ void probe(unsigned long long* out) {{\n'
    blocks = [
        f"  {{\n    unsigned long long x = 0x123456789abcdef1;\n    unsigned low = 0;\n    {statement};\n"
        f"    out[{at}] = low ? low : x;\n  }}\n"
        for at, statement in enumerate(statements)
    ]
    return f"{head}{''.join(blocks)}}}\n"


def results(statements, folder, arch, definitions=""):
    outcome = run([PtxInlineAsm, LogicalWarp], {"k.cu": kernel(statements, definitions)})
    assert outcome.left == []
    printed = probe("hipcc-7.2", arch, make_files(folder, outcome.files) / "k.cu")
    words = [int(word, 16) for word in printed.split()]
    return {statement: words[2 * at] | words[2 * at + 1] << 32 for at, statement in enumerate(statements)}


# By the manual: 1.5 + 2, 1.5 - 2, and 1.5 * 1.5 + 2.
MIXED_PRECISION = {
    'asm("add.f32.f16 %0, %1, 2.0;" : "=r"(low) : "h"(short(0x3e00)))': 0x40600000,
    'asm("sub.f32.bf16 %0, %1, 2.0;" : "=r"(low) : "h"(short(0x3fc0)))': 0xBF000000,
    'asm("fma.rn.f32.f16 %0, %1, %1, 2.0;" : "=r"(low) : "h"(short(0x3e00)))': 0x40880000,
}


@at_both_wave_sizes
def test_a_narrower_source_is_widened(tmp_path, arch):
    assert results(MIXED_PRECISION, tmp_path, arch) == MIXED_PRECISION


# As an H200 gives them.
CONSTANTS = {
    'asm("and.b64 %0, %0, ~0xFFFFFFFF;" : "+l"(x))': 0x1234567800000000,
    'asm("or.b64 %0, %1, (1<<31);" : "=l"(x) : "l"(0ull))': 0x80000000,
    'asm("add.s64 %0, %0, -0x80000000;" : "+l"(x))': 0x123456781ABCDEF1,
    'asm("and.b64 %0, %0, ~15U;" : "+l"(x))': 0x123456789ABCDEF0,
    'asm("mov.b64 %0, ~0 >> 60;" : "=l"(x))': 0xF,
    'asm("mov.b64 %0, (1 < 2) << 104;" : "=l"(x))': 0x10000000000,
    'asm("mov.b64 %0, -1U;" : "=l"(x))': 0xFFFFFFFFFFFFFFFF,
    'asm("mov.b64 %0, WARP_SZ << 32;" : "=l"(x))': 0x2000000000,
    'asm("mov.b64 %0, %1 * %1;" : "=l"(x) : "n"(1 << 20))': 0x10000000000,
    'asm("mov.b64 %0, %1;" : "=l"(x) : "n"(0x80000000u))': 0xFFFFFFFF80000000,
    'asm("mad.wide.u32 %0, 1, 1, %1;" : "=l"(x) : "n"(~1u))': 0xFFFFFFFFFFFFFFFF,
    'asm("add.u32 %0, 1000, %1;" : "=r"(low) : "n"((unsigned char)200))': 944,
    'asm volatile("ld.u64 %0, [%1+%2];" : "=l"(x) : "l"(out + 1), "n"(0u - 8))': 0x1234567800000000,
}


@at_both_wave_sizes
def test_constants_have_64_bits(tmp_path, arch):
    assert results(CONSTANTS, tmp_path, arch) == CONSTANTS


@pytest.mark.parametrize("constant", ["-1", "0xffffffff", "(0xf0 & 0xcc) ^ 0xaa"])
def test_a_constant_that_is_the_same_in_32_bits_stays_as_written(constant):
    fixed = run(PtxInlineAsm, kernel([f'asm("mov.b64 %0, {constant};" : "=l"(x))'])).code
    assert f'mov_("b64"_ptx, {constant});' in fixed


COMBINE = 'asm(COMBINE ".u32 %0, 100, " STEP ";" : "=r"(low))'


def test_a_default_that_the_build_overrides_is_not_baked_in(tmp_path):
    defaults = '#ifndef COMBINE\n#define COMBINE "add"\n#endif\n#ifndef STEP\n#define STEP "1"\n#endif\n'
    outcome = run(PtxInlineAsm, {"k.cu": kernel([COMBINE], defaults)})
    (finding,) = outcome.left
    assert "`COMBINE`, which the build may define otherwise" in finding.advice
    compiled = hipcc("hipcc-7.2", make_files(tmp_path, outcome.files) / "k.cu", '-DCOMBINE="sub"', '-DSTEP="5"')
    assert not compiled.ok
    assert "sub.u32" in compiled.log


@at_both_wave_sizes
def test_macros_that_are_sure_are_translated(tmp_path, arch):
    assert results([COMBINE], tmp_path, arch, '#define COMBINE "sub"\n#define STEP "5"\n') == {COMBINE: 95}
