"""Kernels in the strings of Python and C++ files. The real run-time compilers get what the fixed program would pass."""

import subprocess
import sys
import types
from unittest import mock

import pytest
from support.command import apply_all, findings, make_files, portfix
from support.compilers import TOOLCHAINS, hipcc, hiprtc, host_compiler, nvcc, nvrtc, passing, tool
from support.emulated import probe
from support.recorded import KERNELS, renamed

from portfix.api import CppCodemod, Edit, Fix
from portfix.testing import run

SHUFFLE = 'extern "C" __global__ void k(float* p) {\n  printf("é\\n");\n  *p = __shfl_xor_sync(0xffffffff, *p, 1);\n}\n'
BFLOAT = 'extern "C" __global__ void k(const __hip_bfloat16* in, __hip_bfloat16* out) { *out = *in; }\n'
ALIGNAS = "__global__ void k() { __shared__ alignas(16) float s[4]; }"
PYTHON_SPELLINGS = {
    "raw": lambda code: f"r'''\n{code}'''",
    "triple": lambda code: '"""' + code.replace("\\", "\\\\") + '"""',
    "one line": ascii,
    "a literal a line": lambda code: "(\n" + "".join(f"    {line!r}\n" for line in code.splitlines(True)) + ")",
    "sum": lambda code: " + ".join(map(repr, code.splitlines(True))),
    "joined list": lambda code: f"'\\n'.join({code.splitlines()!r})",
}


