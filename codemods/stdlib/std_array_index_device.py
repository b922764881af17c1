from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, RocmRange, field, syntax


class StdArrayIndexDevice(CppCodemod):
    """A `std::array` is indexed in device code.

    libstdc++ 15 checks the index through a host function, which the clang of ROCm 6 rejects on the device.
    The rule is off by default, since older versions of the library are not affected.
    """

    name = "std-array-index-device"
    group = "stdlib"
    enabled_by_default = False
    rocm = RocmRange.seen("<7")
    triggers = (b"[",)
    in_sight = ("array",)
    diagnostics = ("reference to __host__ function '__glibcxx_assert_fail' in __host__ __device__ function",)
    query = "(subscript_expression) @subscript"
    reports_unparsed = False
    examples = (
        Example("__device__ int pick(std::array<int, 4> table, int i) { return table[i]; }"),
        Example.clean("__device__ int pick(std::array<int, 4> table, int i) { return table.data()[i]; }"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        subscript = match["subscript"]
        found = file.type_of(field(subscript, "argument"))
        is_evaluated = syntax.enclosing(subscript, "decltype", "sizeof_expression") is None
        if found and found.is_a("std::array") and is_evaluated and file.runs_on_device(subscript):
            advice = "Write `.data()[i]` for `[i]`, or `std::get<I>` for a constant index. Neither checks at run time"
            yield self.finding(subscript, "a `std::array` is indexed in device code", advice=advice)
