"""A toolkit as it was laid out for this machine, and the compilers that it runs."""

from __future__ import annotations

import json
import os
import re
import shlex
from pathlib import Path

from . import finding

_WITHOUT_A_GPU = ("gfx90a", "gfx942", "gfx1100")
# A folder of NVIDIA's real toolkit, as Makefiles spell it out.
_NVIDIAS = re.compile(
    r"(?P<option>-[IL]|)(/usr/local|/opt|/usr/lib)?/+(nvidia[-/])?cuda[-\w.]*/+"
    r"(targets/[\w-]+/)?(?P<kind>include|lib)(64)?(/stubs)?/*(?P<library>lib[\w-]+\.(a|so))?"
)
_LIBRARY_OF_THE_TOOLKIT = re.compile(r"(-l|.*/lib(64)?/lib)(cu|nv|nccl|amdhip)")
GPUS_VARIABLE = "PORTFIX_BUILD_GPUS"
"""Those that `portfix build` was asked for. They win over those of a toolkit that a build folder remembers."""


class Toolkit:
    def __init__(self, folder: Path) -> None:
        self.home = folder
        """The one that the build knows."""
        self.folder = (folder / "shared").readlink()
        """The one to compile with. It is the same for all GPUs."""
        self.headers = self.folder / "source"
        self._settings = {name: os.environ.get(name, "") for name in ("HIPCC", "HIP_ARCH", "HIPFLAGS")}
        self._settings |= json.loads((folder / "settings.json").read_text())
        if os.environ.get(GPUS_VARIABLE):
            self._settings["HIP_ARCH"] = os.environ[GPUS_VARIABLE]

    @property
    def version(self) -> str:
        return (self.folder / "version.txt").read_text().split()[-1]

    @property
    def chosen_capability(self) -> int | None:
        chosen = self._settings.get("PORTFIX_CAPABILITY")
        return int(chosen) if chosen else None

    @property
    def compiles_as_cuda(self) -> bool:
        return (self.headers / "portfix" / "enter.h").exists()

    @property
    def openmp_runtime(self) -> Path | None:
        link = self.folder / "openmp-runtime"
        return link.readlink() if link.is_symlink() else None

    def hip_compiler(self) -> list[str]:
        """With the GPUs, and the user's own options."""
        gpus = re.findall(r"[^\s,;]+", self._settings["HIP_ARCH"])
        own_options = shlex.split(self._settings["HIPFLAGS"])
        if not gpus and not any(option.startswith("--offload-arch") for option in own_options):
            gpus = ["native"] if os.path.exists("/dev/kfd") else list(_WITHOUT_A_GPU)
        return [*finding.hip_compiler(self._settings), *(f"--offload-arch={gpu}" for gpu in gpus), *own_options]

    def redirected(self, words: list[str]) -> list[str]:
        """With this toolkit's folders in the place of NVIDIA's."""
        return [self._redirected(word) for word in words]

    def _redirected(self, word: str) -> str:
        found = _NVIDIAS.fullmatch(word)
        if found:
            ours = self.folder / found["kind"] / (found["library"] or "")
            return f"{found['option']}{ours}" if ours.exists() else word
        return word.replace(f"{self.home}/", f"{self.folder}/")

    def with_headers(self, options: list[str]) -> list[str]:
        """For the HIP compiler. Each of the toolkit's folders counts once, however often a build names it."""
        kept: list[str] = []
        for word in self.redirected(options):
            if word.removeprefix("-I") not in (f"{self.folder}/include", f"{self.folder}/wrappers"):
                kept.append(word)
            elif kept[-1:] in (["-isystem"], ["-I"]):
                kept.pop()
        return ["-isystem", f"{self.folder}/include", *kept]

    def search_for_rocm(self) -> list[str]:
        """Options for a link. NVIDIA's runtime is static, so projects do not tell the loader where to find it."""
        options = []
        for link in sorted(self.folder.glob("rocm-libraries/*")):
            options += [f"-L{link.readlink()}", f"-Wl,-rpath,{link.readlink()}"]
        return options

    def host_command(self, compiler: str, arguments: list[str]) -> list[str]:
        """With the toolkit's folders first, since the system's may hold NVIDIA's."""
        if arguments == ["-v"]:
            return [compiler, "-v"]
        words = self.redirected(arguments)
        if any(map(_LIBRARY_OF_THE_TOOLKIT.match, words)):
            words.insert(0, f"-L{self.folder}/lib64")
            words += self.search_for_rocm()
        if f"{self.folder}/include" in words:  # It holds Thrust, whose wrappers have to be found first.
            words = ["-isystem", f"{self.folder}/wrappers", *words]
        words += ["-isystem", f"{self.folder}/wrappers", "-isystem", f"{self.folder}/include"]
        return [compiler, *words, f"-imacros{self.headers}/portfix/struct_names.h"]
