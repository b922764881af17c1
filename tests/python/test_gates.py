"""The rules on tests of the vendor, and Triton's. Fixed code is run against stand-ins for both vendors."""

import builtins
import os
import posixpath
import textwrap
from types import SimpleNamespace

import pytest

from portfix.engine.registry import Registry
from portfix.testing import run

RULES = {rule.name: rule for rule in Registry.installed().rules}
H100, A100, MI250, RX7900 = (False, (9, 0)), (False, (8, 0)), (True, (9, 0)), (True, (11, 0))


class OutOfResourcesError(Exception):
    pass


def executed(code, gpu):
    """The value that the code leaves in `result`, or the name of what it raises."""
    is_amd, capability = gpu
    extension = SimpleNamespace(
        CUDA_HOME=None if is_amd else "/cuda", ROCM_HOME="/rocm" if is_amd else None, CUDAExtension=lambda *_: "GPU"
    )
    torch = SimpleNamespace(
        version=SimpleNamespace(cuda=None if is_amd else "12.4", hip="6.4" if is_amd else None),
        utils=SimpleNamespace(cpp_extension=extension),
        cuda=SimpleNamespace(
            is_available=lambda: True,
            get_device_capability=lambda *_: capability,
            get_device_properties=lambda *_: SimpleNamespace(major=capability[0], minor=capability[1]),
        ),
    )

    def launch(num_warps):
        if num_warps * (64 if is_amd else 32) > 1024:
            raise OutOfResourcesError
        return num_warps

    def imported(name, _globals, _locals, names, level):
        first, *rest = name.split(".")
        triton = SimpleNamespace(Config=lambda _, num_warps: launch(num_warps))
        linux = SimpleNamespace(**{**vars(os), "path": posixpath})
        module = {"torch": torch, "triton": triton, "os": linux}.get(first)
        if module is None:
            return __import__(name, fromlist=names or ())
        for part in rest if names else ():
            module = getattr(module, part)
        return module

    scope = {"__builtins__": {**vars(builtins), "__import__": imported}, "kernel": {1: launch}}
    try:
        exec(code, scope)
    except (AssertionError, AttributeError, TypeError, RuntimeError, OutOfResourcesError) as error:
        return type(error).__name__
    return scope["result"]


def fixed_for_amd(rule, code, before, after):
    outcome = run(RULES[rule], code)
    assert not outcome.left
    for gpu in (H100, A100):
        assert executed(outcome.code, gpu) == executed(code, gpu)
    for gpu in (MI250, RX7900):
        assert (executed(code, gpu), executed(outcome.code, gpu)) == (before, after)
    return outcome


def found(rule, code, settings=None, name="setup.py"):
    return run(RULES[rule], {name: textwrap.dedent(code)}, settings).findings


SETUP = "import os, torch\nfrom torch.utils.cpp_extension import CUDA_HOME, CUDAExtension\nresult = 'CPU'\n"
BUILD = "result = CUDAExtension()"


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        (f"if CUDA_HOME: {BUILD}", "CPU", "GPU"),
        (f"if torch.cuda.is_available() and CUDA_HOME: {BUILD}", "CPU", "GPU"),
        (f"if (torch.cuda.is_available() and CUDA_HOME is not None) or os.getenv('FORCE_'): {BUILD}", "CPU", "GPU"),
        (f"if not CUDA_HOME: print('skipped')\nelse: {BUILD}", "CPU", "GPU"),
        (f"gpu = CUDA_HOME is not None\nif gpu: {BUILD}", "CPU", "GPU"),
        (f"home = CUDA_HOME\nif home != None: {BUILD}", "CPU", "GPU"),
        (f"def gpu(): return bool(CUDA_HOME)\nif gpu(): {BUILD}", "CPU", "GPU"),
        ("def f():\n  if CUDA_HOME is None:\n    return 'CPU'\n  return CUDAExtension()\nresult = f()", "CPU", "GPU"),
        ("def f(): return CUDAExtension()\nresult = f() if CUDA_HOME else 'CPU'", "CPU", "GPU"),
        (f"if torch.utils.cpp_extension.CUDA_HOME: {BUILD}", "CPU", "GPU"),
        (f"assert CUDA_HOME, 'no toolkit'\n{BUILD}", "AssertionError", "GPU"),
        (f"if CUDA_HOME is None:\n  raise RuntimeError\n{BUILD}", "RuntimeError", "GPU"),
        (f"def f():\n  if CUDA_HOME:\n    return\n  raise RuntimeError\nf()\n{BUILD}", "RuntimeError", "GPU"),
        ("result = os.path.join(CUDA_HOME, 'include')", "TypeError", "/rocm/include"),
        ("result = CUDA_HOME + '/include'", "TypeError", "/rocm/include"),
        (f"if CUDA_HOME:\n  {BUILD} + os.path.join(CUDA_HOME, 'include')", "CPU", "GPU/rocm/include"),
    ],
)
def test_cuda_home_gate_is_opened(code, before, after):
    outcome = fixed_for_amd("cuda-home-gate", SETUP + code, before, after)
    assert {item.fix.safety for item in outcome.findings} == {"safe"}


