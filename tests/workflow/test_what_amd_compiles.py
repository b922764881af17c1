"""In a ported project, only what AMD compiles gets findings and fixes."""

import subprocess

import pytest
from support.command import findings, make_files, portfix

PTX = '__device__ unsigned flip(unsigned n) { asm("brev.b32 %0, %0;" : "+r"(n)); return n; }\n'
CLAMP = "#include <algorithm>\n__device__ int limit(int v) { return std::clamp(v, 0, 9); }\n"
ALIGNAS = "__global__ void stage() { __shared__ alignas(16) float tile[4]; }\n"
PORTED = {"CMakeLists.txt": "project(p LANGUAGES CXX HIP)\nadd_library(p ${FOUND_SOMEHOW})\n"}
SETUP = "import glob, os\nimport torch\nsources = ['both.cu']\n{}\nsetup(ext_modules=[CUDAExtension('p', sources)])\n"


def reported(folder, *options):
    return {(item["path"], item["rule"]) for item in findings(folder, *options)}


def paths(folder, *options):
    return {path for path, _ in reported(folder, *options)}


@pytest.mark.parametrize(
    ("lines", "is_compiled"),
    [
        ("if(CUDAToolkit_FOUND)\nadd_subdirectory(nv)\nendif()", False),
        ("if(FAST)\nadd_subdirectory(nv)\nendif()", True),
        ("file(GLOB_RECURSE S nv/*.cu)\nif(NOT P_WITH_ROCM)\nadd_library(n ${S})\nendif()", False),
        ('set(S nv/k.cu)\nif(GPU STREQUAL "CUDA" AND FAST)\ntarget_sources(p PRIVATE ${S})\nendif()', False),
        ("set(S nv/k.cu)\nif(USE_HIP)\nlist(REMOVE_ITEM S nv/k.cu)\nendif()\nadd_library(n ${S})", False),
        ("if(NOT CUDA_FOUND)\nreturn()\nendif()\nadd_library(n ${PROJECT_SOURCE_DIR}/nv/k.cu)", False),
        ("if(USE_CUDA OR USE_HIP)\nadd_subdirectory(nv)\nendif()", True),
        ("if(USE_HIP)\nset(USE_CUDA ON)\nendif()\nif(USE_CUDA)\nadd_subdirectory(nv)\nendif()", True),
        ("if(USE_CUDA)\nif(AMD)\nfind_package(hip)\nendif()\nadd_subdirectory(nv)\nendif()", True),
        (
            "if(USE_HIP)\nhipify(nv)\nfile(GLOB S nv/*.hip)\nelse()\nfile(GLOB S nv/*.cu)\nendif()\nbuild(${S})",
            True,
        ),
    ],
)
def test_cmakes_branches_are_followed(tmp_path, lines, is_compiled):
    script = f"{PORTED['CMakeLists.txt']}{lines}\n"
    make_files(tmp_path, {"CMakeLists.txt": script, "nv/CMakeLists.txt": "", "nv/k.cu": CLAMP})
    assert paths(tmp_path) == ({"nv/k.cu"} if is_compiled else set())


CHOOSING = """function(gpu_library name)
  cmake_parse_arguments(P "QUIET" "KIND" "BOTH;FAST" ${ARGN})
  add_library(${name} ${P_BOTH} ${P_UNPARSED_ARGUMENTS})
  if(USE_CUDA)
    target_sources(${name} PRIVATE ${P_FAST})
  endif()
endfunction()
"""
RETURNING = "function(probe)\nif(NOT USE_CUDA)\nreturn()\nendif()\nadd_executable(t ${ARGV})\nendfunction()\n"
NAMING = "macro(fast)\nadd_library(n nv/k.cu)\nendmacro()\n"
SETTING = "function(choose)\nif(USE_HIP)\nset(S other.cu %s)\nendif()\nendfunction()\nset(S nv/k.cu)\nchoose()\n"
LOOPING = """function(both)
  if(USE_CUDA)
    add_library(n ${ARGN})
  endif()
  foreach(source IN LISTS ARGN)
    convert(${source})
  endforeach()
endfunction()
"""


