"""Has ROCm's PyTorch build an extension as NVIDIA's would: with the toolkit as its CUDA, and with no hipify."""

import importlib
import importlib.util
import inspect
import os
import re
import shlex
import sys
from functools import cache, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from . import setup
from .cache import cached_files

_MODULE, _OWN_COPY = "torch.utils.cpp_extension", "_portfix_cpp_extension"
_TWINS = ("ATen/hip", "ATen/native/hip", "c10/hip", "THH")
_OF_ROCM = {"USE_ROCM": "1", "HIPBLAS_V2": "1", "PORTFIX_TOOLKIT": "1"}


class _Switch(ModuleType):
    """Code that has asked for the toolkit gets its own copy of the module. Other extensions are built as before."""

    def __getattribute__(self, name: str) -> Any:
        own = sys._getframe(1).f_globals.get(_OWN_COPY)
        return getattr(own, name) if own else super().__getattribute__(name)

    def __setattr__(self, name: str, value: object) -> None:
        ModuleType.__setattr__(sys._getframe(1).f_globals.get(_OWN_COPY, self), name, value)


def adopt(caller: dict[str, Any]) -> None:
    caller[_OWN_COPY] = _own_copy()
    sys.modules[_MODULE].__class__ = _Switch


@cache
def _own_copy() -> Any:
    spec: Any = importlib.import_module(_MODULE).__spec__
    module: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    defaults = {"ROCM_PATH": module.ROCM_HOME or "", "HIP_ARCH": os.environ.get("PYTORCH_ROCM_ARCH", "")}
    toolkit = setup.set_up(Path(__file__).parents[1], {**defaults, **os.environ})
    module.IS_HIP_EXTENSION, module.CUDA_HOME, module.ROCM_HOME = False, str(toolkit), None
    module._get_cuda_arch_flags = lambda *_, **__: []
    folders, ahead = [str(_headers(Path(module._TORCH_PATH, "include")))], f"{toolkit}/source/ahead"
    include_paths = module.include_paths
    module.include_paths = wraps(include_paths)(lambda *given, **named: folders + include_paths(*given, **named))
    options = [f"-I{shlex.quote(ahead)}", *(f"-D{name}={value}" for name, value in _OF_ROCM.items())]
    module.CUDAExtension = _adding(module.CUDAExtension, define_macros=list(_OF_ROCM.items()), include_dirs=[ahead])
    module._jit_compile = _adding(module._jit_compile, extra_cflags=options, extra_cuda_cflags=options)
    return module


def header_options(extension: Any) -> list[str]:
    """What a plain HIP compiler needs, beside the toolkit's options, to read PyTorch's headers as CUDA's."""
    folder = _headers(Path(extension._TORCH_PATH, "include"))
    return [f"-I{folder}", *(f"-D{name}={value}" for name, value in _OF_ROCM.items())]


def _adding(function: Any, **more: list[Any]) -> Any:
    """The function, with items added to some of its arguments."""

    @wraps(function)
    def call(*given: Any, **named: Any) -> Any:
        listed, order = list(given), inspect.getfullargspec(function).args[: len(given)]
        for name, items in more.items():
            if name in order:
                listed[order.index(name)] = [*(listed[order.index(name)] or ()), *items]
            else:
                named[name] = [*(named.get(name) or ()), *items]
        return function(*listed, **named)

    return call


def _renamings() -> dict[str, str]:
    """What hipify does with PyTorch's own names. Its first generation has a tuple for each, and renames far more."""
    tables = importlib.import_module("torch.utils.hipify.cuda_to_hip_mappings")
    pairs = {**tables.C10_MAPPINGS, **tables.PYTORCH_SPECIFIC_MAPPINGS}
    return {cuda: hip if isinstance(hip, str) else hip[0] for cuda, hip in pairs.items()}


def _headers(include: Path) -> Path:
    """A folder in which each of PyTorch's headers for CUDA leads to its twin for HIP."""
    renamings = _renamings()
    twins = (path.relative_to(include).as_posix() for part in _TWINS for path in (include / part).rglob("*.*h"))
    leads = {twin.replace("hip", "cuda").replace("HIP", "CUDA").replace("THH", "THC"): twin for twin in twins}
    leads |= {cuda: hip for cuda, hip in renamings.items() if cuda.startswith("c10/")}
    files = {name: f"#include <portfix_pytorch.h>\n#include <{twin}>\n" for name, twin in leads.items()}
    files["ATen/hip/HIPContextLight.h"] = (
        "".join(f"#include <{name}.h>\n" for name in ("cublas_v2", "cublasLt", "cusparse"))
        + "#include_next <ATen/hip/HIPContextLight.h>\n"
    )
    renamed = (name for name in renamings if re.fullmatch(r"(?!USE_|CUDA_)\w*CUDA\w+", name))
    files["portfix_pytorch.h"] = "#include <portfix/pytorch.h>\n" + "".join(
        f"#define {name} {renamings[name]}\n" for name in renamed
    )
    return cached_files("pytorch", {name: f"#pragma GCC system_header\n{text}" for name, text in files.items()})
