"""The translation units of a run, and the options that each is compiled with."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from portfix.core.language import UNIT_SUFFIXES, Language, language_of
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.file_tree import Tree, readable
from portfix.platforms.target import Vendor
from portfix.toolkit import cuda
from portfix.toolkit.nvcc import nvcc_options
from portfix.workflows.verify.database import Entry
from portfix.workflows.verify.loading import Loaded

_KERNEL = re.compile(rb"\b__(global|device)__\b|<<<")
_WITH_VALUE = ("-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include", "-std")
# Options that write files, load code, or choose what verify chooses itself. Those of the first kind take a value.
_DROPPED_WITH_VALUE = frozenset(
    {
        *("-o", "-x", "-MF", "-MT", "-MQ", "-MJ", "-B", "-Xclang", "-wrapper", "-ccbin", "--compiler-bindir"),
        *("--output-file", "-odir", "--keep-dir", "-keep-dir", "--dependency-output", "--serialize-diagnostics"),
    }
)
_DROPPED = re.compile(
    r"-(c|dc|M+[DPG]?|[xB].+|ptx|cubin|fatbin|-?(compile|device-c|keep|save-temps|ccbin|compiler-bindir|specs|config)\b.*"
    r"|f(pass-)?plugin.*|-(offload-arch|amdgpu-target|cuda-gpu-arch)=.*|-generate-dependencies.*|f.*color.*)"
)


@dataclass(frozen=True)
class Unit:
    path: Path
    language: str
    """`gpu`, `c++` or `c`."""
    directory: Path
    arguments: tuple[str, ...]
    written_for: Vendor | None = None
    loaded: Loaded | None = None
    """The call of PyTorch's `load` or `load_inline` that compiles it. Its options reach any compiler as they are."""

    @classmethod
    def of_call(cls, loaded: Loaded) -> Unit:
        is_gpu = loaded.text is not None or loaded.path.suffix in (".cu", ".hip")
        return cls(loaded.path, "gpu" if is_gpu else "c++", loaded.script.parent, loaded.options, None, loaded)

    def options(self, vendor: Vendor) -> list[str]:
        """Between unlike compilers, only nvcc's options can be translated; else just the preprocessor's carry over."""
        kept = list(_without_outputs(self.arguments))
        if self.loaded:
            return kept
        groups = nvcc_options.translate(kept)
        if self.written_for is Vendor.NVIDIA and vendor is Vendor.AMD:
            return [item for item in nvcc_options.hip_arguments(groups) if not _is_toolkit_folder(item)]
        if self.written_for is vendor:
            return list(chain.from_iterable(group.arguments for group in groups if not group.is_architecture))
        common = list(_for_the_preprocessor(kept))
        if vendor is Vendor.NVIDIA:
            return [*chain.from_iterable(map(_for_nvcc, common)), "--expt-relaxed-constexpr", "--extended-lambda"]
        return [item for item in common if not _is_toolkit_folder(item)]

    def nvcc_arguments(self) -> list[str]:
        """For the stand-in, which has its own folder of CUDA's headers."""
        return [word for word in _without_outputs(self.arguments) if not _is_toolkit_folder(word)]

    @property
    def cuda_architecture(self) -> str | None:
        found = re.search(r"\b(?:sm|compute)_(\d+[af]?)", " ".join(self.arguments))
        return found and f"sm_{found[1]}"


def _without_outputs(arguments: Sequence[str]) -> Iterator[str]:
    """An option is joined to its value, so that each word stands for itself."""
    rest = iter(arguments)
    for word in rest:
        if word in _DROPPED_WITH_VALUE:
            next(rest, None)
        elif word in ("-I", "-D", "-U"):
            yield word + next(rest, "")
        elif word in ("-isystem", "-std") or word.startswith("-isystem="):
            value = word.partition("=")[2] or next(rest, "")
            yield f"-std={value}" if word == "-std" else f"-I{value}"
        elif not _DROPPED.fullmatch(word):
            yield word


def _for_the_preprocessor(arguments: Sequence[str]) -> Iterator[str]:
    rest = iter(arguments)
    for word in rest:
        if word.startswith(_WITH_VALUE):
            yield word + next(rest, "") if word in _WITH_VALUE else word


def _for_nvcc(option: str) -> list[str]:
    if re.search(r"^-D\w*(HIP|ROCM)|^-i(quote|dirafter)|portfix_compat", option):
        return []
    if found := re.fullmatch(r"(-include|-isystem)(.+)", option):
        return [found[1], found[2]]
    return [option.replace("-std=gnu", "-std=c")] if not re.match(r"-std=(c|gnu)\d", option) else []


