import re
from collections.abc import Iterator
from dataclasses import replace

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Include, Token, add_include

from ..tables import table

_HEADERS = table("bf16_headers")
_TYPES = ("__hip_bfloat16", "__hip_bfloat162", "__hip_bfloat16_raw", "__hip_bfloat162_raw")
_HEADER = "<hip/hip_bf16.h>"
_ON_AMD = "#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)"


class Bf16MissingInclude(CppCodemod):
    """`__hip_bfloat16` is used without `<hip/hip_bf16.h>`.

    Neither `hip_runtime.h` nor `hip_bfloat16.h` declares it. hiprtc knows `__half` with no include at all, but
    not this type, so generated kernels that work for half fail for bfloat16.

    The fix adds the include, inside an `#if` where the file may be built for NVIDIA too. hiprtc finds the header
    through `ROCM_PATH` or `-I<rocm>/include`. Nothing is reported where a header of the project, an includer, or
    a library that portfix cannot see into may bring the type.
    """

    name = "bf16-missing-include"
    group = "half"
    needless_with_toolkit = True
    triggers = (b"__hip_bfloat16",)
    diagnostics = ("unknown type name '__hip_bfloat16'", "unknown type name '__hip_bfloat162'")
    reports_unparsed = False  # This rule needs no syntax tree.
    commit = """Include the header of __hip_bfloat16

    Only an include is added, and NVIDIA's build does not see it.
    """
    examples = (
        Example(
            """
            #include <hip/hip_runtime.h>
            __global__ void copy(const __hip_bfloat16* in, __hip_bfloat16* out) { *out = *in; }
            """,
            """
            #include <hip/hip_runtime.h>
            #include <hip/hip_bf16.h>
            __global__ void copy(const __hip_bfloat16* in, __hip_bfloat16* out) { *out = *in; }
            """,
        ),
        Example.clean("#include <hip/hip_fp8.h>\n__device__ __hip_bfloat16 scale;"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        uses = sorted(token for name in _TYPES for token in file.words(name))
        use = next((token for token in uses if _is_compiled(token, file)), None)
        if use is None or _has_type(use.text, file, None if file.macro_around(use) else use):
            return
        if any(_has_type(use.text, other, None) for other in file.includers):
            return
        message = f"`{use.text}` is used without `{_HEADER}`"
        if file.is_included_in_a_block:
            advice = f"This file is included inside a block, so include `{_HEADER}` at the top of its includer"
            yield self.finding(use, message, advice=advice)
            return
        edit = add_include(file.outline, _HEADER, uses[0].start_byte)
        if not _is_hip_alone(file):
            line = f"#include {_HEADER}\n"
            edit = replace(edit, text=edit.text.replace(line, f"{_ON_AMD}\n{line}#endif\n"))
        yield self.finding(use, message, fix=Fix.safe(edit, title=f"Include `{_HEADER}`"))


def _is_compiled(use: Token, file: CppFile) -> bool:
    """A macro's body needs the type only if the macro is used."""
    macro = file.macro_around(use)
    return macro is None or any(
        item.macro_around(word) is not macro for item in (file, *file.includers) for word in item.words(macro.name)
    )


def _has_type(name: str, file: CppFile, before: Token | None) -> bool:
    """Whether the project declares a type, or a header from outside may."""
    if _may_include_it(file, before) or any(_may_include_it(header, None) for header in file.headers):
        return True
    mentions = (node for item in (file, *file.headers) for node in item.mentions(name))
    is_tag = any(node.parent and node.parent.type in ("struct_specifier", "class_specifier") for node in mentions)
    return is_tag or bool(file.own_definitions(name))


def _may_include_it(file: CppFile, before: Token | None) -> bool:
    for include in file.outline.includes:
        is_late = before is not None and include.start_byte > before.start_byte
        if not is_late and file.is_live(include).possible and _may_bring(include, file):
            return True
    computed = (line for line in file.outline.directives if line.keyword == "include" and type(line) is not Include)
    return any(file.is_live(line).possible for line in computed)


def _may_bring(include: Include, file: CppFile) -> bool:
    if include.name.endswith("hip_bf16.h"):
        return True
    usual = file.settings.helper_prefix.usual(include.name)
    if file.project.graph.resolve(include) or re.fullmatch(_HEADERS["without-bf16"], usual):
        return False
    is_old = file.amd.target.may_have("<7.2")
    return not (is_old and re.fullmatch(_HEADERS["without-bf16-before-7"], include.name))


def _is_hip_alone(file: CppFile) -> bool:
    """Whether a file cannot be built without HIP as it is: it always includes HIP, or has nothing to hide a use in."""
    always = (None, file.outline.guard)
    if any(item.name.startswith("hip/") and item.branch in always for item in file.outline.includes):
        return True
    return not file.outline.directives and not file.includers
