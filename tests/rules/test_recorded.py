"""Fixed kernels give NVIDIA's numbers at both wave sizes, and NVIDIA's own PTX does not change."""

import re
import shutil
from pathlib import Path

import pytest
from support.command import REPOSITORY, apply_all, make_files
from support.compilers import ROCM, amd_assembly, hipcc, hiprtc, nvcc, passing, tool
from support.emulated import block_of, launch_all, probe
from support.recorded import KERNELS, RECORDED, renamed

WARP_HELPER = REPOSITORY / "portfix/toolkit/include/helpers" / "portfix_warp.h"
# The fix writes other, equivalent C++ for the first. Today's nvcc has lost the intrinsics of the second.
PTX_DIFFERS = {"clamp", "old-forms"}


def hipified(kernel, folder):
    return make_files(folder, {kernel.name: renamed(kernel)}) / kernel.name


def name_of(kernel):
    return f"probe_{kernel.stem.replace('-', '_')}"


@pytest.fixture(scope="module")
def all_fixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixed")
    path = all_in_one(folder, KERNELS, lambda kernel: hipified(kernel, folder))
    apply_all(folder)
    return path


@pytest.mark.parametrize("arch", ["gfx90a", "gfx942", "gfx1100"])
@pytest.mark.parametrize(("compiler", "level"), [("hipcc-6.4", "-O2"), ("hipcc-7.2", "-O3")])
def test_every_kernel_matches_nvidia(all_fixed, tmp_path, compiler, level, arch):
    assert differing_kernels(all_fixed, tmp_path, compiler, arch, level) == []


@pytest.mark.parametrize(
    ("arch", "level", "miscompiled"),
    [
        ("gfx90a", "-O0", []),
        # clang 22 copies only 16 bits of each word before it swaps the bytes of a 64-bit number.
        ("gfx1100", "-O0", ["integer-intrinsics"]),
        ("gfx1201", "-O3", []),
        ("gfx950", "-O1", []),
        ("gfx1030", "-Os", []),
    ],
)
def test_other_levels_and_gpus_match_too(all_fixed, tmp_path, arch, level, miscompiled):
    assert set(differing_kernels(all_fixed, tmp_path, "hipcc-7.2", arch, level)) <= set(miscompiled)


def differing_kernels(source, folder, compiler, arch, level):
    passing(hipcc(compiler, source, level, arch=arch, mode=("--cuda-device-only", "-c", "-o", folder / "code")))
    results = launch_all(folder / "code", arch, {name_of(kernel): block_of(kernel) for kernel in KERNELS})
    return [
        kernel.stem for kernel in KERNELS if results[name_of(kernel)] != kernel.with_suffix(".expected").read_text()
    ]


def test_the_emulator_tells_a_dropped_mask_from_the_real_thing(tmp_path):
    kernel = RECORDED / "kernels" / "broadcast.cu"
    path = hipified(kernel, tmp_path)
    path.write_text(path.read_text().replace("__shfl_sync(0xffffffff, ", "__shfl("))
    expected = kernel.with_suffix(".expected").read_text()
    assert probe(tool("hipcc-7.2"), "gfx1100", path) == expected
    assert probe(tool("hipcc-7.2"), "gfx942", path) != expected


def all_in_one(folder, kernels, prepare):
    """One translation unit, which saves most of the compile time."""
    lines = []
    for kernel in kernels:
        lines += [f"#define probe {name_of(kernel)}", f'#include "{prepare(kernel).name}"', "#undef probe"]
    return make_files(folder, {"all.txt": "\n".join(lines)}) / "all.txt"


def test_nvidia_gets_the_same_ptx(tmp_path):
    kernels = [kernel for kernel in KERNELS if kernel.stem not in PTX_DIFFERS]
    path = all_in_one(tmp_path, kernels, lambda kernel: Path(shutil.copy(kernel, tmp_path)))
    before = passing(nvcc(path, arch="sm_90")).output
    apply_all(tmp_path)
    assert passing(nvcc(path, arch="sm_90")).output == before


