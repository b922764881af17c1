"""Rules about one side of a change in ROCm, tried with the headers of both sides."""

import re

from support.command import apply_all, findings, make_files
from support.compilers import TOOLCHAINS, hipcc, hiprtc, host_compiler, passing, tool

HOST = """#include <hip/hiprtc.h>
static const char* text = R"(
template <int N, class T> __device__ typename std::enable_if<(N > 1), T>::type halve(T v) { return v / 2; }
__device__ float go(float v) { return std::is_same<int, float>::value ? v : halve<4>(v); }
)";
void build(hiprtcProgram& program) { (void)hiprtcCreateProgram(&program, text, "go.hip", 0, nullptr, nullptr); }
"""
# hiprtc 7 is not to be had, so clang gets the part of its built-in header that has, or had, the traits.
LIKE_HIPRTC = ("-nogpuinc", "-nostdinc++", "-D__HIPCC_RTC__", "-include", "stddef.h")
TRAITS = ("-include", "hip/amd_detail/amd_hip_vector_types.h")


def test_traits_in_a_kernel_for_hiprtc(tmp_path):
    def kernel():
        text = re.search(r'(?s)R"\((.*)\)";', (tmp_path / "tree/host.cpp").read_text())[1]
        return make_files(tmp_path, {"go.hip": text}) / "go.hip"

    make_files(tmp_path, {"tree/host.cpp": HOST})
    passing(hipcc("hipcc-6.4", kernel(), *LIKE_HIPRTC, *TRAITS, mode=("-fsyntax-only",)))
    assert "identifier 'std'" in hipcc("hipcc-7.2", kernel(), *LIKE_HIPRTC, *TRAITS, mode=("-fsyntax-only",)).log
    assert findings(tmp_path / "tree", "--rocm", "6.4") == []
    apply_all(tmp_path / "tree")
    passing(hipcc("hipcc-7.2", kernel(), *LIKE_HIPRTC, *TRAITS, mode=("-fsyntax-only",)))
    passing(hiprtc(kernel()))


def test_a_probe_for_noinline_after_hips_header(tmp_path):
    tool("hipcc-6.4")
    files = {
        "main.cpp": '#include "gpu.h"\n#include "settings.h"\n',
        "gpu.h": "#include <hip/hip_runtime.h>\n",
        "settings.h": "#define HAS(name) __has_attribute(name)\n#if HAS(__noinline__)\n#endif\n",
    }
    options = ("-fsyntax-only", "-D__HIP_PLATFORM_AMD__", "-isystem", TOOLCHAINS.parent / "root-6.4/include")
    make_files(tmp_path, files)
    assert "requires an identifier" in host_compiler(tmp_path / "main.cpp", *options).log
    apply_all(tmp_path)
    passing(host_compiler(tmp_path / "main.cpp", *options))
    make_files(tmp_path, {**files, "main.cpp": '#include "settings.h"\n#include "gpu.h"\n'})
    assert findings(tmp_path) == []