@pytest.mark.parametrize(
    ("lines", "is_compiled"),
    [
        (f"{CHOOSING}gpu_library(n BOTH a.cu FAST nv/k.cu)", False),
        (f"{CHOOSING}gpu_library(n FAST a.cu BOTH nv/k.cu)", True),
        (f"{CHOOSING}gpu_library(n FAST a.cu KIND shared nv/k.cu)", True),
        (f"{RETURNING}probe(nv/k.cu)", False),
        (f"{RETURNING}probe(a.cu)\nadd_library(n nv/k.cu)", True),
        (f"{NAMING}if(USE_CUDA)\nfast()\nendif()", False),
        (f"{NAMING}if(USE_CUDA)\nfast()\nendif()\nFAST()", True),
        (SETTING % "PARENT_SCOPE" + "add_library(n ${S})\nif(USE_CUDA)\nuse(nv/k.cu)\nendif()", False),
        (SETTING % "" + "add_library(n ${S})\nif(USE_CUDA)\nuse(nv/k.cu)\nendif()", True),
        (f"{LOOPING}both(nv/k.cu)", True),
        ("function(again)\nif(USE_HIP)\nagain(${ARGN})\nendif()\nendfunction()\nagain(nv/k.cu)", True),
    ],
)
def test_cmakes_functions_are_followed(tmp_path, lines, is_compiled):
    make_files(tmp_path, {"CMakeLists.txt": f"{PORTED['CMakeLists.txt']}{lines}\n", "nv/k.cu": CLAMP})
    assert paths(tmp_path) == ({"nv/k.cu"} if is_compiled else set())


@pytest.mark.parametrize(
    ("for_amd", "for_nvidia", "other_makefile", "is_compiled"),
    [
        ("ALL += amd.hip", "ALL += $(MORE)", "", False),
        ("ALL += $(MORE)", "ALL += $(MORE)", "", True),
        ("ALL += $(MO$(END))", "ALL += $(MORE)", "", True),
        ("ALL += amd.hip", "ALL += $(MORE)", "ALL += $(FAST)", True),
        ("FAST = amd.hip\nALL += $(FAST)", "ALL += $(FAST)", "", True),
    ],
)
def test_a_makefiles_variables_are_followed(tmp_path, for_amd, for_nvidia, other_makefile, is_compiled):
    script = f"FAST = nv/k.cu\nMORE := $(FAST)\nifdef USE_HIP\n{for_amd}\nelse\n{for_nvidia}\nendif\napp: $(ALL)\n"
    make_files(tmp_path, {"Makefile": script, "more.mk": other_makefile, "amd.hip": "", "nv/k.cu": CLAMP})
    assert paths(tmp_path) == ({"nv/k.cu"} if is_compiled else set())


def test_a_default_that_amds_branch_replaces_is_nvidias(tmp_path):
    script = "SOURCES = nv/k.cu\nifdef USE_HIP\nSOURCES %s amd.hip\nendif\napp: $(SOURCES)\n"
    assert paths(make_files(tmp_path, {"Makefile": script % "=", "amd.hip": "", "nv/k.cu": CLAMP})) == set()
    assert paths(make_files(tmp_path, {"Makefile": script % "+="})) == {"nv/k.cu"}


@pytest.mark.parametrize(
    ("lines", "is_compiled"),
    [
        ("more = glob.glob('nv/*.cu')\nif torch.version.cuda:\n    sources += more", False),
        ("if not torch.version.hip:\n    sources.extend(glob.glob(os.path.join(here, 'nv', '*.cu')))", False),
        ("more = glob.glob('nv/*.cu')\nif torch.version.hip:\n    sources += more", True),
    ],
)
def test_the_globs_of_a_setup_script_are_followed(tmp_path, lines, is_compiled):
    script = SETUP.format(f"is_rocm = torch.version.hip\n{lines}")
    make_files(tmp_path, {"setup.py": script, "both.cu": "", "amd.hip": "", "nv/k.cu": CLAMP})
    assert paths(tmp_path) == ({"nv/k.cu"} if is_compiled else set())


