from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, RocmRange, Severity, find_uses

from ..analyses.cuda_names import outside_includes

_ITERATORS = {
    "counting_input_iterator.hpp": "counting_iterator",
    "constant_input_iterator.hpp": "constant_iterator",
    "transform_input_iterator.hpp": "transform_iterator",
    "discard_output_iterator.hpp": "discard_iterator",
}


class RemovedFromHipcub(CppCodemod):
    """A header or a function is used that hipCUB 5 no longer has.

    hipCUB 5 comes after ROCm 7.2, and is reported to drop the iterators that rocPRIM also has. It is not among the
    test compilers, so this is a warning. rocPRIM's iterators work on every release. `CTA_SYNC` is reported to go too,
    and the fix calls `__syncthreads`, which is all that it does.
    """

    name = "removed-from-hipcub"
    group = "preprocessor"
    rocm = RocmRange.parse(">7.2")
    severity = Severity.WARNING
    triggers = (b"hipcub/iterator/", b"CTA_SYNC")
    diagnostics = ("'hipcub/iterator/counting_input_iterator.hpp' file not found",)
    reports_unparsed = False
    commit = """Call `__syncthreads` for CUB's `CTA_SYNC`

    That is all that it does, and hipCUB 5 no longer has it.
    """
    examples = (
        Example("#include <hipcub/iterator/counting_input_iterator.hpp>"),
        Example.clean("#include <rocprim/iterator/counting_iterator.hpp>"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for include in outside_includes(file, lambda name: name.startswith("hipcub/iterator/")):
            other = _ITERATORS.get(include.name.rpartition("/")[2])
            if other and file.is_live(include):
                advice = f"Use `rocprim::{other}`, from `<rocprim/iterator/{other}.hpp>`"
                yield self.finding(include.argument, f"hipCUB 5 has no `{include.name}`", advice=advice)
        for use in find_uses(file, "cub::CTA_SYNC", "hipcub::CTA_SYNC"):
            if use.call:
                yield self.finding(use.name, "hipCUB 5 has no `CTA_SYNC`", fix=use.rename("__syncthreads"))
