"""Each of nvcc's options means to the stand-in what real nvcc's `--dryrun` shows."""

import itertools
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import toolkit
from support.command import make_files
from support.compilers import passing, tool

from portfix.toolkit.nvcc import clang, command_line, nvcc_options
from portfix.toolkit.nvcc.request import UsageError

BASIS = ("-arch=sm_80", "k.cu")
# nvcc defines these whatever its options. They are in the toolkit's headers, as far as they are true of it.
ALWAYS = re.compile(r"__CUDACC__|__NVCC\w+|__CUDA(CC|_API)_VER_\w+|__CUDACC_DEVICE_ATOMIC_BUILTINS__|CUDA_DOUBLE_\w+")
OF_THE_ARCHITECTURE = re.compile(r"__CUDA_ARCH_\w*")
OURS_ALONE = re.compile(r"PORTFIX_\w+|HIP_API_\w+")
ARITHMETIC = [
    ["--use_fast_math"],
    *([f"-{name}={value}"] for name in ("ftz", "prec-div", "prec-sqrt", "fmad") for value in ("true", "false")),
    ["-Xptxas", "-v,--fmad=false"],
    ["-Xptxas=-fmad true"],
    ["-Xptxas", "-O0"],
    ["-G"],
    ["-dopt", "on"],
]
DEFINITIONS = [["-DA=1,B"], ["-D", "A=2"], ["-UA"], ["-Xcompiler", "-DA=3"], [r"-DA=x\,y"], ['-DB="x,y"']]
OTHERS = [["-rdc=true"], ["-rdc=false"], ["-dlto"], ["--default-stream=per-thread"], ["--default-stream", "legacy"]]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(make_files(tmp_path, {"k.cu": "", "options.txt": "-DFROM_A_FILE -ftz=true", "kept/.keep": ""}))
    return tmp_path


def listed_by_nvcc():
    """Each option's long name, its short one, and whether it takes a value."""
    text = subprocess.check_output([tool("nvcc"), "--help"], text=True)
    lines = re.findall(r"(?m)^(--[\w-]+)( \S.*?)??\s+(?:\((-[\w-]+)\)|--no-align-double)\s*$", text)
    assert len(lines) == len(re.findall(r"(?m)^--", text)) > 140
    # The help does not show that these two take one.
    return [(long, short or long, bool(value) or short in ("-MF", "-qpp-config")) for long, value, short in lines]


def macros_of(words):
    """What a compiler's `-D` and `-U` leave defined."""
    joined = re.sub(r"(?m)^(-[DU])\n", r"\1", "\n".join(words)).split("\n")
    macros = {}
    for word in joined:
        name, _, value = word[2:].partition("=")
        if word.startswith("-D"):
            macros[name] = value or "1"
        elif word.startswith("-U"):
            macros.pop(name, None)
    return macros


def without(macros, *patterns):
    return {name: value for name, value in macros.items() if not any(item.fullmatch(name) for item in patterns)}


