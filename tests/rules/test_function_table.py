"""Each row of the table of functions has its function, both in the helper of `apply` and under the toolkit."""

import shlex
from dataclasses import replace

from support.command import make_files, portfix
from support.compilers import hipcc

from portfix.languages.cpp.preprocessing.pruning import trimmed, used_names
from portfix.toolkit.function_table import AS_CUDA_HELPER, FUNCTIONS
from portfix.toolkit.sources import HELPERS, assembled

SYNTAX_ONLY = ("--cuda-device-only", "-fsyntax-only")
SUPPLIED = [function for function in FUNCTIONS.values() if function.helper]
# These show that the compiler notices a missing name, and a missing overload.
LACKING = [
    replace(FUNCTIONS["__dp4a"], name="__dp8a", macro="PORTFIX_DP8A"),
    replace(FUNCTIONS["atomicCAS"], operands=("__half2*",)),
]


def probe(number, spelling, operands):
    """One line, which compiles only if the function is declared and takes each type as its first operand."""
    parts = [f"using {spelling};"]
    if operands:
        head = "template <class T, class V = std::remove_pointer_t<T>> __device__ auto call(T a, V b = {})"
        parts += [f"{head} -> decltype({spelling}({given}));" for given in ("a", "a, b", "a, b, b")]
        calls = "".join(f"call(std::add_const_t<{operand}>{{}});" for operand in operands)
        parts.append(f"__device__ void use() {{ {calls} }}")
    return f"namespace probe{number} {{ {' '.join(parts)} }}\n"


def probes(spell):
    functions = [*SUPPLIED, *LACKING]
    return "".join(probe(number, spell(function), function.operands) for number, function in enumerate(functions))


def assert_only_the_lacking_fail(path, first_line, *options):
    compiled = hipcc("hipcc-7.2", path, *options, mode=SYNTAX_ONLY)
    by_line = dict(enumerate([*SUPPLIED, *LACKING], first_line))
    assert [by_line[line] for line in sorted(compiled.lines_named(path))] == LACKING, compiled.log
    assert compiled.log.count(" error: ") == len(LACKING), compiled.log


def macro_of(function):
    return f"PORTFIX_AS_CUDA({function.name})" if function.helper == AS_CUDA_HELPER else function.macro


def test_the_helpers_have_every_function(tmp_path):
    code = probes(macro_of).replace("__nv_bfloat", "__hip_bfloat")
    used = used_names(code.encode())
    helpers = {name: trimmed(assembled(HELPERS / name).encode(), used) for name in {item.helper for item in SUPPLIED}}
    includes = [f'#include "{name}"\n' for name in ("hip/hip_runtime.h", "hip/hip_bf16.h", *helpers)]
    make_files(tmp_path, {**helpers, "k.cu": "".join(includes) + code})
    assert_only_the_lacking_fail(tmp_path / "k.cu", len(includes) + 1)


def test_the_toolkit_has_every_function(tmp_path):
    includes = [f"#include <{name}>\n" for name in ("cuda_fp16.h", "cuda_bf16.h", "cuda_pipeline.h")]
    make_files(tmp_path, {"k.cu": "".join(includes) + "__global__ void k() {}\n"})
    portfix("migrate", cwd=tmp_path)
    options = shlex.split(portfix("flags", cwd=tmp_path).out)
    # Written after the migration, so that no fix stands in for the toolkit.
    make_files(tmp_path, {"all.cu": "".join(includes) + probes(lambda function: f"::{function.name}")})
    assert_only_the_lacking_fail(tmp_path / "all.cu", len(includes) + 1, *options)
