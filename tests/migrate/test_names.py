"""The table of names, and the overloads that HIP lacks, against both vendors' compilers."""

import shlex
import subprocess
import sys

import pytest
from support.command import CASES, REPOSITORY, copy_case, make_files, portfix
from support.compilers import TOOLCHAINS, hipcc, host_compiler, nvcc, passing, tool

from portfix.toolkit import cuda, dialect
from portfix.toolkit.nvcc.clang import header_options
from portfix.toolkit.sources import TABLES

USES = {"function": "using ::{};", "type": "using Type = {};", "macro": "\n#ifndef {}\n#error\n#endif\n"}
CONVERTED = {row[0] for row in cuda.rows("conversions.tsv")}
MACRO_OR_FUNCTION = "\n#ifdef {0}\nauto address = &{0};\n#else\nusing ::{0};\n#endif\n"


def flags(folder):
    return shlex.split(portfix("flags", cwd=folder).out)


def names_in(release, families):
    of_families = [name for name in cuda.names().values() if cuda.families()[name.family] in families]
    return [
        name for name in of_families if name.is_mapped and name.since <= release and not dialect.is_refused(name.cuda)
    ]


def use_of(name, release):
    if name.cuda not in CONVERTED:
        return USES.get(name.kind, "inline void use() {{ (void)({}); }}")
    # An address compiles the body too. Older releases lack some forms, such as those with CUDA's complex types.
    if release == cuda.RELEASES[-1] and name.cuda not in cuda.adapted():
        return "using ::{0}; auto address = &{0};"
    return MACRO_OR_FUNCTION


@pytest.mark.parametrize("release", cuda.RELEASES)
def test_every_entry_compiles(tmp_path, release):
    compiler = f"hipcc-{release}"
    installed = tool(compiler) and TOOLCHAINS.parent / f"root-{release}" / "include"
    families = [item for item in cuda.families().values() if item.cuda]
    families = [item for item in families if all((installed / header).exists() for header in item.hip)]
    names = names_in(release, families)
    includes = "".join(f"#include <{header}>\n" for family in families for header in family.cuda)
    lines = [f"namespace n{at} {{ {use_of(name, release).format(name.cuda)} }}\n" for at, name in enumerate(names)]
    make_files(tmp_path, {"all.cu": includes + "".join(lines)})
    portfix("migrate", "--select", "stale-compat", cwd=tmp_path)
    assert len(names) > 2000
    passing(hipcc(compiler, tmp_path / "all.cu", *flags(tmp_path), "-w", mode=("-fsyntax-only",)))


def test_the_table_is_what_the_script_derives(tmp_path):
    tool("hipcc-7.2")
    script = REPOSITORY / "tools" / "names" / "derive.py"
    subprocess.run([sys.executable, script, TOOLCHAINS, tmp_path], check=True, capture_output=True)
    for table in TABLES.glob("*.tsv"):
        assert (tmp_path / table.name).read_text() == table.read_text()


@pytest.mark.parametrize("case", ["cuda_runtime_forms.cu", "cuda_libraries.cu"])
def test_cuda_code_compiles_for_both_vendors_without_an_edit(tmp_path, case):
    path = copy_case(case, tmp_path)
    assert portfix("migrate", "--arch", "gfx90a", "--ignore", "curand-stream", cwd=tmp_path).status == 0
    assert path.read_text() == (CASES / case).read_text()
    passing(nvcc(path, f"-I{TOOLCHAINS / 'cuda-library-headers'}"))
    for compiler in ("hipcc-7.2", *(["hipcc-6.4", "hipcc-5.7"] if "runtime" in case else [])):
        passing(hipcc(compiler, path, *flags(tmp_path)))


def test_all_names_writes_every_header_and_they_compile_together(tmp_path):
    make_files(tmp_path, {"k.cu": "\n"})
    portfix("migrate", "--all-names", cwd=tmp_path)
    folder = tmp_path / "portfix_compat"
    headers = [
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*h")
        if path.is_file() and not {"portfix", "portfix_driver", "ahead"} & {*path.parts}
    ]
    headers = sorted(set(headers) - {"nccl.h"})  # Its library is not among the test compilers.
    assert {"cub/cub.cuh", "cusolverDn.h", "math_constants.h"} <= set(headers)
    make_files(tmp_path, {"k.cu": "".join(f"#include <{header}>\n" for header in headers) + "auto a = CUFFT_Z2D;\n"})
    passing(hipcc("hipcc-7.2", tmp_path / "k.cu", *flags(tmp_path), mode=("-fsyntax-only",)))


def test_host_compilers_can_use_the_folder(tmp_path):
    code = """#include <cuda.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>
#ifdef __cplusplus
#include <curand_kernel.h>
#endif
int g(curandGenerator_t generator, float* out) { return curandGenerateUniform(generator, out, 1); }
int f(cudaEvent_t* e, cublasHandle_t* h) { return cudaEventCreate(e) + cublasCreate(h) + cuInit(0) + CUDART_VERSION; }
"""
    make_files(tmp_path, {"host.c": code})
    portfix("migrate", "--vendor", cwd=tmp_path)
    rocm = f"-isystem{tool('hipcc-7.2') and TOOLCHAINS.parent / 'root-7.2' / 'include'}"
    options = header_options(tmp_path / "portfix_compat")
    for language in ("c", "c++"):
        passing(host_compiler(tmp_path / "host.c", *options, rocm, "-fsyntax-only", "-x", language))


def test_min_and_max_keep_their_numbers_on_the_host(tmp_path):
    code = """int main() {
  return !(min(6000000000LL, 5000000000LL) == 5000000000LL && max(0.5f, 0.25f) == 0.5f && min(NAN, 1.f) == 1 &&
           max(2.0, NAN) == 2 && min(-1, 3u) == 3 && min(1, 2) == 1);
}"""
    make_files(tmp_path, {"k.cu": code})
    portfix("migrate", cwd=tmp_path)
    mode = ("--cuda-host-only", "-c", "-o", tmp_path / "k.o")
    passing(hipcc("hipcc-6.4", tmp_path / "k.cu", *flags(tmp_path), mode=mode))
    passing(host_compiler(tmp_path / "k.o", "-o", tmp_path / "k"))
    assert subprocess.run([tmp_path / "k"]).returncode == 0
