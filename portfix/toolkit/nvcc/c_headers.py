"""C can read the headers of all of NVIDIA's libraries. Two of ROCm's have a little C++, so C gets copies without it."""

from __future__ import annotations

import re
from pathlib import Path

_WITH_CPP = ("hipblaslt/hipblaslt.h", "hipfft/hipfftXt.h")
_INCLUDE_OF_CPP = re.compile(rb"(?m)^#include <\w+>")
_MEMBER_WITH_A_DEFAULT = re.compile(rb"(?m)^( +\w+ \w+) = [\w.]+;")


def copies(rocm_headers: Path | None) -> dict[str, bytes]:
    """By their names. Each leads C++ on to the original."""
    found = {}
    for name in _WITH_CPP:
        if rocm_headers and (rocm_headers / name).is_file():
            text = _INCLUDE_OF_CPP.sub(b"#include <stddef.h>", (rocm_headers / name).read_bytes())
            text = _MEMBER_WITH_A_DEFAULT.sub(rb"\1;", text)
            found[name] = b'#ifdef __cplusplus\n#include "%b"\n#else\n%b\n#endif\n' % (bytes(rocm_headers / name), text)
    return found


def lay_out(include: Path, texts: dict[str, bytes]) -> None:
    """Each library's folder is a link to ROCm's until now."""
    for name, text in texts.items():
        copy = include / name
        originals = list(copy.parent.resolve().iterdir())
        copy.parent.unlink()
        copy.parent.mkdir()
        copy.write_bytes(text)
        for original in originals:
            if original.name != copy.name:
                (copy.parent / original.name).symlink_to(original)
