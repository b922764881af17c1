from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity

from . import MIGRATED

_OTHERS = (
    "curandStateMRG32k3a",
    "curandStateMtgp32",
    "curandStateSobol32",
    "curandStateSobol64",
    "curandStateScrambledSobol32",
    "curandStateScrambledSobol64",
)
_ON_THE_HOST = ("curandCreateGenerator", "curandCreateGeneratorHost")
_DEFAULT = ("curandState", "curandStateXORWOW", "curandStatePhilox4_32_10")


class CurandStream(CppCodemod):
    """A generator of cuRAND's gives other random numbers on AMD.

    Where a tree is compiled as CUDA, the default generator and Philox give NVIDIA's streams on the device. The
    generators that the host calls, and the other ones for the device, are hipRAND's: as random, and not the same for
    a seed. The first in each file is reported.
    """

    name = "curand-stream"
    group = "migration"
    severity = Severity.WARNING
    needs_migration = True
    triggers = (b"curandCreateGenerator", b"curandState")
    reports_unparsed = False
    examples = (
        Example(
            "void start(curandGenerator_t* g) { curandCreateGenerator(g, CURAND_RNG_PSEUDO_DEFAULT); }", beside=MIGRATED
        ),
        Example("void stop(curandGenerator_t g) { curandDestroyGenerator(g); }", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        has_toolkit = file.compat and file.compat.has_dialect
        states = _OTHERS if has_toolkit else (*_OTHERS, *_DEFAULT)
        words = (*_ON_THE_HOST, *states, *(f"{name}_t" for name in states))
        if first := min((use for word in words for use in file.words(word)), default=None):
            advice = "Compare statistics and not values, or generate in a kernel with `curandState`"
            yield self.finding(first, f"`{first.text}` gives another stream of numbers on AMD", advice=advice)
