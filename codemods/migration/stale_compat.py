from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding
from portfix.toolkit import cuda
from portfix.toolkit.dialect import is_wrapped

from ..analyses.cuda_names import first_use, outside_includes, possible_names
from . import MIGRATED

_ADVICE = "Run `portfix migrate` again"


class StaleCompat(CppCodemod):
    """New code uses a name or a header of CUDA's that the tree's toolkit does not have yet.

    A copy of the toolkit holds only the headers that the tree included when it was last migrated. portfix's own toolkit
    has all but rare ones, which the hook has to name. As a check in CI, this tells someone who builds only for NVIDIA
    that the AMD build needs `portfix migrate` again.
    """

    name = "stale-compat"
    group = "migration"
    needs_migration = True
    triggers = (b"cu", b"CU", b"nv", b"NV")
    reports_unparsed = False
    examples = (
        Example("void wait() { cudaDeviceSynchronize(); }", beside=MIGRATED),
        Example.clean("void wait() { cudaDeviceSynchronize(); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        wraps = bool(file.compat and file.compat.has_dialect)
        for include in outside_includes(
            file, lambda name: cuda.family_of_header(name, wraps) or (wraps and is_wrapped(name))
        ):
            yield self.finding(include.argument, f"`{include.name}` is not forwarded yet", advice=_ADVICE)
        for word in possible_names(file):
            name = cuda.lookup(word)
            is_known = word in cuda.adapted() or (name and (name.hip or name.is_spare_status))
            use = first_use(word, file) if is_known else None
            if use:
                yield self.finding(use, f"`{word}` has no alias yet", advice=_ADVICE)