@pytest.mark.parametrize(
    ("code", "before"),
    [
        (f"if os.environ.get('CUDA_HOME'): {BUILD}", "CPU"),
        (f"if torch.cuda.is_available() and 'CUDA_HOME' in os.environ: {BUILD}", "CPU"),
        (f"home = os.getenv('CUDA_HOME', None)\nif home is not None: {BUILD}", "CPU"),
        (f"if not os.getenv('CUDA_HOME'): raise RuntimeError\n{BUILD}", "RuntimeError"),
        (f"if 'CUDA_HOME' not in os.environ: raise RuntimeError\n{BUILD}", "RuntimeError"),
    ],
)
def test_a_gate_on_the_environment_is_opened(monkeypatch, code, before):
    monkeypatch.delenv("CUDA_HOME", raising=False)
    outcome = fixed_for_amd("cuda-home-gate", SETUP + code, before, "GPU")
    assert {item.fix.safety for item in outcome.findings} == {"safe"}
    monkeypatch.setenv("CUDA_HOME", "/cuda")
    assert executed(outcome.code, H100) == "GPU"


def test_two_gates_share_one_import():
    code = f"{SETUP}if CUDA_HOME: {BUILD}\nif CUDA_HOME is not None: {BUILD}"
    assert "import CUDA_HOME, ROCM_HOME, CUDAExtension\n" in fixed_for_amd("cuda-home-gate", code, "CPU", "GPU").code


@pytest.mark.parametrize(
    "code",
    [
        f"if CUDA_HOME:\n  run(CUDA_HOME + '/bin/nvcc')\n  {BUILD}",
        f"if CUDA_HOME and os.path.exists(CUDA_HOME):\n  {BUILD}",
        f"if CUDA_HOME:\n  subprocess.run(['nvcc', '-V'])\n  {BUILD}",
        f"def f(): return torch.version.cuda[:2]\nif CUDA_HOME:\n  f()\n  {BUILD}",
        "def f(home): return home + '/bin/nvcc'\nf(CUDA_HOME)",
        "if os.getenv('CUDA_HOME'): print(1)\nheaders = os.environ['CUDA_HOME']",
        "headers = os.environ['CUDA_HOME'] + '/include'",
        f"if 'CUDA_HOME' in os.environ:\n  a = os.environ['CUDA_HOME']\n  {BUILD}",
        f"home = os.getenv('CUDA_HOME')\nif home:\n  run(home + '/bin/nvcc')\n  {BUILD}",
        "libraries = os.path.join(CUDA_HOME, 'lib64')",
        "subprocess.run([f'{CUDA_HOME}/bin/nvcc', '-V'])",
    ],
)
def test_cuda_home_gets_no_fix_where_the_toolkit_is_needed(code):
    (finding,) = found("cuda-home-gate", SETUP + code)
    assert finding.advice
    assert not finding.fix


def test_cuda_home_fix_is_unsafe_in_a_script_that_knows_rocm():
    (finding,) = found("cuda-home-gate", f"{SETUP}if torch.version.hip: print('CPU only')\nif CUDA_HOME: {BUILD}")
    assert finding.fix.safety == "unsafe"


