from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, Severity, syntax

from . import MIGRATED

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_FIRST_WITH_OWN_PATHS = 8


class ComputeCapabilityTest(CppCodemod):
    """Code chooses by `cudaDeviceProp::major`, which on AMD counts AMD's generations.

    It is 9 on gfx90a and gfx942, and 11 on gfx1100, so `major >= 8` takes the path for Ampere and `major == 9`
    that for Hopper. A test that only rules out GPUs older than Ampere does no harm, and is not reported.
    """

    name = "compute-capability-test"
    group = "migration"
    severity = Severity.WARNING
    needs_migration = True
    needless_with_toolkit = True
    triggers = (b"major",)
    query = '((field_expression argument: (_) @owner field: (_) @member) @access (#eq? @member "major"))'
    reports_unparsed = False
    examples = (
        Example("bool has_tf32(const cudaDeviceProp& prop) { return prop.major >= 8; }", beside=MIGRATED),
        Example("bool too_old(const cudaDeviceProp& prop) { return prop.major < 3; }", is_clean=True, beside=MIGRATED),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        test = syntax.with_parentheses(match["access"]).parent
        if test is None or not _singles_out_new_gpus(test, file) or file.is_amd_only(test):
            return
        owner = file.type_of(match["owner"])
        if owner and owner.is_a("cudaDeviceProp", "hipDeviceProp_t"):
            advice = "Make sure that the path suits AMD, or test `gcnArchName` under `#ifdef __HIP_PLATFORM_AMD__`"
            yield self.finding(test, "on AMD `major` is 9 to 12, and says nothing of NVIDIA's features", advice=advice)


def _singles_out_new_gpus(test: Node, file: CppFile) -> bool:
    if test.type != "binary_expression" or syntax.operator(test) not in _COMPARISONS:
        return False
    bound = max(file.values.integer(side) or 0 for side in test.named_children)
    first_above = bound + 1 if syntax.operator(test) in (">", "<=") else bound
    return _FIRST_WITH_OWN_PATHS <= first_above < 20
