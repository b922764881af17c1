from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, RocmRange

_KEPT = (
    *("integral_constant", "bool_constant", "true_type", "false_type", "enable_if", "is_same"),
    *("is_integral", "is_arithmetic", "is_floating_point", "is_signed"),
)
"""What every release has in `__hip_internal`."""
_GONE = ("is_convertible", "is_scalar")
_PROGRAM = """hiprtcCreateProgram(&program, R"(
%stemplate <class T> __device__ bool is_whole(T) { return %s::is_integral<T>::value; }
)", "k.hip", 0, nullptr, nullptr);"""
_HOST = "void build(hiprtcProgram& program) { %s }"


class HiprtcStdTraits(CppCodemod):
    """A kernel for hiprtc uses one of `std`'s type traits without its header.

    Before ROCm 7, hiprtc's built-in header put a few traits into `std`. Now the kernel fails to compile, when the
    program runs. The fix takes the trait from `__hip_internal`, where every release has it. Including
    `<type_traits>` instead would clash with the built-in header of the earlier releases.
    """

    name = "hiprtc-std-traits"
    group = "stdlib"
    rocm = RocmRange.parse(">=7")
    triggers = tuple(name.encode() for name in (*_KEPT, *_GONE))
    query = '(qualified_identifier scope: (namespace_identifier) @scope (#eq? @scope "std") name: (_) @rest)'
    reports_unparsed = False
    checks_files = False
    diagnostics = ("use of undeclared identifier 'std'",)
    commit = """Use type traits that hiprtc 7 has

    They are the same traits, under the name that every release has.
    """
    examples = (
        Example(_HOST % _PROGRAM % ("", "std"), _HOST % _PROGRAM % ("", "__hip_internal")),
        Example.clean(_HOST % _PROGRAM % ("#include <type_traits>\n", "std")),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        scope, trait = match["scope"], file.tokens(match["rest"])[0].text
        has_only_the_built_in = all(item.name.startswith("hip/") for item in file.outline.includes)
        if file.path.suffix != ".hip" or not has_only_the_built_in or file.own_definitions(trait):
            return
        if trait in _KEPT:
            fix = Fix.safe(Edit.replace(scope, "__hip_internal"), title="Take it from `__hip_internal`")
            yield self.finding(scope, f"hiprtc 7 has no `std::{trait}`", fix=fix)
        elif trait in _GONE:
            yield self.finding(scope, f"hiprtc 7 has no `std::{trait}`", advice="Define the trait in the kernel")