@pytest.mark.parametrize(
    ("name", "script"),
    [
        (
            "CMakeLists.txt",
            "project(p)\nif(P_ENABLE_ROCM)\nadd_definitions(-DOURS)\nelse()\nadd_definitions(-DTHEIRS)\nendif()",
        ),
        ("Makefile", "ifeq ($(GPU),hip)\nFLAGS += -DOURS\nelse\nFLAGS += -DTHEIRS\nendif\n"),
        ("setup.py", SETUP.format("use([('OURS', None)] if torch.version.hip else [('THEIRS', 1)])")),
    ],
)
def test_the_definitions_of_a_vendors_branch_count(tmp_path, name, script):
    code = f"#if !defined(OURS) || defined(THEIRS)\n{CLAMP}#else\n{ALIGNAS}#endif\n"
    assert reported(make_files(tmp_path, {name: script, "both.cu": code})) == {("both.cu", "shared-alignas")}


@pytest.mark.parametrize(("more", "expected"), [("", {"both.cu"}), ("OBJECTS = k.o\n", {"both.cu", "nv/k.cu"})])
def test_a_makefiles_branches_are_followed(tmp_path, more, expected):
    script = f"ifdef USE_HIP\nSOURCES = both.cu\nelse\nSOURCES = both.cu $(wildcard nv/*.cu)\nendif\n{more}"
    assert (
        paths(make_files(tmp_path, {"Makefile": script, "both.cu": PTX, "amd.hip": "", "nv/k.cu": CLAMP})) == expected
    )


def test_twins_are_alternatives_unless_amds_includes_the_other(tmp_path):
    code = f"#ifdef P_ENABLE_CUDA\n{CLAMP}#endif\n#ifdef P_ENABLE_HIP\n#endif\n"
    files = {
        "k.cpp": code,
        "cuda/own.cu": CLAMP,
        "cuda/shared.cu": CLAMP,
        "hip/k.hip": '#include "../cuda/shared.cu"\n',
    }
    assert paths(make_files(tmp_path, PORTED | files)) == {"cuda/shared.cu"}


def test_python_that_only_nvidia_imports_is_left_out(tmp_path):
    broken = "import torch\nmajor = torch.version.cuda.split('.')[0]\n"
    top = "import torch\nfrom . import both\nif torch.version.hip is None:\n    from .fast import kernel\n"
    files = {"p/__init__.py": top, "p/fast.py": "from p import deep\n", "p/deep.py": broken, "p/both.py": broken}
    assert paths(make_files(tmp_path, PORTED | files | {"tests/test_p.py": "import p.deep\n"})) == {"p/both.py"}


def test_ptx_shows_its_file_and_its_neighbours_to_be_nvidias(tmp_path):
    files = {
        "ptx.h": PTX,
        "own.h": CLAMP,
        "fast.cu": f'#include "ptx.h"\n#include "own.h"\n{ALIGNAS}',
        "tensor.cu": f"#include <cutlass/cutlass.h>\n{CLAMP}",
        "plain.cu": CLAMP + ALIGNAS,
    }
    make_files(tmp_path, files)
    assert paths(tmp_path) == set(files), "a project with no build for AMD yet"
    make_files(tmp_path, PORTED)
    assert reported(tmp_path) == {("plain.cu", "device-clamp"), ("plain.cu", "shared-alignas")}
    assert paths(tmp_path, "--select", "device-clamp") == {"plain.cu"}
    assert paths(tmp_path, "--config", "follow-build=false") == set(files)
    assert paths(tmp_path, "ptx.h") == {"ptx.h"}
    result = portfix("apply", cwd=tmp_path)
    assert "Left out 4 findings in 4 files" in result.err
    assert {name for name, text in files.items() if (tmp_path / name).read_text() != text} == {"plain.cu"}


@pytest.mark.parametrize(
    ("test", "rules"),
    [
        ("#ifdef FAST", {"shared-alignas"}),
        ("#if 1", {"shared-alignas", "device-clamp", "ptx-inline-asm"}),
        ("#ifndef __gfx942__", {"shared-alignas", "device-clamp", "ptx-inline-asm"}),
        ("#if HIP_VERSION_MAJOR < 7", {"shared-alignas", "device-clamp", "ptx-inline-asm"}),
    ],
)
def test_in_a_compiled_file_only_a_branch_of_unknown_state_is_left_out(tmp_path, test, rules):
    script = "project(p LANGUAGES HIP)\nadd_library(p k.cu)\n"
    files = {"CMakeLists.txt": script, "k.cu": '#include "k.h"\n', "k.h": f"{test}\n{PTX}{CLAMP}#endif\n{ALIGNAS}"}
    assert {rule for _, rule in reported(make_files(tmp_path, files))} == rules


