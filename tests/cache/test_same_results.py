"""Whatever happens to a tree, a run with the cache gives what one without it does."""

import json
import random

import pytest
from support.cache import unnoted_reads
from support.command import REPOSITORY, in_this_process, make_files
from support.seeds import SEEDS

from portfix.cli.options import Common
from portfix.cli.scoping import Scoping
from portfix.engine.registry import Registry

CLAMP = "__device__ int limit(int v) { return std::clamp(v, 0, 9); }\n"
CMAKE = "project(p LANGUAGES CXX)\nif(USE_HIP)\n  enable_language(HIP)\n  %s\nelse()\n  %s\nendif()\n"
SETUP = "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('p', ['src/main.cu'])\n"
# What each file may hold; None if it may be missing. Each choice bears on the findings of some other file.
FORMS = {
    "src/main.cu": [
        '#include "config.h"\n#include "math.cuh"\n#include "warp.cuh"\n'
        f"#if FAST\n{CLAMP}#endif\n"
        "__global__ void k(real* p) { p[0] = min(p[1], 1.0); p[1] = sum(bounded(p[2])); LIMIT(3); }\n",
        '#include "config.h"\n#if !FAST\n#include "math.cuh"\n#endif\nint f() { return bounded(2) + LIMIT(3); }\n',
    ],
    "src/other.cu": [
        None,
        '#include "warp.cuh"\n__global__ void o(int* p) { *p = __popc(__ballot_sync(0xffffffff, *p)); }\n',
        '#define __trap() abort()\n#include "math.cuh"\n',
        "#ifdef __HIP_PLATFORM_AMD__\n#include <hip/hip_runtime.h>\n#endif\n",
    ],
    "src/config.h": [None, "#define FAST 0\ntypedef double real;\n"],
    "include/config.h": [None, '#define FAST 1\n#include "real.h"\n', "#define FAST 0\nusing real = float;\n"],
    "include/real.h": [None, "typedef float real;\n", "typedef double real;\n", b"\0\xff\0\0\x01"],
    "include/math.cuh": [
        "#define LIMIT(v) std::clamp(v, 0, 9)\n"
        "constexpr int bounded(int v) { return std::clamp(v, 0, 9); }\n"
        "HOST_DEVICE int stop(int v) { __trap(); return std::clamp(v, 1, 2); }\n",
        "#define LIMIT(v) v\n__device__ int bounded(int v) { return v; }\n",
    ],
    "include/warp.cuh": [
        None,
        "__device__ float sum(float v) {\n"
        "  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d);\n  return v;\n}\n",
    ],
    "include/unused.h": [None, "#define HOST_DEVICE __device__\n", "#define HOST_DEVICE\n#define __trap() 0\n"],
    "src/strings.cpp": [
        None,
        f'const char* code = R"(__global__ void s() {{}}\n{CLAMP})";\nnvrtcCreateProgram(&p, code);',
    ],
    "CMakeLists.txt": [
        None,
        CMAKE % ("add_library(p src/main.cu)", "add_library(p src/main.cu src/other.cu)"),
        CMAKE % ("add_library(p src/other.cu)\n  add_compile_definitions(FAST=1)", "add_library(p src/main.cu)"),
    ],
    "setup.py": [None, None, SETUP],
    "portfix.toml": [None, 'include-paths = ["include"]\n', 'defines = ["FAST=1"]\nrocm = "7.2"\n'],
    "src/portfix.toml": [None, None, 'per-file-ignores = { "main.cu" = ["device-clamp"] }\n', "nonsense = 1\n"],
}
COMMANDS = [
    ("check", "--output-format", "json"),
    ("check", "--output-format", "json"),
    ("check", "--output-format", "json", "include"),
    ("check", "--output-format", "json", "--select", "ALL", "src/main.cu"),
    ("apply", "--dry-run", "--unsafe-fixes"),
]
EXAMPLES = {
    f"{rule.name}-{at}/{name}": text
    for rule in Registry.installed().rules
    for at, example in enumerate(rule.examples[:1])
    for name, text in {rule.file_of(example): example.before, **example.beside}.items()
}


def change(top, name, chance):
    form = chance.choice(FORMS[name])
    if form is None:
        (top / name).unlink(missing_ok=True)
    else:
        make_files(top, {name: form * chance.choice([1, 1, 1, 2]) if name.endswith("h") else form})


