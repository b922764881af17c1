from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match

from ..analyses.vectors.values import VECTORS, is_direct, is_scalar, is_zero, size_of


class VectorBraceBroadcast(CppCodemod):
    """A vector is built from one number in braces.

    `float4 v{7.f}` is (7, 7, 7, 7) up to ROCm 6.4, but (7, 0, 0, 0) on ROCm 7 and with nvcc. No compiler warns.

    There is no fix: code that was written for CUDA wants the zeros, and code that was written for HIP may not.
    """

    name = "vector-brace-broadcast"
    group = "vector"
    needless_with_toolkit = True
    triggers = (b"{",)
    in_sight = VECTORS
    reports_unparsed = False
    query = "(initializer_list) @list"
    examples = (Example("float4 unit{7.f};"), Example.clean("float4 zero{0.f};"))

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        listed = match["list"]
        if listed.named_child_count != 1 or not is_direct(listed):
            return
        value, vector = listed.named_children[0], file.expected_type(listed)
        size = size_of(vector)
        if size > 1 and is_scalar(value, file) and not is_zero(value, file):
            zeros, copies = "x" + ", 0" * (size - 1), ", ".join("x" * size)
            yield self.finding(
                listed,
                f"one value fills the whole `{vector}` before ROCm 7, but only its first component with nvcc",
                advice=f"Spell out every component: `{{{zeros}}}` as on CUDA and ROCm 7, or `{{{copies}}}`",
            )
