import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Node, RocmRange, syntax

from ..analyses.api_calls import api_names, calls_matching
from ..tables import table

_ROWS = table("default_arguments")
_CALLED = re.compile(rb"\b[a-z]+(?:%b)\b" % "|".join(_ROWS).encode())


class MissingDefaultArgument(CppCodemod):
    """A call leaves out an argument that has a default in CUDA, and none in HIP.

    ROCm 5 has no default for the flags of `hipStreamWaitEvent`. No release has one for the flags of `hipMalloc3DArray`,
    or for the stream of `hipLaunchCooperativeKernel`. The fix passes CUDA's default.
    """

    name = "missing-default-argument"
    group = "runtime"
    needless_with_toolkit = True
    reports_unparsed = False
    triggers = tuple(name.encode() for name in _ROWS)
    commit = """Pass the arguments that HIP has no default for

    Each value is CUDA's default.
    """
    examples = (
        Example(
            "void wait(hipEvent_t done) { check(hipStreamWaitEvent(0, done)); }",
            "void wait(hipEvent_t done) { check(hipStreamWaitEvent(0, done, 0)); }",
        ),
        Example.clean("void wait(hipEvent_t done) { check(hipStreamWaitEvent(0, done, 0)); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for call in calls_matching(_CALLED, file):
            names = {re.sub("^(cuda|hip)", "", name) for name in api_names(call, file)}
            for name in names.intersection(_ROWS):
                yield from self._check(call, name, file)

    def _check(self, call: Node, name: str, file: CppFile) -> Iterator[Finding]:
        row, arguments = _ROWS[name], syntax.arguments(call)
        missing = row["takes"] - len(arguments)
        if not 0 < missing <= len(row["defaults"]) or any(_may_be_several(item, file) for item in arguments):
            return
        releases = RocmRange.seen(row["rocm"]) if "rocm" in row else RocmRange()
        if file.is_live(call, file.on_rocm(releases)).possible:
            added = "".join(f", {value}" for value in row["defaults"][-missing:])
            fix = Fix.safe(Edit.after(arguments[-1], added), title="Pass CUDA's default")
            where = " on older releases, such as ROCm 5.7" if "rocm" in row else ""
            yield self.finding(call, f"`hip{name}` needs {row['takes']} arguments{where}", fix=fix)


def _may_be_several(argument: Node, file: CppFile) -> bool:
    if argument.type == "parameter_pack_expansion" or syntax.spelling(argument) == "__VA_ARGS__":
        return True
    return any(body is None or body.type == "comma_expression" for _, body in file.expansions(argument))
