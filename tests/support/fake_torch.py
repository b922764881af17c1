"""A stand-in for PyTorch 2.13, in which build scripts are run to see what the GPU compiler would be given."""

import sys
from types import ModuleType, SimpleNamespace
from unittest import mock

HIPCC_DEFINES = ("-DUSE_ROCM=1", "-D__HIP_NO_HALF_OPERATORS__=1", "-D__HIP_NO_HALF_CONVERSIONS__=1")


def _renamed(option):
    name, equals, value = option.partition("=")
    is_renamed = option.startswith("-") and not option.startswith("-I")
    return name.replace("CUDA", "HIP", 1) + equals + value if is_renamed else option


def build(script, vendor):
    """The options of each extension by its name, less those that PyTorch adds. `vendor` is "nvidia" or "amd"."""
    is_amd = {"amd": True, "nvidia": False}[vendor]
    given = {}

    def cuda_extension(name, sources, *, extra_compile_args=(), **_):
        given[name] = extra_compile_args

    def load(name, sources, extra_cflags=None, extra_cuda_cflags=None, **_):
        given[name] = list(extra_cuda_cflags or ())

    def load_inline(name, cpp_sources, cuda_sources=None, *, extra_cuda_cflags=None, **_):
        given[name] = list(extra_cuda_cflags or ())

    def passed_on(options):
        if not isinstance(options, dict):
            return list(options)
        return [_renamed(option) if is_amd else option for option in options.get("nvcc", ())]

    modules = {name: ModuleType(name) for name in ("torch", "torch.utils", "torch.utils.cpp_extension", "setuptools")}
    torch, utils, extension, setuptools = modules.values()
    torch.utils, utils.cpp_extension = utils, extension
    torch.__version__ = "2.13.0"
    torch.version = SimpleNamespace(hip="6.4.43483" if is_amd else None, cuda=None if is_amd else "13.0")
    torch.cuda = SimpleNamespace(is_available=lambda: True, get_device_capability=lambda device=None: (9, 0))
    vars(extension).update(
        CUDA_HOME=None if is_amd else "/usr/local/cuda",
        ROCM_HOME="/opt/rocm" if is_amd else None,
        IS_HIP_EXTENSION=is_amd,
        BuildExtension=object,
        CppExtension=lambda *_, **__: None,
        CUDAExtension=cuda_extension,
        load=load,
        load_inline=load_inline,
    )
    setuptools.setup = lambda **_: None
    with mock.patch.dict(sys.modules, modules):
        exec(compile(script, "setup.py", "exec"), {"__name__": "__main__", "__file__": "setup.py"})
    return {name: passed_on(options) for name, options in given.items()}
