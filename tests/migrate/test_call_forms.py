"""Each way to call the runtime and the driver, as NVIDIA's headers declare them, compiles under the toolkit."""

import re
import runpy
import shlex

from support.command import REPOSITORY, make_files, portfix
from support.compilers import TOOLCHAINS, hipcc, passing, tool

from portfix.toolkit import cuda, dialect

HEADERS = ("cuda_runtime.h", "cuda.h")
INCLUDES = "".join(f"#include <{header}>\n" for header in HEADERS)
# Each fails to compile, so none is silently wrong.
NOT_ON_HIP = {
    "HIP's graphs have no data on their edges": r"[gG]raphEdgeData",
    "HIP takes no callback for the size of shared memory": r"CUoccupancyB2DSize",
    "HIP has only another release's form": r"^cu(CtxCreate_v4|GetProcAddress|GraphExecUpdate|GraphInstantiate\()"
    r"|^cuMem(Advise|PrefetchAsync)|^cudaGetDriverEntryPoint|^cuda\w+SemaphoresAsync_v2",
    "HIP's takes no default for the flags": r"^cudaLaunchCooperativeKernelMultiDevice",
    "It is a specialization, which needs a template argument": r"^cudaCreateChannelDesc\(\)",
}
# clang's listing leaves the templates out.
TEMPLATES = """
__device__ float table[4];
__global__ void k();
void call(float* p, cudaStream_t stream, int n, size_t size) {
  cudaMemcpyToSymbol(table, p, 4), cudaMemcpyToSymbolAsync(table, p, 4), cudaMemcpyToSymbolAsync(table, p, 4, 0);
  cudaMemcpyFromSymbol(p, table, 4), cudaMemcpyFromSymbolAsync(p, table, 4), cudaGetSymbolSize(&size, table);
  cudaMalloc(&p, 4), cudaMallocManaged(&p, 4), cudaMallocAsync(&p, 4, stream), cudaStreamAttachMemAsync(stream, p);
  cudaOccupancyMaxPotentialBlockSize(&n, &n, k), cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, k, 1, 0);
  cudaOccupancyMaxPotentialBlockSizeVariableSMem(&n, &n, k, [](int) { return 0; });
}
"""


def declared_calls():
    read = runpy.run_path(REPOSITORY / "tools" / "names" / "declarations.py")["read"]
    for release in ("cuda-13-headers", "cuda-11-headers"):
        compiler = [tool("clang++-22"), "-x", "c++", f"-I{TOOLCHAINS / release}", f"-I{TOOLCHAINS}/cuda-13-headers"]
        for name, declared in read(compiler, HEADERS).items():
            is_supplied = name in cuda.adapted() or (cuda.lookup(name) and cuda.lookup(name).hip)
            for parameters in declared.overloads if is_supplied and not dialect.is_refused(name) else ():
                for count in range(sum(not has_default for _, has_default in parameters), len(parameters) + 1):
                    yield f"{name}({', '.join(f'given<{kind}>()' for kind, _ in parameters[:count])})"


def test_every_overload_and_default_argument_compiles_or_is_listed(tmp_path):
    calls = sorted(call for call in set(declared_calls()) if not re.search("|".join(NOT_ON_HIP.values()), call))
    assert len(calls) > 650
    lines = (f"void call{at}() {{ (void)sizeof(({call}, 0)); }}\n" for at, call in enumerate(calls))
    make_files(tmp_path, {"k.cu": INCLUDES})
    portfix("migrate", cwd=tmp_path)
    make_files(tmp_path, {"k.cu": f"{INCLUDES}{TEMPLATES}template <class T> T given();\n{''.join(lines)}"})
    options = shlex.split(portfix("flags", cwd=tmp_path).out)
    passing(hipcc("hipcc-7.2", tmp_path / "k.cu", *options, "-w", mode=("-fsyntax-only",)))