def c_literal(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


CPP_SPELLINGS = {
    "raw": lambda code: f'const char* source = R"(\n{code})";',
    "delimited": lambda code: f'const char source[] = R"cuda({code})cuda";',
    "lines": lambda code: "const char* source =\n  " + "\n  ".join(map(c_literal, code.splitlines(True))) + ";",
    "macro": lambda code: "#define source \\\n  " + " \\\n  ".join(map(c_literal, code.splitlines(True))),
}


def passed_to_cupy(path):
    passed = []
    cupy = types.SimpleNamespace(RawKernel=lambda code, name: passed.append(code))
    with mock.patch.dict(sys.modules, cupy=cupy):
        exec(path.read_bytes(), {})
    return passed


def as_file(folder, code):
    return make_files(folder, {"kernel.txt": code}) / "kernel.txt"


def with_cupy(folder, literal, newline="\n"):
    text = f"import cupy\nSOURCE = {literal}\nkernel = cupy.RawKernel(SOURCE, 'k')\n"
    return make_files(folder, {"ops.py": text.replace("\n", newline)}) / "ops.py"


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("spelling", PYTHON_SPELLINGS)
def test_a_shuffle_in_python_compiles_for_both_vendors(tmp_path, spelling, newline):
    script = with_cupy(tmp_path, PYTHON_SPELLINGS[spelling](SHUFFLE), newline)
    assert "__shfl_xor_sync" in hiprtc(as_file(tmp_path, *passed_to_cupy(script))).log
    apply_all(tmp_path)
    [code] = passed_to_cupy(script)
    assert 'printf("é\\n");' in code
    assert b"\n" not in script.read_bytes().replace(newline.encode(), b"")
    assert not list(tmp_path.glob("*.h"))
    passing(hiprtc(as_file(tmp_path, code)))
    passing(nvrtc(as_file(tmp_path, code)))


@pytest.mark.parametrize("spelling", CPP_SPELLINGS)
def test_strings_in_cpp_compile(tmp_path, spelling):
    main = """
        #include <cstdio>
        #include <string>
        #include "source.h"
        void hiprtcCreateProgram(void*, const char* code) { std::fputs(code, stdout); }
        void build(const std::string& code) { hiprtcCreateProgram(nullptr, code.c_str()); }
        int main() { build(source); }
    """
    code = SHUFFLE + BFLOAT.replace(" k(", " other(")
    make_files(tmp_path, {"main.cpp": main, "source.h": CPP_SPELLINGS[spelling](code) + "\n"})

    def compiled():
        passing(host_compiler(tmp_path / "main.cpp", "-o", tmp_path / "main"))
        output = subprocess.run([tmp_path / "main"], capture_output=True, check=True).stdout
        return hiprtc(as_file(tmp_path, output), f"-I{TOOLCHAINS.parent}/root-6.4/include")

    assert "unknown type name '__hip_bfloat16'" in compiled().log
    apply_all(tmp_path)
    passing(compiled())


def test_a_raw_string_gets_a_longer_delimiter_if_a_fix_would_end_it():
    class Announce(CppCodemod):
        name, group, triggers = "announce", "test", (b"quiet",)

        def check_file(self, file):
            for word in file.words("quiet"):
                yield self.finding(word, "", fix=Fix.safe(Edit.replace(word, 'printf("k()")'), title=""))

    code = 'void f() { nvrtcCreateProgram(&p, R"(__global__ void k() { quiet; })"); }'
    assert 'R"portfix(__global__ void k() { printf("k()"); })portfix");' in run(Announce, code).code


@pytest.mark.parametrize("kernel", [path for path in KERNELS if path.stem != "old-forms"], ids=lambda path: path.stem)
def test_each_pasted_helper_has_all_that_its_kernel_needs(tmp_path, kernel):
    script = with_cupy(tmp_path, repr(renamed(kernel).decode()))
    apply_all(tmp_path)
    path = as_file(tmp_path, *passed_to_cupy(script))
    assert probe(tool("hipcc-7.2"), "gfx942", path) == kernel.with_suffix(".expected").read_text()


def test_a_later_run_adds_only_what_is_new_and_keeps_a_hand_edit(tmp_path):
    script = with_cupy(tmp_path, PYTHON_SPELLINGS["raw"](SHUFFLE))
    apply_all(tmp_path)
    more = "  *p = __shfl_down_sync(0xffffffff, *p, 1);\n  printf("
    script.write_text(script.read_text().replace("  printf(", more).replace("return value;", "return value;  // Mine."))
    apply_all(tmp_path)
    [code] = passed_to_cupy(script)
    assert (code.count("// Mine."), code.count("T from_wave_lane("), code.count("V shfl_down(")) == (1, 1, 1)
    assert "ballot" not in code
    passing(hiprtc(as_file(tmp_path, code)))


def test_load_inline_gets_its_helper_after_the_includes(tmp_path):
    script = f"""
from torch.utils import cpp_extension
def build():
    head = "#include <cstdio>\\n"
    cpp_extension.load_inline("m", "void f();", cuda_sources=[head, {SHUFFLE!r}])
"""
    make_files(tmp_path, {"ops.py": script})
    apply_all(tmp_path)
    passed = {}
    utils = types.SimpleNamespace(
        cpp_extension=types.SimpleNamespace(load_inline=lambda *_, **given: passed.update(given))
    )
    with mock.patch.dict(sys.modules, {"torch": utils, "torch.utils": utils}):
        exec((tmp_path / "ops.py").read_text() + "build()", {})
    path = as_file(tmp_path, "\n".join(passed["cuda_sources"]))
    passing(hipcc("hipcc-6.4", path))
    passing(nvcc(path))


@pytest.mark.parametrize(
    "literal",
    [
        'f"__global__ void k() {{ __shared__ alignas(16) {kind} s[4]; }}"',
        '"__global__ void k() { __shared__ alignas(16) %s s[4]; }" % kind',
        '"__global__ void k() {{ __shared__ alignas(16) {0} s[4]; }}".format(kind)',
        f"prelude() + {ALIGNAS!r}",
        '"__global__ void k() { __shared__ alig" "nas(16) float s[4]; }"',
    ],
)
def test_an_uncertain_string_is_only_reported(tmp_path, literal):
    with_cupy(tmp_path, literal)
    [found] = findings(tmp_path)
    assert (found["rule"], found["line"], found["fix"]) == ("shared-alignas", 2, None)
    assert "withheld" in found["advice"]


@pytest.mark.parametrize(
    "code",
    [
        "TABLE = {'a': CODE, 'b': 'other'}\ncupy.RawKernel(TABLE['a'], 'k')",
        "TABLE = {'a': CODE}\ndef get(name): cupy.RawKernel(TABLE[name], name)\nget('a')",
        "TABLE = {'a': CODE}\nfor name, code in TABLE.items(): cupy.RawKernel(code, name)",
        "[cupy.RawKernel(code, 'k') for code in [CODE]]",
        "class A:\n  code: str = CODE\n  def f(self): cupy.RawKernel(self.code, 'k')\nA().f()",
        "class A:\n  code = CODE\ncupy.RawKernel(A.code, 'k')",
        "class A:\n  def code(self): return CODE\n  def f(self): cupy.RawKernel(self.code(), 'k')\nA().f()",
    ],
)
def test_kernels_in_tables_and_classes_are_fixed(tmp_path, code):
    make_files(tmp_path, {"ops.py": f"import cupy\n{code.replace('CODE', repr(SHUFFLE))}\n"})
    assert portfix("apply", cwd=tmp_path).status == 0
    [passed] = passed_to_cupy(tmp_path / "ops.py")
    assert "= PORTFIX_SHFL_XOR_SYNC(" in passed


def test_a_finding_points_at_its_place_past_escapes(tmp_path):
    script = with_cupy(tmp_path, '"// \\u00e9\\t\\x41\\n' + ALIGNAS + '"')
    [found] = findings(tmp_path)
    assert script.read_text().splitlines()[1][found["column"] - 1 :].startswith(("alignas", "__shared__"))


@pytest.mark.parametrize(
    "code",
    [
        f"DOC = {ALIGNAS!r}  # for RawKernel",
        f"import cupy\ncupy.RawKernel({ALIGNAS!r}, 'k')  # portfix: ignore[shared-alignas]",
        f"import cupy\ncupy.RawKernel('{ALIGNAS} // portfix: ignore[shared-alignas]', 'k')",
        f"import cupy\nif not cupy.cuda.runtime.is_hip:\n    cupy.RawKernel({ALIGNAS!r}, 'k')",
        f"def load_inline(a, b, c): ...\nload_inline(1, 2, {ALIGNAS!r})",
    ],
)
def test_quiet(tmp_path, code):
    make_files(tmp_path, {"ops.py": code + "\n", "a.cpp": f'const char* doc = R"({ALIGNAS})";\n'})
    assert portfix("check", cwd=tmp_path).status == 0
