"""The rules about compiler options. Fixed scripts are run for both vendors, and hipcc judges AMD's options."""

import textwrap

import pytest
from portfix_codemods.pytorch.half_operator_undefine import HalfOperatorUndefine
from portfix_codemods.pytorch.nvcc_only_option import NvccOnlyOption
from portfix_codemods.pytorch.renamed_cuda_define import RenamedCudaDefine
from portfix_codemods.pytorch.torch_version_cuda import TorchVersionCuda
from support.command import make_files
from support.compilers import hipcc, nvcc, passing
from support.fake_torch import HIPCC_DEFINES, build

from portfix.testing import run
from portfix.toolkit.nvcc.nvcc_options import hip_arguments, translate

IMPORTS = "import os\n\nfrom torch.utils.cpp_extension import CUDAExtension, CppExtension, load, load_inline\n"
USE = '\nCUDAExtension("a", [], extra_compile_args={"nvcc": flags})\n'
SAFE = {"unsafe-fixes": False}

FIXED = {
    "in the call": """
        CUDAExtension("a", [], extra_compile_args={"cxx": ["-O3"], "nvcc": ["-O3", "--use_fast_math", "-DX"]})
        CUDAExtension('b', [], extra_compile_args=['--expt-relaxed-constexpr'])
        load("c", [], None, ["-Xcompiler", "-fPIC,-Wall,-mf16c", "-O3", "-t4"])
        load_inline("d", "", extra_cuda_cflags=("--threads", "4"))
        CUDAExtension("e", [], **dict(extra_compile_args=dict(nvcc=["--ftz=true"])))
    """,
    "comments": """
        flags = [
            "-O3",  # one
            "--expt-relaxed-constexpr",  # two
            # three
            "--use_fast_math",  # four
            "-DX",
            "-gencode", "arch=compute_80,code=sm_80",
            "-gencode", "arch=compute_90,code=sm_90",
            "-DY",
            "--threads",
            str(os.cpu_count())  # five
        ]
        flags += [  # six
            "-lineinfo",
        ]  # seven
    """,
    "statements": """
        flags = ["-O3"]
        for arch in (80, 90):
            flags.append("-gencode")  # one
            # two
            flags.append(f"arch=compute_{arch},code=sm_{arch}")
            flags.append("-DA%d" % arch)
        if not os.getenv("EXACT_MATH"):
            flags.append("--use_fast_math")
        flags.extend(["--maxrregcount=%d" % 64])
        flags.extend(
            ["--fmad=false"]
        )
        flags = flags + ["-arch=sm_" + str(80)] + (["-G"] if os.name else [])
        flags += [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in (70, 75)]
        flags += "-DB --expt-extended-lambda --ftz=true".split()
    """,
    "helpers": """
        THREADS = "--threads"

        def with_threads(options):
            return options + [THREADS, "4"]

        def add_verbose(options):
            options.append("-Xptxas -v")

        def settings():
            arguments = {"cxx": [], "nvcc": ["-O3"]}
            arguments["nvcc"] += ["--extended-lambda"]
            arguments["nvcc"].append("-res-usage")
            return [], arguments

        macros, arguments = settings()
        flags = with_threads([*arguments["nvcc"], "--prec-div=false"])
        add_verbose(flags)
    """,
    "either class": """
        extension, arguments = CppExtension, {}
        if os.name:
            extension = CUDAExtension
            arguments["nvcc"] = ["--expt-relaxed-constexpr"]
        extension("a", [], extra_compile_args=arguments)
    """,
    "fast math everywhere": """
        # The extensions.
        def extensions():
            CUDAExtension("a", [], extra_compile_args={"nvcc": ["-O3", "--use_fast_math"]})
            CUDAExtension("b", [], extra_compile_args={"nvcc": ["--use_fast_math"]})
            CUDAExtension("c", [], extra_compile_args={"nvcc": ["-lineinfo", "--use_fast_math", "-t4"]})

        extensions()
    """,
    "fast math among others": """
        CUDAExtension("a", [], extra_compile_args={"nvcc": ["-O3", "--use_fast_math", "-t4", "-DX", "-G"]})
    """,
    "insert and setdefault": """
        arguments = {}
        arguments.setdefault("nvcc", ["-t4"]).append("-G")
        flags = arguments.get("nvcc")
        flags.insert(0, "--use_fast_math")  # one
        flags.insert(0, "--fmad=false")
        flags.insert(0, "--extended-lambda")
        flags.extend(("-res-usage", "--ftz=true"))
    """,
    "members": """
        class Builder:
            COMMON = ["-O3", "-G"]

            def __init__(self):
                self.own = ["--extended-lambda"]
                self.own.append("--ftz=true")

            def options(self):
                return ["-t4"] + self.own + Builder.COMMON

            def build(self):
                CUDAExtension("a", [], extra_compile_args={"nvcc": self.options()})

        Builder().build()
    """,
    "one variable for two values": """
        flags = ["--extended-lambda"]
        load("b", [], extra_cuda_cflags=flags)
        flags = ("-O3",) + ("-G",)
    """,
}