@pytest.mark.parametrize(
    "code",
    [
        f"if CUDA_HOME is not None or torch.version.hip: {BUILD}",
        f"if CUDA_HOME is not None or shutil.which('hipcc'): {BUILD}",
        f"if CUDA_HOME and torch.version.cuda: {BUILD}",
        f"if CUDA_HOME: {BUILD}\nelif torch.version.hip: {BUILD}",
        f"if CUDA_HOME: {BUILD}\nif torch.version.hip: {BUILD}",
        f"if not torch.version.hip:\n  assert CUDA_HOME\n{BUILD}",
        f"if CUDA_HOME is None: warn('no nvcc')\n{BUILD}",
        f"if CUDA_HOME:\n  if old(CUDA_HOME): raise RuntimeError\n{BUILD}",
        f"home = CUDA_HOME or '/usr/local/cuda'\nassert home\n{BUILD}",
        f"if torch.version.hip: CUDA_HOME = '/opt/rocm'\nif CUDA_HOME: {BUILD}",
        f"if os.getenv('CUDA_HOME', '/usr/local/cuda'): {BUILD}",
        f"home = os.getenv('CUDA_HOME') or '/usr/local/cuda'\nif home: {BUILD}",
        f"if os.getenv('CUDA_HOME') or os.getenv('ROCM_PATH'): {BUILD}",
        f"os.environ['CUDA_HOME'] = '/cuda'\nif os.environ['CUDA_HOME']: {BUILD}",
        "def f(home):\n  return home and home + '/bin'\nf(CUDA_HOME)",
    ],
)
def test_cuda_home_is_left_alone(code):
    assert not found("cuda-home-gate", SETUP + code)


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("result = torch.version.cuda >= '11'", "TypeError", False),
        ("result = not float(torch.version.cuda) < 11", "TypeError", True),
        ("v = torch.version.cuda\nresult = v.startswith('12')", "AttributeError", False),
        ("result = '12' in torch.version.cuda", "TypeError", False),
        ("assert True and torch.version.cuda[:2] >= '11'\nresult = 1", "TypeError", 1),
        ("if not torch.version.cuda >= '11': raise RuntimeError\nresult = 1", "TypeError", 1),
        ("if torch.version.cuda >= '11': result = 1\nelse: raise RuntimeError", "TypeError", 1),
        ("if torch.version.cuda < '11': raise RuntimeError\nresult = 1", "TypeError", 1),
    ],
)
def test_version_comparison_is_guarded(code, before, after):
    fixed_for_amd("torch-version-cuda", f"import torch\n{code}", before, after)


@pytest.mark.parametrize(
    ("code", "safety"),
    [
        ("if torch.version.cuda < '11': raise RuntimeError", "safe"),
        ("assert torch.version.cuda >= '11'", "safe"),
        ("if torch.version.cuda >= '11': flags += ['--threads', '4']", "safe"),
        ("if torch.version.cuda >= '11': flags += ['-DBF16']", "unsafe"),
        ("if torch.version.cuda >= '11': sources.append('fp8.cu')", "unsafe"),
        ("new = torch.version.cuda >= '11'", "unsafe"),
    ],
)
def test_a_guard_is_safe_where_the_version_stands_for_no_feature(code, safety):
    assert [item.fix.safety for item in found("torch-version-cuda", f"import torch\n{code}")] == [safety]


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("a = parse(torch.version.cuda)", 1),
        ("from packaging.version import parse as p\na = p(torch.version.cuda)", 1),
        ("from torch.version import cuda\na = cuda.split('.')", 1),
        ("from torch import version as v\na = v.cuda.split('.')", 1),
        ("v = torch.version.cuda\nv = v.split('.')\nv[0]", 1),
        ("if '11' in torch.version.cuda: pass", 1),
        ("if torch.cuda.is_available(): a = 'cu' + torch.version.cuda", 1),
        ("if torch.cuda.is_available():\n  v = torch.version.cuda\n  a = v[:2]", 1),
        ("def f(v): return v.split('.')\nf(torch.version.cuda)", 1),
        ("try: torch.version.cuda[0]\nexcept ImportError: pass", 1),
        ("try: torch.version.cuda[0]\nexcept (TypeError, KeyError): pass", 0),
        ("print('CUDA %s' % torch.version.cuda, str(torch.version.cuda), '{}'.format(torch.version.cuda))", 0),
        ("a = (torch.version.cuda or '0').split('.')", 0),
        ("a = torch.version.cuda in ['12.1']", 0),
        ("a = torch.version.cuda and torch.version.cuda[0]", 0),
        ("v = torch.version.cuda\nif v is None: v = '0'\nv.split('.')", 0),
        ("def f():\n  v = torch.version.cuda\n  if not v:\n    return\n  return v[0]", 0),
        ("def f(torch): return torch.version.cuda[0]", 0),
    ],
)
def test_version_uses(code, count):
    assert len(found("torch-version-cuda", f"import torch\n{code}")) == count