def test_new_lines_and_a_failed_builds_errors_are_reported(tmp_path):
    make_files(tmp_path, PORTED | {"k.cu": "\n"})
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    make_files(tmp_path, {"k.cu": PTX, "log.txt": "k.cu:1:44: error: invalid instruction\n"})
    assert paths(tmp_path) == set()
    assert paths(tmp_path, "--diff-base", "HEAD") == {"k.cu"}
    assert paths(tmp_path, "--from-log", "log.txt") == {"k.cu"}


def test_a_port_is_not_told_of_its_own_fallbacks(tmp_path):
    code = """__device__ int twice(int v) {
#if __CUDA_ARCH__ >= 800
  return v << 1;
#else
  return v * 2;
#endif
}
size_t larger(size_t a, size_t b) { return max(a, b); }
#if CUDA_VERSION >= 9000
"""
    make_files(tmp_path, {"k.cu": f"{code}{CLAMP}#endif\n"})
    assert len(reported(tmp_path)) == 3
    assert reported(make_files(tmp_path, PORTED)) == set()


@pytest.mark.parametrize(("wide", "count"), [("unsigned long long", 0), ("unsigned", 1)])
def test_an_error_has_to_hold_for_each_alternative_of_a_type(tmp_path, wide, count):
    code = f"""#ifdef NARROW_WAVES
typedef unsigned votes;
__device__ int ones(votes v) {{ return __popc(v); }}
#else
typedef {wide} votes;
__device__ int ones(votes v) {{ return __popcll(v); }}
#endif
__global__ void count(int* p) {{ votes v = __ballot(*p); *p = ones(v); }}
"""
    assert len(findings(make_files(tmp_path, {"k.hip": code}))) == count


@pytest.mark.parametrize(
    ("kernel", "has_fixes"), [("FOR_AMD((void*)) k", []), ("FOR_AMD(k)", [True]), ("FOR_AMD(&) k", [False])]
)
def test_a_macro_that_chooses_is_expanded(tmp_path, kernel, has_fixes):
    macro = "#ifdef USE_ROCM\n#define FOR_AMD(x) x\n#else\n#define FOR_AMD(x)\n#endif\n"
    call = f"cudaFuncSetAttribute({kernel}, cudaFuncAttributeMaxDynamicSharedMemorySize, 1);"
    make_files(tmp_path, {"k.cu": f"{macro}__global__ void k() {{}}\nvoid go() {{ {call} }}\n"})
    assert [bool(item["fix"]) for item in findings(tmp_path)] == has_fixes
    assert "note" not in portfix("check", cwd=tmp_path).err


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("k.cu", "void go() { cudaFuncSetAttribute(ODD(void) k k, 1, 2); }\n", "could not be parsed"),
        ("k.py", "import cupy\nfrom kernels import CODE\ncupy.RawKernel(CODE, 'k')\n", "text could not be read"),
        ("k.cpp", "void go() { nvrtcCreateProgram(&p, load(), 0, 0, 0, 0); }\n", "text could not be read"),
    ],
)
def test_what_was_not_checked_is_a_note_that_fails_no_run(tmp_path, name, code, cause):
    result = portfix("check", cwd=make_files(tmp_path, {name: code}))
    assert result.status == 0
    assert result.err.startswith(f"note: {name}:")
    assert cause in result.err


def test_a_kernel_that_goes_through_a_helper_is_checked(tmp_path):
    code = """import cupy
made = {}
def prepare(name, text):
    made[name] = text
prepare("k", "__global__ void k(float* p) { *p = __shfl_down_sync(0xffffffff, *p, 1); }")
cupy.RawKernel(made["k"], "k")
"""
    assert reported(make_files(tmp_path, {"k.py": code})) == {("k.py", "logical-warp")}


def test_a_launch_after_a_garbled_kernel_is_not_in_it(tmp_path):
    code = """template <class T> __global__ void k(T* p) {
  RESOLVE(T, p[0], auto q = p + 1; for (int i = 0; i < 4; ++i) { q[i] = 0; });
}
template <class T> void go(T* p) { k<<<1, 1>>>(p); }
"""
    assert findings(make_files(tmp_path, {"k.cu": code})) == []