QUIET = {
    "branch": 'flags = []\nif torch.version.hip is None:\n    flags += ["-G"]',
    "own variable": 'HIP = bool(torch.version.hip)\nflags = [] if HIP else ["-G"]',
    "overwritten": 'flags = ["-G"]\nif torch.version.hip:\n    flags = ["-O3"]',
    "key overwritten": 'd = {"nvcc": ["-G"]}\nif torch.version.hip:\n    d["nvcc"] = []\nflags = d["nvcc"]',
    "filtered": 'flags = ["-G"]\nif torch.version.hip:\n    flags = [f for f in flags if f != "-G"]',
    "filtered in place": 'flags = ["-G"]\nif torch.version.hip:\n    flags[:] = [f for f in flags if f != "-G"]',
    "removed in a loop": 'flags = ["-G"]\nif torch.version.hip:\n    for f in ["-G"]:\n        flags.remove(f)',
    "filtered by a helper": """
        def portable(flags):
            if not torch.version.hip:
                return flags
            return [f for f in flags if f != "-G"]
        flags = portable(["-G"])
    """,
    "helper for nvidia": """
        def more(flags):
            return flags + ["-t4"]
        flags = ["-O3"] if torch.version.hip else more(["-G"])
    """,
    "member overwritten": """
        class Builder:
            def __init__(self):
                self.own = ["-G"]
                if torch.version.hip:
                    self.own = []
            def build(self):
                load("a", [], extra_cuda_cflags=self.own)
        class Other:
            own = ["-G"]
    """,
    "own switch": 'flags = []\nif not os.getenv("ROCM_VERSION"):\n    flags += ["-G"]',
    "branch before amd's": """
        flags = []
        if os.getenv("FORCE_CUDA"):
            flags = ["-G"]
        elif torch.version.hip and os.name:
            flags = ["-O3"]
    """,
    "tolerated in a port": 'flags = ["-lineinfo"]\nif torch.version.hip:\n    flags += ["-DON_AMD"]',
    "tolerated beside an own switch": 'flags = ["-lineinfo"]\nif os.getenv("ROCM"):\n    flags += ["-DON_AMD"]',
    "apple's option": 'flags = ["-arch", "arm64"]',
    "another key": 'flags = {"cxx": ["-G"], "nvcc": []}["nvcc"]',
    "another load": 'import json\nflags = []\nif not os.name:\n    json.load(1, extra_cuda_cflags=["-G"])',
    "suppressed": 'flags = ["-G"]  # portfix: ignore[nvcc-only-option]',
}


def script(body):
    body = textwrap.dedent(body).strip("\n")
    return IMPORTS + body + (USE if "flags = " in body else "\n")


