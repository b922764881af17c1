from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, syntax

from ..analyses.min_max.extremum import OPPOSITE, STEMS, polyfills, promised_by


class MaxComputesMin(CppCodemod):
    """A function, functor or macro that is named `max` picks the smaller operand, or the reverse.

    Ports add such polyfills for the half and bfloat16 functions that HIP lacks, and write the second by copying
    the first. No compiler notices, and the tests on NVIDIA never run that branch. A softmax that subtracts the
    minimum overflows, and every output becomes NaN.

    There is no fix, since either the name or the body may be the mistake.
    """

    name = "max-computes-min"
    group = "stdlib"
    triggers = STEMS
    reports_unparsed = False  # Nearly every `max` is right, so one that did not parse is no cause for alarm.
    examples = (
        Example("__device__ half max_half(half a, half b) { return __float2half(fminf(a, b)); }"),
        Example("#define MIN(a, b) ((a) > (b) ? (a) : (b))"),
        Example.clean("__device__ float clamp_max(float x, float limit) { return fminf(x, limit); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for name, body in polyfills(file):
            promised = promised_by(name) or ""
            choices = list(body.choices())
            as_promised = [choice.node for choice in choices if choice.direction == promised]
            for choice in choices:
                # Where both are computed, a flag or a sign may decide; but not between components or `#if` branches.
                is_balanced = any(_are_alternatives(choice.node, other, file) for other in as_promised)
                if choice.direction == OPPOSITE[promised] and not is_balanced:
                    advice = f"Make it compute the {promised}imum, or rename it if the {choice.direction}imum is meant"
                    yield self.finding(choice.node, f"`{name}` computes the {choice.direction}imum", advice=advice)


def _are_alternatives(first: Node, second: Node, file: CppFile) -> bool:
    return file.in_same_branch(first, second) and _components(first) == _components(second)


def _components(choice: Node) -> set[str]:
    whole = syntax.call_of(choice) or choice
    return set(map(syntax.spelling, syntax.descendants(whole, "field_identifier"))) & set("xyzw")