GPU = "import torch\ncapability = torch.cuda.get_device_capability()\nmajor, minor = capability\n"


@pytest.mark.parametrize(
    ("test", "before"),
    [
        ("capability >= (9, 0)", True),
        ("(8, 9) <= capability", True),
        ("not capability[0] > 8", False),
        ("major < 9", False),
        ("True and major < 9", False),
        ("major > 8 or (major == 8 and minor >= 9)", True),
        ("major * 10 + minor >= 90", True),
        ("int(f'{major}{minor}') >= 89", True),
        ("major in (9, 11)", True),
        ("torch.cuda.get_device_properties(0).major >= 9", True),
    ],
)
def test_amd_gets_the_path_of_earlier_gpus(test, before):
    outcome = fixed_for_amd("device-capability", f"{GPU}result = {test}", before, not before)
    assert [item.fix.safety for item in outcome.findings] == ["unsafe"]


@pytest.mark.parametrize(
    "code",
    [
        "a = capability >= (8, 0), capability < (7, 5), capability == (8, 0), major != 8, minor == 0",
        "a = major == 8 and minor == 9",
        "a = capability in [(9, 4), (9, 5)]",
        "a = major >= wanted",
        "a = major >= 9 and not torch.version.hip",
        "a = torch.version.cuda and major >= 9",
        "if torch.version.hip:\n  a = major >= 11",
        "if major >= 9:\n  block, stages = 128, 4\nelse:\n  block, stages = 64, 2",
        "if major < 9: print('slow')",
        "def f():\n  unused = major >= 9",
        "def f():\n  new = major >= 9\n  if new and not torch.version.hip: tma()",
        "if torch.version.hip: major = 8\na = major >= 9",
        "a = sys.version_info.major >= 9",
        "import cutlass\na = major >= 9",
    ],
)
def test_harmless_capability_tests(code):
    assert not found("device-capability", GPU + code)


def test_capability_through_a_function_and_a_default():
    code = """
        import torch
        def sm():
            found = (0, 0)
            if torch.cuda.is_available():
                found = torch.cuda.get_device_capability()
            return found[0]
        if sm() == 9: tma()
    """
    assert len(found("device-capability", code)) == 1


def test_capability_follows_the_target_and_the_name_of_the_file():
    code = f"{GPU}a = major == 12"
    assert "gfx1201" in found("device-capability", code)[0].message
    assert not found("device-capability", code, {"arch": ["gfx942"]})
    assert not found("device-capability", code, name="test_gemm.py")
    assert not found("device-capability", code, name="gemm_sm120.py")


def test_no_fix_makes_amd_raise():
    (finding,) = found("device-capability", f"{GPU}assert major >= 9")
    assert not finding.fix


TRITON = "import torch\nimport triton\n"


