import pytest

from portfix.api import Truth
from portfix.platforms.target import Vendor
from portfix.testing import analyse_python

HEAD = "import torch\nfrom torch.utils.cpp_extension import CUDA_HOME, ROCM_HOME\n"
AMD, NVIDIA = (Truth.YES, Truth.NO), (Truth.NO, Truth.YES)
BOTH, NEITHER, UNKNOWN = (Truth.YES, Truth.YES), (Truth.NO, Truth.NO), (Truth.MAYBE, Truth.MAYBE)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("probe(torch.version.hip)", AMD),
        ("probe(None is torch.version.cuda)", AMD),
        ("probe(getattr(torch.version, 'hip', None) is not None)", AMD),
        ("probe(hasattr(torch.version, 'hip'))", BOTH),
        ("probe(isinstance(torch.version.cuda, str))", NVIDIA),
        ("probe(not ROCM_HOME)", NVIDIA),
        ("probe((CUDA_HOME or ROCM_HOME) is not None)", BOTH),
        ("probe(torch.version.hip and fast)", (Truth.MAYBE, Truth.NO)),
        ("probe(torch.version.cuda in ('11.8', '12.1'))", (Truth.NO, Truth.MAYBE)),
        ("probe(torch.cuda.is_available())", UNKNOWN),
        ("probe(x.is_cuda)", UNKNOWN),
        ("probe(platform.is_cuda())", NVIDIA),
        ("probe(platform.is_cuda_alike())", UNKNOWN),
        ("probe(TEST_WITH_ROCM)", AMD),
        ("probe(is_hip_mi300())", (Truth.MAYBE, Truth.NO)),
        ("probe(IS_NVIDIA_HOPPER)", (Truth.NO, Truth.MAYBE)),
        ("probe(is_rocm_or_cuda())", UNKNOWN),
        ("probe(not_on_rocm)", UNKNOWN),
        ("probe(has_chip)", UNKNOWN),
        ("probe(target.backend == 'cuda')", NVIDIA),
        ("probe(device.type == 'cuda')", UNKNOWN),
        ("probe(device.type == 'xpu')", NEITHER),
        ("probe('NVIDIA' in torch.cuda.get_device_name())", NVIDIA),
        ("def f(): return bool(torch.version.hip)\nprobe(f())", AMD),
        ("a = False\nif torch.version.hip:\n  a = True\nprobe(a)", AMD),
        ("if torch.version.hip:\n  a = False\nelse:\n  a = True\nprobe(a)", NVIDIA),
        ("a = False\nif fast:\n  a = True\nprobe(a)", UNKNOWN),
        ("a = False\nfor b in c:\n  a = True\nprobe(a)", UNKNOWN),
        ("a = False\ndef f():\n  global a\n  a = True\nprobe(a)", UNKNOWN),
        ("a = not a\nprobe(a)", UNKNOWN),
        ("if fast:\n  CUDA_HOME = find()\nprobe(CUDA_HOME)", UNKNOWN),
    ],
)
def test_truth(code, expected):
    file = analyse_python(HEAD + code)
    test = next(file.calls("probe")).args[0].value
    assert (file.truth(test), file.truth(test, Vendor.NVIDIA)) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("probe()", BOTH),
        ("if fast: probe()", UNKNOWN),
        ("if torch.version.hip: pass\nelse: probe()", NVIDIA),
        ("if torch.version.hip: pass\nelif fast: probe()", (Truth.NO, Truth.MAYBE)),
        ("torch.version.cuda or probe()", AMD),
        ("probe() if torch.version.cuda else 0", NVIDIA),
        ("[probe() for a in b if torch.version.cuda]", NVIDIA),
        ("assert torch.version.cuda\nprobe()", NVIDIA),
        ("assert torch.version.cuda; probe()", NVIDIA),
        ("assert torch.version.cuda, probe()", AMD),
        ("if torch.version.hip: sys.exit()\nprobe()", NVIDIA),
        ("def f():\n  if torch.version.hip or slow:\n    return\n  probe()", NVIDIA),
        ("def f():\n  if torch.version.hip and slow:\n    return\n  probe()", BOTH),
        ("def f(): probe()\nif torch.version.cuda: f()", NVIDIA),
        ("def f(): probe()\nif torch.version.cuda: f()\nf()", BOTH),
        ("def f(): probe(); f()\nif torch.version.cuda: f()", NVIDIA),
        ("def f(): probe(); g()\ndef g(): f()", BOTH),
        ("@pytest.mark.skipif(torch.version.hip, reason='')\ndef test(): probe()", NVIDIA),
        ("pytestmark = [slow, pytest.mark.skipif(torch.version.hip, reason='')]\ndef test(): probe()", NVIDIA),
        ("pytestmark = pytest.mark.skipif(slow, reason='')\ndef test(): probe()", BOTH),
        ("@skipIfRocm\nclass A:\n  def test(self): probe()", NVIDIA),
    ],
)
def test_liveness(code, expected):
    file = analyse_python(HEAD + code)
    call = next(file.calls("probe"))
    assert (file.is_live(call), file.is_live(call, Vendor.NVIDIA)) == expected
