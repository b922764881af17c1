"""`pragma-in-macro`, judged by real compilers."""

from support.command import apply_all, findings, make_files
from support.compilers import amd_assembly, hipcc, nvcc, passing

SELECT = ("--select", "pragma-in-macro")
CODE = r"""#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#define TIMES 4
#define UNROLL #pragma unroll  // Whole.
  #  define UNROLL_SOME # pragma unroll \
       /* One more. */ (TIMES + 1)
#define QUIET #pragma GCC diagnostic ignored "-Wunused-variable"
#define LOOP UNROLL
QUIET
__global__ void fill(volatile int* p, int n) {
  LOOP
  for (int i = 0; i < 3; ++i) p[i] = i;
  UNROLL_SOME
  for (int i = 0; i < 1000; ++i) p[i] = n;
}
"""


def test_amd_obeys_the_pragmas_and_nvidia_keeps_its_code(tmp_path):
    path = make_files(tmp_path, {"k.cu": CODE}) / "k.cu"
    assert {item["line"] for item in findings(tmp_path, *SELECT)} == {5, 6, 8}
    assert "expected unqualified-id" in hipcc("hipcc-7.2", path, mode=("--cuda-device-only", "-fsyntax-only")).log
    before = passing(nvcc(path)).output
    apply_all(tmp_path, *SELECT)
    assert amd_assembly("hipcc-7.2", path).count("_store_dword ") == 3 + 5
    assert passing(nvcc(path)).output == before
