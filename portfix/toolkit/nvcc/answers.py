"""What nvcc says about itself. Build systems read it."""

from __future__ import annotations

import os

from .host import host_compiler
from .machine import Toolkit
from .request import Request
from .setup import USUAL_CAPABILITY


def answer(request: Request, toolkit: Toolkit) -> str:
    """Empty unless the request is a question."""
    if request.is_on("asks_version"):
        # Build systems know nvcc by the start of the first line, and read the release from the last.
        release = toolkit.version.rpartition(".")[0]
        return (
            "nvcc: NVIDIA (R) Cuda compiler driver stand-in, from portfix. It builds for AMD.\n"
            f"Cuda compilation tools, release {release}, V{toolkit.version}"
        )
    lines = []
    if request.is_on("asks_architectures"):
        lines.append(f"compute_{capability(request, toolkit)}")
    if request.is_on("asks_codes"):
        lines.append(f"sm_{capability(request, toolkit)}")
    return "\n".join(lines)


def description(request: Request, toolkit: Toolkit) -> str:
    """CMake learns the toolkit's folders and the host's linker from these lines."""
    top = toolkit.home
    steps = [
        f"_HERE_={top}/bin",
        f"TOP={top}",
        f"PATH={top}/bin:{os.environ.get('PATH', '')}",
        f'INCLUDES="-I{top}/include"',
        f'LIBRARIES=  "-L{top}/lib64"',
        f"cicc -arch compute_{capability(request, toolkit)} -o x.ptx",
        f'{host_compiler(request)} -o a.out x.o "-L{top}/lib64" -lcudadevrt -lcudart_static -lrt -lpthread -ldl',
    ]
    return "\n".join(f"#$ {step}" for step in steps)


def capability(request: Request, toolkit: Toolkit) -> int:
    if toolkit.chosen_capability:
        return toolkit.chosen_capability
    return request.architecture.capability if request.architecture else USUAL_CAPABILITY
