"""Whole programs print what they printed on an NVIDIA GPU, at 64 and at 32 lanes, or do not build and say why.

A program's first comments have these lines:

    // build: COMMAND            It makes `prog`.
    // compilers: NAME...        Those to try. By default, the newest. The last builds for both waves, others for 64.
    // subject: the build        Its options and units are what is tested, so one GPU is enough.
    // refused for GPU...: TEXT  The build for these GPUs has to fail, and to say this.
    // stops: TEXT               It builds, and has to stop with this cause.
"""

import os
import re
import shutil

import pytest
from support.command import REPOSITORY, portfix
from support.emulated import emulated
from support.toolkit import BOTH_WAVES, printed, stand_in, variables

from portfix.toolkit.nvcc import symbols

FOLDER = REPOSITORY / "tests" / "recorded" / "programs"


def heading(program, key):
    found = re.search(rf"(?m)^// {key}: (.*)", program.read_text())
    return found and found[1]


def programs():
    for program in sorted(FOLDER.glob("*.cu")):
        compilers = (heading(program, "compilers") or "hipcc-7.2").split()
        for compiler in compilers:
            needs_both = compiler == compilers[-1] and heading(program, "subject") != "the build"
            gpus = BOTH_WAVES if needs_both else BOTH_WAVES[:1]
            yield pytest.param(program, compiler, gpus, id=f"{program.stem}-{compiler}")


def build(program, folder, compiler, archs):
    folder.mkdir()
    for path in (program, FOLDER / "arrays.h"):
        shutil.copy(path, folder)
    # The GPUs are named inside the build, so that all builds share one toolkit and its precompiled headers.
    command = ("env", f"HIP_ARCH={' '.join(archs)}", "sh", "-c", heading(program, "build"))
    return portfix("build", "--fix", "--", *command, cwd=folder, env=os.environ | variables(compiler, archs=()))


def check_runs(program, built, archs):
    cause = heading(program, "stops")
    if not cause:
        assert printed(built, archs) == program.with_suffix(".expected").read_text().strip()
        return
    for arch in archs:
        done = emulated(built, arch=arch)
        assert done.returncode != 0
        assert cause in done.stderr


@pytest.mark.parametrize(("program", "compiler", "gpus"), list(programs()))
def test_a_program_is_right_or_refused(tmp_path, program, compiler, gpus):
    refusal = re.search(r"(?m)^// refused for ([\w ]+): (.*)", program.read_text())
    refused = [arch for arch in gpus if refusal and arch in refusal[1].split()]
    for arch in refused:
        result = build(program, tmp_path / arch, compiler, [arch])
        assert result.status == 1
        assert refusal[2] in result.err
        assert not (tmp_path / arch / "prog").exists()
    archs = [arch for arch in gpus if arch not in refused]
    if archs:
        result = build(program, tmp_path / "right", compiler, archs)
        assert result.status == 0, result.err
        check_runs(program, tmp_path / "right" / "prog", archs)


def test_the_kernels_that_the_host_embeds_stay_as_they_are():
    embedded = '@0 = private constant [9 x i8] c"@_Z1kIiEvv"\n'
    handle = "@_Z1kIiEvv = linkonce_odr constant ptr @_Z16__device_stub__kIiEvv, comdat, align 8\n"
    edited = symbols.with_own_kernel_templates(embedded + handle)
    assert edited.startswith(embedded + "@_Z1kIiEvv.own = internal constant")


def test_a_shift_of_constants_is_refused_beside_any_number_of_shifts_that_are_mended(tmp_path):
    (tmp_path / "k.cu").write_text(
        "template <int Bits> __global__ void mask(unsigned* o) { const unsigned m = (1u << Bits) - 1; *o = m; }\n"
        "template <int Bits> __global__ void shift(unsigned* o) { *o >>= Bits; }\n"
        "void run(unsigned* o) { mask<32><<<1, 1>>>(o), shift<32><<<1, 1>>>(o), shift<33><<<1, 1>>>(o); }\n"
    )
    built = stand_in(tmp_path, "-c", "k.cu", archs=["gfx942"])
    assert re.findall(r"k\.cu:(\d+):\d+: error: a constant is shifted", built.log) == ["1"]
    assert not built.ok
