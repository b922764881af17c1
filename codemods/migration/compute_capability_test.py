from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, Severity, field, syntax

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
    reports_unparsed = False
    examples = (
        Example("bool has_tf32(const cudaDeviceProp& prop) { return prop.major >= 8; }", beside=MIGRATED),
        Example("bool too_old(const cudaDeviceProp& prop) { return prop.major < 3; }", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for member in file.mentions("major"):
            access = member.parent
            test = syntax.with_parentheses(access).parent if access and access.type == "field_expression" else None
            if access and test and _singles_out_new_gpus(test, file) and not file.is_amd_only(test):
                owner = file.type_of(field(access, "argument"))
                if owner and owner.is_a("cudaDeviceProp", "hipDeviceProp_t"):
                    advice = (
                        "Make sure that the path suits AMD, or test `gcnArchName` under `#ifdef __HIP_PLATFORM_AMD__`"
                    )
                    yield self.finding(
                        test, "on AMD `major` is 9 to 12, and says nothing of NVIDIA's features", advice=advice
                    )


def _singles_out_new_gpus(test: Node, file: CppFile) -> bool:
    if test.type != "binary_expression" or syntax.operator(test) not in _COMPARISONS:
        return False
    bound = max(file.values.integer(side) or 0 for side in test.named_children)
    return _FIRST_WITH_OWN_PATHS <= bound + (syntax.operator(test) in (">", "<=")) < 20
