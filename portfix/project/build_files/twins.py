"""Back ends that stand side by side: what is named for CUDA, and has a twin for HIP, is NVIDIA's."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from portfix.core.source import Source
from portfix.languages.vendor_names import amd_twins, vendor_of_switch, vendors_in
from portfix.platforms.target import Vendor

_TEST = re.compile(rb"#[ \t]*(?:el)?if[^\r\n]*")
_SWITCH = re.compile(rb"\b[A-Z]\w*_(?:CUDA|HIP|ROCM)(?:_[A-Z]+)?\b")


def nvidia_switches(sources: Iterable[Source]) -> set[str]:
    """Such as `APP_ENABLE_CUDA`, where the code also tests `APP_ENABLE_HIP`."""
    tests = b"\n".join(test for source in sources for test in _TEST.findall(source.text))
    names = set(map(bytes.decode, _SWITCH.findall(tests)))
    tested = set(map(str.lower, names))
    return {name for name in names if vendor_of_switch(name) is Vendor.NVIDIA and amd_twins(name) & tested}


def nvidia_folders(sources: Sequence[Source]) -> set[Path]:
    """Such as `src/cuda` or `src/cuda-ref`, where `src/hip` or `src/hip-ref` holds sources too."""
    folders = {folder for parent in {source.path.parent for source in sources} for folder in (parent, *parent.parents)}
    known = {(folder.parent, folder.name.lower()) for folder in folders}
    named = (folder for folder in folders if vendors_in(folder.name) == {Vendor.NVIDIA})
    return {folder for folder in named if any((folder.parent, twin) in known for twin in amd_twins(folder.name))}