@pytest.mark.parametrize(
    ("code", "after", "safety"),
    [
        ("result = kernel[1](num_warps=32)", 16, "safe"),
        ("result = triton.Config({}, 32)", 16, "safe"),
        ("result = kernel[1](**{'num_warps': 32})", 16, "safe"),
        ("result = kernel[1](num_warps=32 if len('a') else 4)", 16, "safe"),
        ("result = kernel[1](num_warps=min(max(len('a') * 99, 1), 32))", 16, "safe"),
        ("n = 4\nif len('a'):\n  n = 32\nresult = kernel[1](num_warps=n)", 16, "safe"),
        ("def f(): return 32\nresult = kernel[1](num_warps=f())", 16, "safe"),
        ("def f(n=32): return kernel[1](num_warps=n)\nresult = f()", 16, "safe"),
        ("block, n = 32, 32\nresult = block, kernel[1](num_warps=n)", (32, 16), "safe"),
        ("n = 32\ntriton.num_warps = n\nresult = kernel[1](num_warps=n)", 16, "safe"),
        ("n = 32\nresult = n * 2, kernel[1](num_warps=n)", (32, 16), "unsafe"),
        ("result = [triton.Config({}, num_warps=n) for n in (8, 32)]", [8], "safe"),
        ("result = [triton.Config({}, num_warps=n) for n in [32]]", [16], "safe"),
        ("WARPS = [8, 32, 64]\nresult = [triton.Config({}, num_warps=n) for n in WARPS]", [8], "safe"),
        ("result = [triton.Config({}, num_warps=n) for b, n in [(32, 4), (64, 32)]]", [4, 16], "safe"),
        ("result = [triton.Config({}, num_warps=8), triton.Config({}, num_warps=32)]", [8, 16], "safe"),
    ],
)
def test_warps_fit_a_block(code, after, safety):
    outcome = fixed_for_amd("triton-num-warps", TRITON + code, "OutOfResourcesError", after)
    assert {item.fix.safety for item in outcome.findings} == {safety}


@pytest.mark.parametrize(
    "code",
    [
        "kernel[1](32, num_warps=16 if is_hip() else 32)",
        "n = 32\nif is_hip():\n  n = 16\nkernel[1](num_warps=n)",
        "n = 32\nkernel[1](num_warps=min(n, 8))",
        "n = 32\nkernel[1](num_warps=min(n, 1024 // warp_size))",
        "n = 32\nif not is_hip():\n  kernel[1](num_warps=n)",
        "kernel[1](num_warps=block // 32)",
        "[triton.Config({}, num_warps=n) for n in [8, 32] if not (is_hip() and n > 16)]",
        "configs = [triton.Config({}, num_warps=32)]\nkept = [c for c in configs if c.num_warps <= max_warps]",
        "other.Config({}, num_warps=32)",
    ],
)
def test_limited_warps_are_left_alone(code):
    assert not found("triton-num-warps", TRITON + code)


def test_warps_by_severity_and_architecture():
    code = f"{TRITON}kernel[1](num_warps=32)\n[triton.Config({{}}, num_warps=n) for n in [8, 32]]"
    assert [item.severity for item in found("triton-num-warps", code)] == ["error", "warning"]
    assert not found("triton-num-warps", code, {"arch": ["gfx1100"]})


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("ASM('ex2.approx.ftz.f32 $0, $1;')", [("error", "`tl.exp2`")]),
        ("ASM(asm='''{\n.reg .b32 a;\nprmt.b32 a, $1, 0, 1;\nmov.b32 $0, a;\n}''')", [("error", "own operations")]),
        ("CODE = tl.constexpr('sin.approx.f32 $0, $1;')\nASM(CODE)", [("error", "`tl.sin`")]),
        ("ASM(f'cvt.rn.{kind}.f32 $0, $1;')", [("error", "`.to(dtype)`")]),
        ("if FAST: ASM('lg2.approx.f32 $0, $1;')", [("warning", "`tl.log2`")]),
        ("ASM(made())", [("note", "If it is PTX")]),
        ("ASM('v_exp_f32 $0, $1')", []),
        ("ASM('')", []),
        ("ASM('v_exp_f32 $0, $1' if IS_HIP else 'ex2.approx.f32 $0, $1;')", []),
        ("if tl.target_info.is_cuda(): ASM('ex2.approx.f32 $0, $1;')", []),
    ],
)
def test_inline_ptx(code, expected):
    findings = found("triton-inline-ptx", code.replace("ASM", "tl.inline_asm_elementwise"))
    assert [item.severity for item in findings] == [severity for severity, _ in expected]
    assert all(words in item.advice for item, (_, words) in zip(findings, expected, strict=True))
