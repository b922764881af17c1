from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Include, Span, syntax
from portfix.toolkit import cuda

from . import MIGRATED

# What hipify-perl makes of a header that may well be the project's own.
_MISTAKEN = {"hip/hip_runtime_api.h": ("helper_cuda.h",), "hip/hip_runtime.h": ("cuda.h", "cuda_runtime.h")}
_LEGACY_TYPE = "hip_bfloat16"


class HipifyLeftover(CppCodemod):
    """hipify-perl has left something that does not compile.

    It turns headers that HIP does not need into `#include ""`. It takes a project's own `helper_cuda.h` or
    `cuda.h` for NVIDIA's, and drops it. And it turns `nv_bfloat16` into `hip_bfloat16`, an unrelated class from a
    header that it does not include. It keeps `struct` before names that are typedefs in HIP. The fixes undo
    each of these.
    """

    name = "hipify-leftover"
    group = "migration"
    needs_migration = True
    triggers = (b"hip/hip_runtime", b'include ""', b"include <>", b"struct hip", _LEGACY_TYPE.encode())
    diagnostics = ("empty filename",)
    reports_unparsed = False
    commit = """Mend what hipify left broken

    Each place did not compile, and now means what the CUDA source meant.
    """
    examples = (
        Example('#include ""\nint one;', "int one;", beside=MIGRATED),
        Example(
            "#include <hip/hip_runtime_api.h>\nvoid f() { checkCudaErrors(0); }",
            "#include <hip/hip_runtime_api.h>\n#include <helper_cuda.h>\nvoid f() { checkCudaErrors(0); }",
            beside={**MIGRATED, "common/helper_cuda.h": "#define checkCudaErrors(status) (void)(status)"},
        ),
        Example(
            "#include <hip/hip_runtime.h>\nstruct hipGraphicsResource* buffer;",
            "#include <hip/hip_runtime.h>\nstruct _hipGraphicsResource* buffer;",
            beside=MIGRATED,
        ),
        Example("#include <hip/hip_bfloat16.h>\nhip_bfloat16 old;", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        yield from self._empty_includes(file)
        last_includes = {item.name: item for item in file.outline.includes if item.name in _MISTAKEN}
        for include in last_includes.values():
            yield from self._lost_headers(include, file)
        yield from self._typedefs_as_tags(file)
        yield from self._legacy_type(file)

    def _empty_includes(self, file: CppFile) -> Iterator[Finding]:
        source = file.source
        for line in file.outline.directives:
            if line.keyword == "include" and file.text(line.argument) in ('""', "<>"):
                whole = Span(source.line_at(line.start_byte).start_byte, source.next_line_start(line.line_end))
                fix = Fix.safe(Edit.delete(whole), title="Remove it")
                yield self.finding(line, "the header's name is empty", fix=fix)

    def _legacy_type(self, file: CppFile) -> Iterator[Finding]:
        uses = list(file.words(_LEGACY_TYPE))
        if uses and not _may_have_legacy_type(file):
            fix = Fix.safe(*(Edit.before(use, "__") for use in uses), title=f"Use `__{_LEGACY_TYPE}`")
            yield self.finding(uses[0], f"`{_LEGACY_TYPE}` is not declared, and is not CUDA's type", fix=fix)

    def _typedefs_as_tags(self, file: CppFile) -> Iterator[Finding]:
        for keyword in file.words("struct"):
            name = next(file.outline.tokens_from(keyword.end_byte), keyword)
            known = cuda.lookup(f"cuda{name.text[3:]}") if name.text.startswith("hip") else None
            if known and known.hip != name.text and name.text in known.hip:
                fix = Fix.safe(Edit.replace(name, known.hip), title=f"Use `{known.hip}`")
                yield self.finding(name, f"`{name.text}` is a typedef, and cannot follow `struct`", fix=fix)

    def _lost_headers(self, include: Include, file: CppFile) -> Iterator[Finding]:
        for name in _MISTAKEN[include.name]:
            path = file.project.graph.lookup(file.path, name, include.angled)
            if path is None or path == file.path:
                continue
            header = file.project.file(path)
            needed = None if header in file.headers else _first_needed(header, file)
            if needed:
                spelt = f"<{name}>" if include.angled else f'"{name}"'
                at = Span(include.line_end, include.line_end)
                fix = Fix.safe(Edit.after(at, f"\n#include {spelt}"), title=f"Include `{name}` again")
                message = f"`{needed}` comes from the project's `{name}`, which is not included"
                yield self.finding(include, message, fix=fix)


def _first_needed(header: CppFile, file: CppFile) -> str | None:
    """A macro or function of a header's, or of one that it includes, that a file uses and cannot see."""
    for owner in (header, *header.headers):
        for name in _callable_names(owner):
            is_called = any(any(user.calls(name)) for user in (file, *file.headers))
            if is_called and not file.macros_named(name) and not file.names.visible(name):
                return name
    return None


def _callable_names(file: CppFile) -> Iterator[str]:
    for macro in file.outline.macros:
        if macro.parameters is not None:
            yield macro.name
    for function in syntax.descendants(file.trees.main, "function_definition"):
        if name := syntax.function_name(function):
            yield name.parts[0]


def _may_have_legacy_type(file: CppFile) -> bool:
    """rocBLAS and the libraries on top of it bring the old type."""
    users = (file, *file.headers, *file.includers)
    names = [include.name for user in users for include in user.outline.includes]
    is_brought = any(name.endswith("hip_bfloat16.h") or name.startswith(("roc", "hipblaslt", "ck")) for name in names)
    return is_brought or not any(name.endswith("hip_bf16.h") for name in names)
