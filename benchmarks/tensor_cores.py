"""Prints how many wave instructions one `mma.m16n8k16` takes in a tile of 4 by 4. It needs a HIP compiler."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GPUS = ("gfx90a", "gfx942", "gfx1100", "gfx1201", "gfx1030")
PROGRAM = r"""
__global__ void __launch_bounds__(64) tile(const uint4* in, float4* out, int rounds) {
  float4 c[4][4] = {};
  for (int round = 0; round < rounds; ++round) {
    uint4 a[4], b[4];
#pragma unroll
    for (int at = 0; at < 4; ++at) a[at] = in[round + 64 * at + threadIdx.x], b[at] = in[round + at + threadIdx.x];
#pragma unroll
    for (int at = 0; at < 16; ++at) {
      float4& d = c[at / 4][at % 4];
      const uint4 x = a[at / 4], y = b[at % 4];
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w) : "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(y.x), "r"(y.y));
    }
  }
#pragma unroll
  for (int at = 0; at < 16; ++at) out[64 * at + threadIdx.x] = c[at / 4][at % 4];
}
int main(int, char** given) {
  uint4* memory;
  cudaMalloc(&memory, 1 << 16), cudaMemset(memory, 0, 1 << 16);
  tile<<<1, 64>>>(memory, (float4*)memory + 1024, atoi(given[1]));
  return cudaDeviceSynchronize();
}
"""


def main() -> None:
    environment = {**os.environ, "HIP_ARCH": " ".join(GPUS), "PORTFIX_RUN_STATISTICS": "1"}
    with tempfile.TemporaryDirectory(prefix="portfix-benchmark-") as scratch:

        def said_by(*words: str) -> str:
            command = [sys.executable, "-m", "portfix", *words]
            done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
            if done.returncode:
                sys.exit(done.stderr)
            return done.stderr

        Path(scratch, "tile.cu").write_text(PROGRAM)
        said_by("build", "--fix", "--", "nvcc", "tile.cu", "-o", "tile")
        for gpu in GPUS:
            said = (said_by("run", "--arch", gpu, "--", "./tile", rounds) for rounds in ("10", "20"))
            fewer, more = (int(re.findall(r"(\d+) wave instructions", text)[0]) for text in said)
            waves = 1 if gpu.startswith("gfx9") else 2
            print(f"{gpu}: {(more - fewer) / (10 * 16 * waves):.1f} for each mma of a wave")


if __name__ == "__main__":
    main()