def test_a_variable_is_judged_by_the_alternative_that_the_release_gets(tmp_path):
    code = """void multiply() {
#if hipblasVersionMajor >= %d
  auto compute = HIPBLAS_COMPUTE_32F;
#else
  auto compute = HIPBLAS_R_32F;
#endif
  hipblasGemmEx(h, N, N, m, n, k, &x, a, t, m, b, t, k, &y, c, t, m, compute, algo);
}
"""
    assert paths(make_files(tmp_path, {"right.hip": code % 3, "wrong.hip": code % 4})) == {"wrong.hip"}


def test_a_bit_that_is_known_to_be_set_has_no_negative_place(tmp_path):
    code = "__device__ long place(long m, long n) { if (%s) { auto at = __ffsll(m) - 1; return at; } return 0; }\n"
    assert paths(make_files(tmp_path, {"right.cu": code % "m", "wrong.cu": code % "n"})) == {"wrong.cu"}


def test_a_half_function_that_a_port_overlooked_is_still_reported(tmp_path):
    narrow = "__device__ __half narrow(double v) { return __double2half(v); }\n"
    port = "#ifdef __HIP_PLATFORM_AMD__\n#define LANES 64\n#endif\n"
    files = {
        "port.h": port,
        "shared.h": f'#include "port.h"\n{narrow}',
        "optional.cu": f"{port}#ifdef WITH_HALVES\n{narrow}#endif\n",
        "nvidias.cu": narrow,
    }
    assert paths(make_files(tmp_path, PORTED | files)) == {"shared.h", "optional.cu"}


def test_a_header_that_each_back_end_has_is_amds(tmp_path):
    files = {
        "targets/cuda/votes.h": "typedef unsigned votes;\n",
        "targets/hip/votes.h": "typedef unsigned votes;\n",
        "k.hip": '#include "votes.h"\n__device__ votes vote(int a) { return __ballot(a); }\n',
    }
    assert paths(make_files(tmp_path, files)) == set()
    assert paths(make_files(tmp_path, PORTED)) == {"k.hip"}


def test_nvidias_branch_gets_no_part_of_a_shared_fix(tmp_path):
    code = """#ifdef FAST
__device__ int first(int v) { return __shfl_sync(0xffffffff, v, 0); }
#endif
__device__ int lane() { return threadIdx.x % warpSize; }
"""
    assert len(findings(make_files(tmp_path, {"k.cu": code}))) == 2
    assert findings(make_files(tmp_path, PORTED)) == []


def test_a_port_whose_build_chooses_the_wave_size_knows_of_64_lanes(tmp_path):
    code = """#include <hip/hip_runtime.h>
#if P_WARP_SIZE == 64
#define SHIFT 6
#endif
__device__ int next(int v) { return __shfl_down_sync(P_FULL_MASK, v, 1); }
"""
    assert paths(make_files(tmp_path, {"k.cu": code})) == {"k.cu"}
    assert paths(make_files(tmp_path, PORTED)) == set()


def test_a_platform_macro_that_a_cmake_property_defines_is_supplied(tmp_path):
    code = "#ifdef __HIP_PLATFORM_NVCC__\n#endif\n"
    assert paths(make_files(tmp_path, {"k.cpp": code})) == {"k.cpp"}
    script = "set_property(TARGET p APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_NVCC__)\n"
    assert paths(make_files(tmp_path, {"CMakeLists.txt": script})) == set()


def test_a_product_is_reported_only_if_it_may_reach_a_sum(tmp_path):
    harmless = (
        "e = PRODUCT; return __fma_rn(a, -e, e);",
        "double p = PRODUCT; return fma(p, a, a) * p;",
        "e = PRODUCT; a = a / e; e = a * a; return e + a;",
        "a += e; e = PRODUCT; return 1;",
        "t.x = PRODUCT; return t.y + __fma_rn(a, a, -t.x);",
    )
    fused = (
        "e = PRODUCT; return a + e;",
        "double p = -PRODUCT; e = p; return __dadd_rn(a, e);",
        "e = PRODUCT; if (a > 1) { e = 0; } return e + a;",
        "for (int i = 0; i < 9; ++i) { a += e; e = PRODUCT; } return a;",
        "while (a < 9) { e = PRODUCT; if (a > 1) break; e = 0; } return e + a;",
        "t.x = PRODUCT; return __dadd_rn(a, t.x);",
        "e = PRODUCT; e += a; return 1;",
    )
    lines = (
        f"__device__ double f{at}(double a) {{ double e = 0; double2 t; {body} }}\n"
        for at, body in enumerate(harmless + fused)
    )
    make_files(tmp_path, {"k.cu": "".join(lines).replace("PRODUCT", "__dmul_rn(a, a)")})
    assert [(harmless + fused)[item["line"] - 1] for item in findings(tmp_path)] == list(fused)