def random_project(top, chance):
    (top / ".git").mkdir()
    for name in FORMS:
        change(top, name, chance)
    return top


@pytest.mark.parametrize("seed", SEEDS)
def test_random_edits_additions_and_deletions(tmp_path, findings_cache, checked_anew, seed):
    chance = random.Random(seed)
    top = random_project(tmp_path, chance)
    saved = 0
    for step in range(25):
        change(top, chance.choice(list(FORMS)), chance)
        command = chance.choice(COMMANDS)
        checked_anew.clear()
        expected = in_this_process(*command, "--no-cache", cwd=top)
        all_checks = len(checked_anew)
        assert in_this_process(*command, cwd=top) == expected, (step, command)
        saved += 2 * all_checks - len(checked_anew)
    assert saved > 0


KERNEL = f'#include "config.h"\n#if FAST\n{CLAMP}#endif\n'
MACRO = "#define LIMIT(v) std::clamp(v, 0, 9)\n"
ON, OFF = "#define FAST 1\n", "#define FAST 0\n"
CAUSES = {
    "an edited header": ({"k.cu": KERNEL, "config.h": OFF}, {"config.h": ON}),
    "a header that was missing": ({"k.cu": KERNEL}, {"config.h": OFF}),
    "a nearer header": ({"src/k.cu": KERNEL, "include/config.h": OFF}, {"src/config.h": ON}),
    "a new user of a macro": (
        {"k.cuh": MACRO, "host.cu": '#include "k.cuh"\nint f() { return LIMIT(1); }\n'},
        {"device.cu": '#include "k.cuh"\n__device__ int g() { return LIMIT(1); }\n'},
    ),
    "an includer's branch": (
        {"k.cuh": CLAMP, "a.cu": '#include "k.cuh"\n'},
        {"a.cu": '#if 0\n#include "k.cuh"\n#endif\n'},
    ),
    "a macro in a header that nothing includes": (
        {"k.cu": CLAMP.replace("__device__", "PLACE"), "other.h": "#define PLACE __host__\n"},
        {"other.h": "#define PLACE __device__\n"},
    ),
    "an includer that nvcc compiles": (
        {
            "k.cu.h": "int f(int, int);\nint g(int& i) { return f(i++, i++); }\n",
            "a.cu": "",
            "b.h": '#include "k.cu.h"\n',
        },
        {"a.cu": '#include "b.h"\n'},
    ),
    "a build file": (
        {"k.cu": "__device__ char f(int v) { char c{v}; return c; }\n", "Makefile": "all:\n"},
        {"Makefile": "CXXFLAGS = -Wno-c++11-narrowing\nall:\n"},
    ),
    "new settings": ({"k.cu": KERNEL}, {"portfix.toml": 'defines = ["FAST=0"]\n'}),
}


@pytest.mark.parametrize(("files", "later"), CAUSES.values(), ids=CAUSES)
def test_findings_follow_a_change_in_another_file(tmp_path, findings_cache, files, later):
    def found(*options):
        result = in_this_process("check", "--output-format", "json", *options, cwd=tmp_path)
        return [item for item in json.loads(result.out) if "k.cu" in json.dumps(item)]

    make_files(tmp_path, files)
    before = found()
    make_files(tmp_path, later)
    assert found() == found("--no-cache") != before


@pytest.mark.parametrize("seed", SEEDS)
def test_an_analysis_that_is_shared_counts_as_read_by_each_of_its_users(tmp_path, seed):
    """This finds a result that is kept without `memo`, even where no finding hangs on it yet."""
    top = random_project(tmp_path, random.Random(seed))
    (top / "src/portfix.toml").unlink(missing_ok=True)
    hazards = {f"hazards/{path.name}": path.read_text() for path in (REPOSITORY / "tests/hazards").glob("*.cu")}
    for name, text in {**EXAMPLES, **hazards}.items():
        make_files(top, {f"z/{name}": text})
        if name.endswith(".cu"):  # As a header it is first analysed for its includer.
            make_files(top, {f"z/{name}h": text, f"a/{name}": f'#include "z/{name}h"\n{text}'})
    runner, _ = Scoping().runner(Common([str(top)], select=["ALL"]), None)
    sample = random.Random(seed).sample(runner.paths, 30)
    assert unnoted_reads(runner, sample) == {}