@pytest.mark.parametrize("name", FIXED)
def test_nvidia_keeps_its_options_and_amd_gets_the_equivalents(name):
    before = script(FIXED[name])
    outcome = run(NvccOnlyOption, before, SAFE)
    original = build(before, "nvidia")
    assert not outcome.left
    assert build(outcome.code, "nvidia") == original
    assert build(outcome.code, "amd") == {key: hip_arguments(translate(given)) for key, given in original.items()}
    comments = [[line.partition("#")[2] for line in code.split("\n") if "#" in line] for code in (before, outcome.code)]
    assert comments[0] == comments[1]


def test_hipcc_rejects_the_options_before_and_takes_them_after(tmp_path):
    source = make_files(tmp_path, {"k.cu": "__attribute__((global)) void k(float* x) { *x /= 3; }\n"}) / "k.cu"
    for body in FIXED.values():
        before = script(body)
        for options in build(before, "amd").values():
            assert not hipcc("hipcc-6.4", source, "-nogpuinc", "--cuda-device-only", "-Werror", *options).ok, options
        for options in build(run(NvccOnlyOption, before).code, "amd").values():
            passing(hipcc("hipcc-6.4", source, "-nogpuinc", "-Werror", *options, mode=["-fsyntax-only"]))


@pytest.mark.parametrize("name", QUIET)
def test_options_that_amd_never_gets_are_left_alone(name):
    assert not run(NvccOnlyOption, "import torch\n" + script(QUIET[name])).findings


@pytest.mark.parametrize(
    "body",
    [
        'flags = ["-gencode"] + [os.name]',
        'flags = [f"--ftz={os.name}"]',
        'flags = ["-G" if os.name else "-O3"]',
        'torch = None\nflags = ["-G"]',
        'flags = []\nif os.name: flags.append("-G")',
    ],
)
def test_a_withheld_fix_says_why(body):
    (finding,) = run(NvccOnlyOption, script(body)).findings
    assert finding.fix is None
    assert "There is no fix, as" in finding.advice


@pytest.mark.parametrize(
    "code",
    [
        script('flags = ["-rdc=true"]'),
        script('flags = ["-use_fast_math"]'),
        script('flags = ["-O3"]\nflags.insert(1, "-G")'),
        'flags = ["-G"]\ndef f():\n    from torch.utils.cpp_extension import load\n    load("a", [], [], flags)\n',
    ],
)
def test_guesses_are_unsafe(code):
    (finding,) = run(NvccOnlyOption, code).findings
    assert finding.fix.assumption


def test_the_files_own_variable_quotes_tabs_and_line_ends_are_used():
    head = "import torch\n" + IMPORTS + "IS_ROCM = torch.version.hip is not None\nflags = []\nif os.name:\n"
    before = head + "\tflags += ['-lineinfo',\n\t\t'-G']" + USE
    after = (
        head + "\tif IS_ROCM:\n\t\tflags += ['-gline-tables-only']\n\telse:\n\t\tflags += ['-lineinfo',\n\t\t\t'-G']"
    )
    assert run(NvccOnlyOption, before.replace("\n", "\r\n")).code == (after + USE).replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ('"-O3", "--use_fast_math"', '"-O3", *fast_math_flags'),
        ('"-O3", "--use_fast_math", "--expt-relaxed-constexpr"', '"-O3", *vendor_flags'),
    ],
)
def test_fast_math_does_not_swell_a_list(options, written):
    assert f"\n\nflags = [{written}]\n" in run(NvccOnlyOption, script(f"flags = [{options}]")).code


def test_options_behind_a_test_of_cudas_version_need_one_safe_guard():
    test, body = "float(torch.version.cuda) >= 11:", '\n    flags.append("-gencode")\n    flags += ["arch=compute_80"]'
    before = "import torch\n" + script(f"flags = []\nif {test}{body}")
    after = run([NvccOnlyOption, TorchVersionCuda], {"setup.py": before}, SAFE).code
    assert after == before.replace(test, f"torch.version.cuda is not None and {test}")
    assert (build(after, "nvidia"), build(after, "amd")) == (build(before, "nvidia"), {"a": []})


