from collections.abc import Iterator

from portfix.api import Example, Finding, NameRule, RocmRange, Severity, Use

from ..analyses.min_max.clamp import may_be_own_clamp, without_assertion


class DeviceClamp(NameRule):
    """`std::clamp` is used in device code.

    libstdc++ 14 and 15 assert inside it through a host function, which the clang of ROCm 6 rejects on
    the device, even in a constant expression.

    With plain operands the fix writes the comparisons out. Otherwise it calls `portfix::clamp`, which has
    the same signatures, evaluates each operand once and is `constexpr`. Both let a NaN pass through.
    `min(max(...))` and `fminf(fmaxf(...))` are no substitutes: they turn a NaN into a bound, and may
    change the type.
    """

    name = "device-clamp"
    group = "stdlib"
    rocm = RocmRange.seen("<7")
    names = ("std::clamp", "std::ranges::clamp")
    diagnostics = ("reference to __host__ function '__glibcxx_assert_fail' in __host__ __device__ function",)
    commit = """Avoid std::clamp in device code

    The replacement makes the same comparisons, evaluates each operand with a side effect once, and lets a NaN through
    as `std::clamp` does.
    """
    examples = (
        Example(
            "__device__ float limit(float v, float hi) { return std::clamp(v, 0.f, hi); }",
            "__device__ float limit(float v, float hi) { return v < 0.f ? 0.f : (hi < v ? hi : v); }",
        ),
        Example(
            "__device__ long next(int* n) { return std::clamp<long>(++*n, 1, 99); }",
            "__device__ long next(int* n) { return portfix::clamp<long>(++*n, 1, 99); }",
        ),
        Example.clean("int on_the_host(int v) { return std::clamp(v, 0, 255); }"),
    )

    def is_projects_own(self, use: Use) -> bool:
        return bool(use.overloads) and may_be_own_clamp(use)

    def check(self, use: Use) -> Iterator[Finding]:
        on_device = use.file.runs_on_device(use.name)
        if use.overloads and on_device:
            advice = "The project has a `clamp` too. If `std::clamp` is the one called, write the comparisons out"
            message = "`clamp` may be `std::clamp`, in device code"
            yield self.finding(use.name, message, advice=advice, severity=Severity.WARNING)
        elif len(use.arguments) > 4 and on_device.possible:
            advice = "Apply the projection yourself, and write the comparisons out"
            yield self.finding(use.name, "`std::ranges::clamp` is called in device code", advice=advice)
        elif on_device:
            yield self.finding(use.name, "`std::clamp` is used in device code", fix=without_assertion(use))
        elif on_device.possible and not use.overloads:
            fix = without_assertion(use).unsafe_if("no use in device code was found, so it may not be needed")
            message = "`std::clamp` is used in code that may run on the device"
            yield self.finding(use.name, message, fix=fix, severity=Severity.WARNING)
