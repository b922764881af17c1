from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from portfix.api import CppCodemod, CppFile, Example, Finding, Macro, RocmRange, Spanned, Symbol, Truth, syntax
from portfix.toolkit.dialect import is_moved

from ..analyses.intrinsics import global_functions
from ..tables import table

Release = Mapping[str, Any]
RELEASES: list[Release] = table("rocm_functions")["release"]


def _names(release: Release) -> set[str]:
    functions = (signature.partition("(")[0] for signature in release["functions"])
    return {*functions, *release.get("templates", ())}.union(*release.get("headers", {}).values())


_NAMES = [(name, release) for release in RELEASES for name in sorted(_names(release))]


class ShimCollidesWithRocm(CppCodemod):
    """The project defines a function that ROCm defines too.

    A stand-in for `__syncwarp` builds until ROCm 7 brings its own. An `atomicMax` for `float`, which CUDA lacks,
    never builds for AMD, and nor does an `atomicAdd` for `double` under `#if __CUDA_ARCH__ < 600`, which is true
    on HIP. A macro of such a name breaks the ROCm header that is included after it. `#ifndef __syncwarp` is no
    guard, since a function is no macro.

    There is no fix, as only the author knows whether the two mean the same. A name of the project's own is the
    lasting cure: ROCm has also added functions in the middle of a major version. In a tree that is compiled as CUDA,
    the project's function takes the place of one with the same parameters, and is not reported.
    """

    name = "shim-collides-with-rocm"
    group = "intrinsics"
    triggers = tuple(dict.fromkeys(name.encode() for name, _ in _NAMES))
    reports_unparsed = False  # Nearly every mention is a call, which is no concern of this rule.
    diagnostics = (
        "static declaration of '__syncwarp' follows non-static declaration",
        "redefinition of '__syncwarp'",
        "call to '__syncwarp' is ambiguous",
        "redefinition of 'atomicAdd'",
        "redefinition of 'atomicMax'",
    )
    examples = (
        Example("""
            #ifdef __HIP_PLATFORM_AMD__
            static __device__ void __syncwarp() { __builtin_amdgcn_wave_barrier(); }
            #endif
        """),
        Example.clean("""
            #if defined(__HIP_PLATFORM_AMD__) && HIP_VERSION_MAJOR < 7
            static __device__ void __syncwarp() { __builtin_amdgcn_wave_barrier(); }
            #endif
        """),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for name, release in _NAMES:
            if not file.holds_in_code(name.encode()) or (file.compat and file.compat.has_dialect and is_moved(name)):
                continue
            for symbol in global_functions(name, file):
                if _collides(symbol, release, file) and _meets(symbol.node, name, release, file):
                    yield self.finding(symbol.node, _message(name, release), advice=_advice(release))
            yield from self._check_macros(name, release, file)

    def _check_macros(self, name: str, release: Release, file: CppFile) -> Iterator[Finding]:
        for macro in file.outline.macro_history.get(name, ()):
            if not isinstance(macro, Macro) or macro.parameters is None:
                continue
            header = _broken_header(macro, release, file)
            if header and _meets(macro, name, release, file):
                message = f"This macro breaks the declaration of `{name}` in ROCm {release['since']}'s <{header}>"
                advice = f"Define it after <{header}> is included, or give it a name of your own"
                yield self.finding(macro.tokens[0], message, advice=advice)


def _message(name: str, release: Release) -> str:
    since = "" if release is RELEASES[0] else f" {release['since']}"
    return f"ROCm{since} defines this `{name}` too"


def _advice(release: Release) -> str:
    if release is RELEASES[0]:
        return "Put it under `#ifndef __HIP__` to use HIP's, or give it a name of your own"
    major, minor = map(int, release["since"].split("."))
    guard = f"HIP_VERSION < {(major * 100 + minor) * 100_000}"
    return f"Give it a name of your own, or define it on AMD only under `#if {guard}`"


def _collides(symbol: Symbol, release: Release, file: CppFile) -> bool:
    function = symbol.declaration
    # A host function may share its signature with a device function.
    if function.type != "function_definition" or "__device__" not in file.specifiers(function):
        return False
    if syntax.enclosing(function, "namespace_definition"):
        return False
    types = file.types.parameters(function)
    if function.parent and function.parent.type == "template_declaration":
        return symbol.name in release.get("templates", ()) and bool(types and types[0] and types[0].is_dependent)
    return _signature_collides(symbol, [str(item) for item in types if str(item) != "void"], release, file)


def _signature_collides(symbol: Symbol, written: list[str], release: Release, file: CppFile) -> bool:
    """`written` are the types of the parameters."""

    def matches(count: int) -> bool:
        return f"{symbol.name}({', '.join(written[:count])})" in release["functions"]

    if matches(len(written)):
        return not (file.compat and file.compat.has_dialect)  # The stand-in for nvcc lets the project's win.
    # With default arguments the two can stand side by side, but a call that leaves those out is ambiguous.
    required = [item for item in syntax.parameters(symbol.declaration) if item.type == "parameter_declaration"]
    shorter = set(filter(matches, range(len(required), len(written))))
    calls = (syntax.call_of(name) for _, name in file.mentions_in_project(symbol.name))
    return bool(shorter) and any(call and len(syntax.arguments(call)) in shorter for call in calls)


def _broken_header(macro: Macro, release: Release, file: CppFile) -> str | None:
    """The ROCm header that declares a macro's name, if it is surely first read while the macro is defined."""
    includes = [include for include in file.outline.includes if file.is_live(include).possible]
    earlier = [include.name for include in includes if include.start_byte < macro.start_byte]
    for header, names in release.get("headers", {}).items():
        if macro.name not in names or any(_may_bring(name, header) for name in earlier):
            continue
        if any(include.name == header and macro in file.macros_at(macro.name, include) for include in includes):
            return str(header)
    return None


def _may_bring(included: str, header: str) -> bool:
    """Each HIP header may bring in the runtime's; any header from outside the standard library may bring in any."""
    if included in ("hip/hip_runtime.h", "hip/hip_fp16.h"):
        return header == "hip/hip_runtime.h"
    return "." in included


def _meets(where: Spanned, name: str, release: Release, file: CppFile) -> bool:
    """Whether a place is sure to be compiled by a release that has the function. A switch may be the project's cure."""
    aimed = RocmRange.seen(f">={release['since']}").among(file.amd.target.rocm)
    switch = release.get("unless")
    if not aimed or (switch and _is_set(switch, file)):
        return False
    # ROCm has no macro of the name, so `#ifndef NAME` is true.
    undefines = (*file.amd.undefines, name)
    for version in (aimed.last, aimed.first):
        target = replace(file.amd.target, rocm=RocmRange(version, version))
        platform = replace(file.amd, target=target, device_pass=Truth.YES, undefines=undefines)
        if file.is_live(where, platform) and file.is_compiled(platform):
            return True
    return False


def _is_set(switch: str, file: CppFile) -> bool:
    is_option = any(define.partition("=")[0] == switch for define in file.amd.defines)
    return is_option or bool(file.own_definitions(switch).macros)