def test_a_port_has_run_with_the_values_that_do_not_show(tmp_path):
    code = """cublasGemmAlgo_t algorithm() { return (cublasGemmAlgo_t)%s; }
__device__ unsigned capped(unsigned at) { return min(at, %s); }
"""
    make_files(tmp_path, {"unknown.cu": "extern int n;\n" + code % ("n", "n - 1"), "known.cu": code % (99, -1)})
    assert len(findings(tmp_path)) == 4
    make_files(tmp_path, PORTED)
    assert reported(tmp_path) == {("known.cu", "renumbered-enum"), ("known.cu", "device-min-max-mixed")}


def test_a_library_among_the_options_for_compiling_is_not_linked(tmp_path):
    script = "from torch.utils.cpp_extension import CUDAExtension\ndef %s():\n    return ['-lcudart']\n"
    files = {"compiling.py": script % "cxx_args", "linking.py": script % "extra_ldflags"}
    assert paths(make_files(tmp_path, files)) == {"linking.py"}


@pytest.mark.parametrize(
    ("reading", "has_a_note"),
    [
        ("code = (Path(__file__).parent / 'k.cuh').read_text()", False),
        ("with open(os.path.join(here, 'k.cu')) as f:\n    code = f.read().replace('N', n)", False),
        ("code = open('k.template').read()", True),
    ],
)
def test_a_kernel_that_is_read_from_a_source_file_needs_no_note(tmp_path, reading, has_a_note):
    make_files(tmp_path, {"k.py": f"import cupy\n{reading}\ncupy.RawKernel(code, 'k')\n"})
    assert ("unread-kernel" in portfix("check", cwd=tmp_path).err) == has_a_note


def test_a_library_in_the_tree_makes_no_port_of_the_rest(tmp_path):
    own = "project(p)\nadd_subdirectory(lib)\nif(USE_CUDA)\nadd_library(p k.cu)\nendif()\n"
    files = {"CMakeLists.txt": own, "k.cu": PTX, "lib/CMakeLists.txt": PORTED["CMakeLists.txt"], "lib/fast.cu": PTX}
    assert paths(make_files(tmp_path, files)) == {"k.cu"}


def test_a_named_folder_of_nvidias_is_checked(tmp_path):
    script = f"{PORTED['CMakeLists.txt']}if(USE_CUDA)\nadd_subdirectory(nv)\nendif()\n"
    make_files(tmp_path, {"CMakeLists.txt": script, "nv/CMakeLists.txt": "", "nv/k.cu": PTX})
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert (paths(tmp_path), paths(tmp_path, "nv")) == (set(), {"nv/k.cu"})


HALF2_MEMBERS = "__device__ float sum(half2 v) { return (float)v.x + (float)v.y; }\n"


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({}, 0),
        ({"portfix.toml": 'rocm = ">=5.7"\n'}, 1),
        ({"CMakeLists.txt": "project(p HIP)\nfind_package(hip 5.6 REQUIRED)\n"}, 1),
        ({"CMakeLists.txt": "project(p HIP)\nif(hip_VERSION VERSION_LESS 6.2.0)\nmessage(FATAL_ERROR)\nendif()\n"}, 0),
    ],
)
def test_a_port_hears_of_the_oldest_releases_only_if_it_names_them(tmp_path, files, count):
    assert len(findings(make_files(tmp_path, PORTED | files | {"k.cu": HALF2_MEMBERS}))) == count


def test_a_port_hears_once_of_a_functions_half2_members(tmp_path):
    make_files(tmp_path, PORTED | {"k.cu": HALF2_MEMBERS})
    assert len(findings(tmp_path, "--rocm", "5.7")) == 1
    portfix("apply", "--rocm", "5.7", cwd=tmp_path)
    assert "__low2float(v) + __high2float(v)" in (tmp_path / "k.cu").read_text()


