"""The GPUs that a file may be built for."""

import re
from collections.abc import Iterator

from portfix.api import CppFile

from ...tables import table
from ..build_text import build_scripts

_GPU = re.compile(r"gfx(?:9|1\d)\d[\da-f](?![\da-z])")
_TURNS_AWAY = re.compile(r"(?i)unsupported|not.supported|remove_item|exclude")
_CHOOSES_BY_GPU = re.compile(r"(?i)\b(else|el)?if(n?eq)?\b.*gfx|\bfilter\b.*gfx|gfx.*\bif\b")


def gpus_of(file: CppFile) -> list[str]:
    """Those of `arch`; or else those that the project's build names; or else the usual ones."""
    return file.memo("GPUs", lambda: _find_gpus(file))


def _find_gpus(file: CppFile) -> list[str]:
    target = file.amd.target
    if target.architectures:
        return sorted(target.architectures)
    usual = table("gpu_features")["usual"]
    named = {gpu for script in _scripts(file) for gpu in _named_in(script)}
    if named:
        in_guards = _GPU.findall(" ".join(file.text(branch.directive) for branch in file.outline.opened_by.values()))
        gpus = sorted(named.union(in_guards), key=lambda gpu: (gpu not in usual, gpu))
    else:
        gpus = [gpu for gpu, releases in usual.items() if target.includes(releases)]
    return [gpu for gpu in gpus if _suits_path(gpu, file)]


def is_asked_for(gpu: str, file: CppFile) -> bool:
    """Whether the user or the project's build names a GPU."""
    return gpu in file.amd.target.architectures or any(gpu in script for script in _scripts(file))


def is_chosen_by_gpu(file: CppFile) -> bool:
    """Whether a build script may keep a source from some GPUs: it names it or its folder, and tests the GPU."""
    if file.amd.target.architectures:
        return False
    folder = file.path.parent
    names = [file.path.name] if folder == file.project.tree.root(file.path) else [file.path.name, f"{folder.name}/*"]
    return any(_CHOOSES_BY_GPU.search(script) for script in _scripts(file) if any(name in script for name in names))


def _suits_path(gpu: str, file: CppFile) -> bool:
    """`cdna/gemm.hip` and `attention_gfx11.hip` say what they are for."""
    path = file.path.relative_to(file.project.tree.root(file.path)).as_posix().lower()
    prefixes = re.findall(r"gfx\d[\da]*", path)
    for row in table("gpu_features")["path"]:
        if re.search(rf"(?<![a-z])({row['words']})(?![a-z])", path):
            prefixes.append(row["gpus"])
    return not prefixes or gpu.startswith(tuple(prefixes))


def _named_in(script: str) -> Iterator[str]:
    for line in script.splitlines():
        if not _TURNS_AWAY.search(line):
            yield from _GPU.findall(line)


def _scripts(file: CppFile) -> list[str]:
    root = file.project.tree.root(file.path)
    return file.project.memo(("GPU scripts", root), lambda: [text for text in build_scripts(file) if "gfx" in text])
