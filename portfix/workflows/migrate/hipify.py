"""Whether PyTorch's own hipify is enough for an extension. In doubt it is not, since a needless hook does no harm."""

from __future__ import annotations

import re
from collections.abc import Sequence

from portfix.config.settings import Settings
from portfix.core.language import Language, language_of
from portfix.core.source import Source
from portfix.engine.checking import Checked
from portfix.toolkit import cuda
from portfix.toolkit.headers import Usage

# Code that deals with the warp at all may count on 32 lanes, in more ways than the rules can prove.
_ABOUT_THE_WARP = re.compile(
    r"(?i:.*warp.*|(.*_)?lane.*)|__(shfl|ballot|any|all|match|reduce|activemask|asm)\w*|asm|volatile|cooperative_groups"
)
_ABOUT_NVIDIAS_GPUS = re.compile(r"__CUDA_ARCH\w*|__CUDACC_VER\w*|__NVCC__|CUDA(RT)?_VERSION")
_ASKS_FOR_A_TOOLKIT = re.compile(rb"\bCUDA_(HOME|PATH)\b|/nvcc\b|[\"']nvcc[\"' ]\s*[^\s:\]]")
_PLAIN_HEADERS = frozenset({"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_functions.h"})
_PLAIN_NAMES = re.compile(
    r"cuda(Stream_t|Error_t|Success|GetLastError|GetErrorString|(Device|Stream)Synchronize|Malloc|Free|[GS]etDevice"
    r"|Mem(cpy|set)(Async)?|Memcpy(Host|Device)To(Host|Device))"
)


def may_be_enough(scripts: Sequence[Source], usage: Usage, settings: Settings) -> bool:
    """Going by the words of the sources. The rules have the last say, and so none may be switched off."""
    if any(layer.select is not None or layer.ignore for layer in settings.selections):
        return False
    if any(_ASKS_FOR_A_TOOLKIT.search(script.text) for script in scripts):
        return False
    if any(_ABOUT_THE_WARP.fullmatch(word) or _ABOUT_NVIDIAS_GPUS.fullmatch(word) for word in usage.words):
        return False
    # The rules know what hipify leaves behind only in the sources of a setup.py.
    return all(script.path.name == "setup.py" for script in scripts) or _is_plain(usage)


def _is_plain(usage: Usage) -> bool:
    if any(cuda.family_of_header(header) for header in usage.headers - _PLAIN_HEADERS):
        return False
    names = filter(None, map(cuda.lookup, usage.words))
    return all(name.hip == name.cuda or _PLAIN_NAMES.fullmatch(name.cuda) for name in names)


def is_enough(scripts: Sequence[Source], found: Checked) -> bool:
    """`found` is what the rules say of the tree as hipify would build it."""
    paths = {script.path for script in scripts}
    with_findings = [path for path, findings in found.findings.items() if findings]
    return not found.errors and not any(path in paths or language_of(path) is Language.CPP for path in with_findings)