@pytest.mark.parametrize(
    "script",
    [
        b"\xef\xbb\xbfproject(p HIP)\r\n# caf\xc3\xa9\r\ninclude(CMakeLists.txt)\r\nadd_subdirectory(.)\r\n",
        b"project(p HIP)\n# caf\xe9\nif()\nelseif(NOT)\nendif()\nlist(APPEND)\nfile(GLOB S [ ** /)\nuse(${S} *.c)",
        b"project(p HIP)\nset(A x)\n" + b'set(A "${A}${A}")\n' * 60,
    ],
    ids=["cycles", "nonsense", "growth"],
)
def test_an_odd_script_is_still_read(tmp_path, script):
    (make_files(tmp_path, {"fast.cu": PTX, "k.cu": CLAMP}) / "CMakeLists.txt").write_bytes(script)
    assert paths(tmp_path) == {"k.cu"}


@pytest.mark.parametrize(("other", "count"), [("", 0), ("if(OTHER)\nenable_language(HIP)\nendif()\n", 1)])
def test_what_is_defined_where_hip_is_enabled_holds_for_amd(tmp_path, other, count):
    script = "project(p)\nif(GPU)\nif(P_WITH_ROCM)\nenable_language(HIP)\nadd_definitions(-DRED)\nendif()\nendif()\n"
    files = {"CMakeLists.txt": script + other, "k.cu": f"#ifndef RED\n{CLAMP}#endif\n"}
    assert len(findings(make_files(tmp_path, files))) == count


CHOSEN_WAVE = "#ifdef __GFX9__\nconstexpr int kWave = 64;\n#else\nconstexpr int kWave = 32;\n#endif\n"
CLAMPED_INDEX = "__device__ void f(unsigned& i, int n) { i = min(max(i, 0), %s); }\n"
ARCH_GUARD = "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= %d\n  *p = 1;\n#endif\n}\n"
VOTE = "__device__ unsigned vote(int v) { return (unsigned)(__ballot(v) >> (threadIdx.x & 32)) + __shfl(v, 0, 32); }\n"
BY_TOOLKIT = "project(p HIP)\nif(USE_%s)\nadd_definitions(-DAPP_GREEN)\nendif()\n"
SLICES = """struct View {
  int size;
  View(int n) { size = n; }
  View part(int n) { return View(size - n); }
  int take() { return size--; }
};
void use(int, int);
void f(View v) { use(%s); }
"""


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"k.cu": f"#ifndef USE_AMD_ROCM\n{CLAMP}#endif\n"}, 0),
        ({"cuda-ref/k.cu": CLAMP, "hip-ref/k.hip": ""}, 0),
        ({"cuda-ref/k.cu": CLAMP, "hip-gen/k.hip": ""}, 1),
        ({"CMakeLists.txt": "project(p HIP)\nif(P_BUILD_CUDA_LIB)\nadd_library(n k.cu)\nendif()\n", "k.cu": CLAMP}, 0),
        ({"CMakeLists.txt": BY_TOOLKIT % "CUDA_TOOLKIT", "k.cu": f"#if APP_GREEN\n{CLAMP}#endif\n"}, 0),
        ({"CMakeLists.txt": BY_TOOLKIT % "CUDA_GRAPHS", "k.cu": f"#if APP_GREEN\n{CLAMP}#endif\n"}, 1),
        ({"k.cu": CLAMPED_INDEX % "n - 1"}, 0),
        ({"k.cu": CLAMPED_INDEX % "-1"}, 1),
        ({"k.cu": ARCH_GUARD % 900}, 0),
        ({"k.cu": ARCH_GUARD % 600}, 1),
        ({"hip/src/k.cu": VOTE}, 0),
        ({"k.cu": SLICES % "v.part(1).size, v.part(2).size"}, 0),
        ({"k.cu": SLICES % "v.take(), v.take()"}, 1),
        ({"k.cu": CHOSEN_WAVE + "void f(int n) { k<<<n / kWave, round_up(n, kWave)>>>(); }\n"}, 1),
    ],
)
def test_a_port_hears_only_of_what_goes_wrong_for_it(tmp_path, files, count):
    assert len(findings(make_files(tmp_path, PORTED | files))) == count
