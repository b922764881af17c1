"""The kinds of file that portfix reads, told apart by their names."""

from __future__ import annotations

import os
import re
from enum import Enum
from functools import lru_cache

UNIT_SUFFIXES = frozenset({".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip"})
HEADER_SUFFIXES = frozenset(
    {".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".hiph", ".inc", ".inl", ".ipp", ".tpp", ".tcc", ".cuinl"}
)
SUFFIXES = UNIT_SUFFIXES | HEADER_SUFFIXES


class Language(Enum):
    """Each has the name of a typical file, and its name in a Markdown code fence."""

    CPP = ("kernel.cu", "cpp")
    PYTHON = ("setup.py", "python")
    CARGO = ("Cargo.toml", "toml")
    CMAKE = ("CMakeLists.txt", "cmake")
    MAKE = ("Makefile", "make")
    SHELL = ("build.sh", "sh")
    DOCKER = ("Dockerfile", "dockerfile")
    CI = (".gitlab-ci.yml", "yaml")

    def __init__(self, typical_name: str, fence: str) -> None:
        self.typical_name = typical_name
        self.fence = fence


_BY_SUFFIX = {
    **dict.fromkeys(SUFFIXES, Language.CPP),
    ".py": Language.PYTHON,
    ".cmake": Language.CMAKE,
    **dict.fromkeys((".mk", ".mak", ".make"), Language.MAKE),
    **dict.fromkeys((".sh", ".bash"), Language.SHELL),
}
_BY_NAME = (
    (re.compile(r"cargo\.toml"), Language.CARGO),
    (re.compile(r"cmakelists\.txt"), Language.CMAKE),
    (re.compile(r"(gnu)?makefile([._-](?!(orig|rej|bak|md|txt)$)[\w-]+)?|make\.(config|def)"), Language.MAKE),
    (re.compile(r"(docker|container)file([._-][\w.-]+)?|.+\.dockerfile"), Language.DOCKER),
    (re.compile(r"jenkinsfile|(\.gitlab-ci|\.travis|\.drone|\.cirrus|azure-pipelines.*)\.ya?ml"), Language.CI),
)
_CI_FOLDERS = frozenset({".github", ".gitlab", ".circleci", ".buildkite", ".azuredevops", ".ci", "ci"})


def language_of(path: str | os.PathLike[str]) -> Language | None:
    return _language_of(os.fspath(path))


@lru_cache(maxsize=1 << 14)
def _language_of(path: str) -> Language | None:
    folder, name = os.path.split(os.path.normpath(path))
    name = name.lower()
    suffix = name[name.rfind(".") :] if "." in name.lstrip(".") else ""
    if name == "make.inc":
        return Language.MAKE
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in (".yml", ".yaml") and _CI_FOLDERS.intersection(folder.split(os.sep)[-3:]):
        return Language.CI
    return next((language for pattern, language in _BY_NAME if pattern.fullmatch(name)), None)