def _is_toolkit_folder(option: str) -> bool:
    return option.startswith("-I") and os.path.exists(os.path.join(option[2:], "crt", "host_config.h"))


class Units:
    def __init__(self, tree: Tree, database: Mapping[Path, Entry]) -> None:
        self._tree = tree
        self._graph = IncludeGraph(tree)
        self._database = database
        self._reach: dict[Path, set[Path]] = {}

    def covering(self, paths: Sequence[Path]) -> list[Unit]:
        """A header is compiled through whatever includes it, or alone if nothing does and it holds GPU code."""
        sources = [path for path in paths if language_of(path) is Language.CPP and readable(self._tree, path)]
        found = {path for path in sources if self._is_unit(path)}
        covered = {header for path in found for header in self.reach(path)}
        for header in set(sources) - covered:
            found.update(self._units_for(header))
        return [self._unit(path) for path in sorted(found)]

    def _units_for(self, header: Path) -> list[Path]:
        if users := [path for path in self._graph.dependents(header) if self._is_unit(path)]:
            return users
        is_alone = not self._database and not self._graph.includers(header) and self._has_kernels(header)
        return [header] if is_alone else []

    def reach(self, path: Path) -> set[Path]:
        """Every file that a unit may include. Where several have the name, it errs towards all of them."""
        if path not in self._reach:
            found, index = [path], self._graph.index(path)
            for outline in filter(None, map(self._graph.outline, found)):
                for include in outline.includes:
                    beside = self._tree.locate(os.path.normpath(outline.source.path.parent / include.name))
                    named = [beside] if beside and not include.angled else index.named(os.path.basename(include.name))
                    found += [item for item in named if item not in found]
            self._reach[path] = set(found)
        return self._reach[path]

    def _is_unit(self, path: Path) -> bool:
        if path in self._database:
            return self._database[path].vendor is not None or self._uses_a_gpu(path)
        if path.suffix.lower() not in UNIT_SUFFIXES or self._graph.includers(path):
            return False
        return path.suffix.lower() in (".cu", ".hip") or self._uses_a_gpu(path)

    def _included(self, path: Path) -> list[Path]:
        found = [path]
        for member in found:
            found += sorted(self._graph.direct_includes(member).difference(found))
        return found

    def _uses_a_gpu(self, path: Path) -> bool:
        outlines = filter(None, map(self._graph.outline, self._included(path)))
        includes = (include for outline in outlines for include in outline.includes)
        outside = (include.name for include in includes if not self._graph.resolve(include))
        return self._has_kernels(path) or any(
            name.startswith(("hip", "ATen/cuda", "c10/cuda")) or cuda.family_of_header(name) for name in outside
        )

    def _has_kernels(self, path: Path) -> bool:
        outline = self._graph.outline(path)
        return bool(outline and _KERNEL.search(outline.code_without_directives))

    def _unit(self, path: Path) -> Unit:
        entry = self._database.get(path)
        language = self._language(path, entry)
        if entry:
            return Unit(path, language, entry.directory, entry.arguments, entry.vendor)
        settings = self._tree.settings(path)
        folders = dict.fromkeys((*settings.include_paths, *self._include_folders(path)))
        options = [f"-I{folder}" for folder in folders] + [f"-D{define}" for define in settings.defines]
        if language != "c":
            options.append("-std=c++17")
        return Unit(path, language, path.parent, tuple(options))

    def _language(self, path: Path, entry: Entry | None) -> str:
        suffix = path.suffix.lower()
        if suffix in (".cu", ".hip") or self._has_kernels(path):
            return "gpu"
        if entry and (entry.vendor is Vendor.AMD or "cu" in entry.arguments):
            return "gpu"
        return "c" if suffix == ".c" else "c++"

    def _include_folders(self, path: Path) -> Iterator[Path]:
        """Those that make each include lead where the analysis takes it to lead."""
        for outline in filter(None, map(self._graph.outline, self._included(path))):
            for include in outline.includes:
                header, parts = self._graph.resolve(include), Path(os.path.normpath(include.name)).parts
                beside = self._tree.locate(os.path.normpath(outline.source.path.parent / include.name))
                if header and (include.angled or not beside) and header.parts[-len(parts) :] == parts:
                    yield header.parents[len(parts) - 1]