def steps_of_nvcc(arguments, variables):
    command = [tool("nvcc"), "--dryrun", *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    lines = re.findall(r"(?m)^#\$ (\S+ .*)", done.stderr) if done.returncode == 0 else []
    return [shlex.split(line) for line in lines]


def as_nvcc_has_it(arguments, variables):
    """None if it refuses them, or does not get as far as device code."""
    steps = steps_of_nvcc(arguments, variables)
    preprocessing = [step for step in steps if "-E" in step and "__CUDA_ARCH__" in macros_of(step)]
    compiling = [step for step in steps if step[0].endswith("/cicc")]
    if not compiling:
        return None
    modes = dict(re.findall(r"-(ftz|prec_div|prec_sqrt|fmad)=(\d)", " ".join(compiling[-1])))
    assembling = " ".join(word for step in steps if step[0] == "ptxas" for word in step)
    # On an H200, ptxas does not fuse where it does not optimize.
    ptxas_fuses = not re.search(r" -O0| -g |fmad=false(?!.*fmad true)", assembling)
    return {
        "macros": without(macros_of(preprocessing[-1]), ALWAYS, OF_THE_ARCHITECTURE),
        "capability": int(macros_of(preprocessing[-1])["__CUDA_ARCH__"]) // 10,
        "flushes": modes["ftz"] == "1",
        "is precise": "1" in (modes["prec_div"], modes["prec_sqrt"]),
        "fuses": modes["fmad"] == "1" and ptxas_fuses,
        "has fast functions": "-fast-math" in compiling[-1],
    }


def as_we_have_it(arguments, variables):
    options = clang.cuda_options(command_line.read(list(arguments), variables), Path("toolkit"))
    macros = macros_of(options) | ({"__CUDACC_RDC__": "1"} if "-fgpu-rdc" in options else {})
    return {
        "macros": without(macros, OURS_ALONE, OF_THE_ARCHITECTURE),
        "capability": int(macros["PORTFIX_CAPABILITY"]),
        "flushes": "-fgpu-flush-denormals-to-zero" in options,
        "is precise": "-fno-hip-fp32-correctly-rounded-divide-sqrt" not in options,
        "fuses": "-ffp-contract=off" not in options,
        "has fast functions": "-fgpu-approx-transcendentals" in options,
    }


def compare(commands, variables=None):
    """Gives the number of those that nvcc takes."""
    theirs = {shlex.join(arguments): as_nvcc_has_it(arguments, variables or {}) for arguments in commands}
    theirs = {command: meaning for command, meaning in theirs.items() if meaning}
    assert {command: as_we_have_it(shlex.split(command), variables or {}) for command in theirs} == theirs
    return len(theirs)


def uses_of(name):
    row = nvcc_options.rows()[name]
    if "value" not in row:
        return [[*BASIS, name]]
    return [[*BASIS, name, value] for value in row.get("by_value", [row["value"]])]


def test_every_option_means_the_same_by_both_names_or_is_refused(folder):
    rows, commands = nvcc_options.rows(), []
    for long, short, has_value in listed_by_nvcc():
        assert ("value" in rows[long], "value" in rows[short]) == (has_value, has_value), long
        if "refused" in rows[long]:
            with pytest.raises(UsageError, match="cannot be translated"):
                command_line.read([short], {})
            continue
        commands += uses_of(long)
        for by_long, by_short in zip(uses_of(long), uses_of(short), strict=True):
            assert as_we_have_it(by_long, {}) == as_we_have_it(by_short, {})
    assert compare(commands) > 130


@pytest.mark.parametrize("options", [ARITHMETIC, DEFINITIONS, OTHERS], ids=["arithmetic", "definitions", "others"])
def test_pairs_in_both_orders(folder, options):
    pairs = [[*BASIS, *first, *second] for first, second in itertools.permutations(options, 2)]
    assert compare(pairs) > len(pairs) * 0.8


def test_the_variables_come_before_and_after_the_command_line(folder):
    variables = {"NVCC_PREPEND_FLAGS": "-DA=1 -DB=1 -ftz=true -fmad=false", "NVCC_APPEND_FLAGS": "-DB=3 -arch=sm_86"}
    assert compare([[*BASIS, "-DA=2", "-DB=2", "-ftz=false"]], variables) == 1


def test_the_capability_is_that_of_nvccs_highest_pass(folder):
    codes = [["-gencode", f"arch=compute_{number},code=sm_{number}"] for number in (86, 75, 89)]
    commands = [
        ["-arch=compute_75", "-code=sm_86"],
        ["-arch=sm_86", "-arch=sm_75"],
        ["-arch=sm_90a"],
        ["-arch", "sm_75", *codes[0]],
        [*codes[1], *codes[2]],
        ["--generate-code=arch=compute_86,code=[compute_86,sm_86]"],
    ]
    assert compare([["k.cu", *command] for command in commands]) == len(commands)


@pytest.mark.parametrize(
    ("numbers", "chosen"), [("75 86 90 120", 86), ("100 90", 90), ("35", 50), ("35 61", 61), ("70 100", 70)]
)
def test_of_several_capabilities_the_highest_that_is_supported_counts(numbers, chosen):
    arguments = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in numbers.split()]
    assert command_line.read(arguments, {}).architecture.capability == chosen


def test_the_compiler_sees_the_macros_that_nvcc_defines(folder):
    arguments = ["-arch=sm_90a", "-rdc=true", "-G", "--extended-lambda", "--default-stream=per-thread", "k.cu"]
    steps = [step for step in steps_of_nvcc(["-c", *arguments], {}) if "-E" in step]
    # The others give the version, or say that nvcc has a feature which clang lacks.
    macros = without(macros_of(steps[-1]), re.compile(r"\w+_VER_\w+|\w+_SUPPORT__|\w+_BUILTINS__"))
    assert len(macros) > 10
    checks = "".join(f"static_assert({name} == {value});\n" for name, value in macros.items())
    absent = "#ifdef __CUDACC_RELAXED_CONSTEXPR__\n#error\n#endif\n"
    make_files(folder, {"k.cu": f"#ifdef __CUDA_ARCH__\n{checks}{absent}#endif\n"})
    passing(toolkit.stand_in(folder, "-ptx", *arguments, archs=["gfx942"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-ftz=maybe"], "takes true or false"),
        (["-o"], "needs a value"),
        (["-m32"], "takes 64"),
        (["@k.cu"], "quotation"),
    ],
)
def test_a_wrong_option_gets_one_line(folder, arguments, message):
    make_files(folder, {"k.cu": "'"})
    done = toolkit.stand_in(folder, "k.cu", *arguments)
    assert (done.ok, done.log.count("\n")) == (False, 1)
    assert message in done.log