def test_a_replacement_is_not_repeated():
    fixed = run(NvccOnlyOption, script('flags = ["-Xcompiler=-Werror", "--Werror", "all-warnings"]')).code
    assert build(fixed, "amd") == {"a": ["-Werror"]}


def test_half_operators_compile_after_the_fix(tmp_path):
    kernel = "#include <hip/hip_fp16.h>\n__attribute__((device)) float f(__half a, __half b) { return a + b; }\n"
    source = make_files(tmp_path, {"k.cu": kernel}) / "k.cu"
    before = IMPORTS + textwrap.dedent("""
        flags = [
            "-U__CUDA_NO_HALF_OPERATORS__",
            "-U__CUDA_NO_HALF2_OPERATORS__",
        ]
        flags.append("-U__CUDA_NO_HALF_CONVERSIONS__")
        load("a", [], extra_cuda_cflags=flags)
    """)
    after = run(HalfOperatorUndefine, before, SAFE).code
    for code in (before, after):
        compiled = hipcc("hipcc-6.4", source, "--cuda-device-only", *HIPCC_DEFINES, *build(code, "amd")["a"])
        assert compiled.ok == (code is after), compiled.log
    kept = [option for option in build(after, "nvidia")["a"] if not option.startswith("-U__HIP_NO_HALF")]
    assert kept == build(before, "nvidia")["a"]


def test_an_inserted_undefine_gets_its_counterpart():
    body = 'flags = ["-O3"]\nflags.insert(0, "-U__CUDA_NO_HALF_OPERATORS__")\nload("a", [], extra_cuda_cflags=flags)\n'
    given = build(run(HalfOperatorUndefine, IMPORTS + body).code, "amd")["a"]
    assert given == ["-U__CUDA_NO_HALF_OPERATORS__", "-U__HIP_NO_HALF_OPERATORS__", "-O3"]


def test_a_plain_list_is_not_renamed_either():
    code = IMPORTS + 'CUDAExtension("a", [], extra_compile_args="-U__CUDA_NO_HALF_OPERATORS__ -O3".split())\n'
    assert "-U__HIP_NO_HALF_OPERATORS__" in build(run(HalfOperatorUndefine, code).code, "amd")["a"]


NEEDS_MACRO = "#if WITH_CUDA != 2\n#error\n#endif\n"


def test_a_renamed_macro_reaches_both_compilers_after_the_fix(tmp_path):
    source = make_files(tmp_path, {"k.cu": NEEDS_MACRO}) / "k.cu"
    before = script('flags = [f"-DWITH_CUDA={1 + 1}"]')
    after = run(RenamedCudaDefine, {"setup.py": before, "k.cu": NEEDS_MACRO}).code
    assert not hipcc("hipcc-6.4", source, "-nogpuinc", *build(before, "amd")["a"]).ok
    passing(hipcc("hipcc-6.4", source, "-nogpuinc", "-Werror", *build(after, "amd")["a"]))
    passing(nvcc(source, *build(after, "nvidia")["a"]))


@pytest.mark.parametrize(
    ("call", "sources"),
    [
        ('load("a", [], extra_cuda_cflags=["-DWITH_CUDA"])', {"k.cu": NEEDS_MACRO}),
        ('flags = ["-DUSE_CUDA"]', {"k.cu": "#ifdef USE_CUDA\n#endif\n"}),
        ('flags = ["-DWITH_CUDA"]', {"k.cu": "// WITH_CUDA\n", "k.cpp": NEEDS_MACRO}),
        ('flags = ["-DWITH_CUDA"]', {"k.cu": f"#ifdef __NVCC__\n{NEEDS_MACRO}#endif\n"}),
        (
            'CUDAExtension("a", [], define_macros=[("WITH_CUDA", 2)], extra_compile_args={"nvcc": ["-DWITH_CUDA"]})',
            {"k.cu": NEEDS_MACRO},
        ),
    ],
)
def test_a_macro_that_is_not_missed_is_left_alone(call, sources):
    assert not run(RenamedCudaDefine, {"setup.py": script(call), **sources}).findings