# Of these releases, only 6.4 reads the switch.
@pytest.mark.parametrize(
    ("compiler", "options"),
    [
        ("hipcc-5.7", ()),
        ("hipcc-6.4", ("-DHIP_ENABLE_WARP_SYNC_BUILTINS",)),
        # Its device passes, for both GPUs and with these options, are in test_every_kernel_matches_nvidia.
        ("hipcc-6.4", ("--cuda-host-only",)),
        ("hipcc-7.2", ()),
    ],
)
def test_fixed_kernels_compile_and_assemble(all_fixed, compiler, options):
    passing(hipcc(compiler, all_fixed, *options, "--offload-arch=gfx1100"))


def test_fixed_kernels_compile_under_hiprtc(tmp_path):
    def without_includes(kernel):
        return (
            make_files(tmp_path, {kernel.name: kernel.read_text().replace("#include <cuda_runtime.h>\n", "")})
            / kernel.name
        )

    kernels = [kernel for kernel in KERNELS if re.findall(r"#include <(.*)>", kernel.read_text()) == ["cuda_runtime.h"]]
    path = all_in_one(tmp_path, kernels, without_includes)
    assert "__shfl_xor_sync" in hiprtc(path, "-ferror-limit=0").log
    apply_all(tmp_path)
    passing(hiprtc(path, "--offload-arch=gfx942"))


def test_every_warp_helper_is_used_by_some_kernel(tmp_path):
    for kernel in KERNELS:
        shutil.copy(kernel, tmp_path)
    apply_all(tmp_path)
    used = "".join(path.read_text() for path in tmp_path.glob("*.cu"))
    offered = set(re.findall(r"#define (PORTFIX_\w+) (?:__|warpSize)", WARP_HELPER.read_text())) - {
        "PORTFIX_WARP_INLINE",
        "PORTFIX_WARP_UNSET",
    }
    offered |= set(re.findall(r"unsigned (lane\w+|warp_id)\(", WARP_HELPER.read_text()))
    assert len(offered) > 25
    assert {name for name in offered if not re.search(rf"\b{name}\b", used)} == set()


@pytest.mark.parametrize("arch", ["gfx942", "gfx1100"])
@pytest.mark.parametrize("compiler", ROCM)
def test_a_shuffle_costs_no_more_than_one_written_by_hand(tmp_path, compiler, arch):
    pairs = [
        (kind, form, by) for kind in ("float", "double") for form in ("_xor", "_down", "_up", "") for by in ("m", "16")
    ]
    functions = [
        f'extern "C" __global__ void {way}{at}({kind}* p, int m) {{ p[threadIdx.x] = {call}; }}'
        for at, (kind, form, by) in enumerate(pairs)
        for way, call in (
            ("ours", f"PORTFIX_SHFL{form.upper()}_SYNC(0xffffffff, p[threadIdx.x], {by})"),
            ("hand", f"__shfl{form}(p[threadIdx.x], {by}, 32)"),
        )
    ]
    path = make_files(tmp_path, {"k.cu": "\n".join([f'#include "{WARP_HELPER}"', *functions])}) / "k.cu"
    bodies = re.findall(r"^(\w+\d):.*?\n(.*?)s_endpgm", amd_assembly(compiler, path, arch=arch), re.M | re.S)
    cost = {name: len(re.findall(r"^\t(?:[sv]|ds|global)_(?!waitcnt|delay|nop)", body, re.M)) for name, body in bodies}
    for at, (kind, form, by) in enumerate(pairs):
        # NVIDIA reads five bits of a delta. Doing the same costs one instruction, unless the delta is a constant.
        allowance = form in ("_down", "_up") and by == "m"
        assert 0 < cost[f"ours{at}"] <= cost[f"hand{at}"] + allowance, (kind, form, by)
