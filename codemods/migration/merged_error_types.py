from collections import defaultdict
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, field, syntax

from . import MIGRATED

_RUNTIME, _DRIVER = ("cudaError_t", "cudaError"), "CUresult"


class MergedErrorTypes(CppCodemod):
    """A function is overloaded for `cudaError_t` and for `CUresult`.

    Both are `hipError_t` on HIP, so the second definition is a redefinition. If the two are in a header, and only
    some files switch both on, it is those files that are reported.
    """

    name = "merged-error-types"
    group = "migration"
    needs_migration = True
    triggers = (b"CU",)
    reports_unparsed = False
    examples = (
        Example("void check(cudaError_t status) {}\nvoid check(CUresult status) {}", beside=MIGRATED),
        Example("void check(cudaError_t status) {}\nvoid verify(CUresult status) {}", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for owner in (item for item in (file, *file.headers) if _may_merge(item)):
            for name, second in _merged(owner):
                switches = list(owner.outline.branches_around(second.start_byte))
                is_on = all(file.holds(branch, file.amd, {}) for branch in switches)
                is_news = owner is file or not all(owner.holds(branch, owner.amd, {}) for branch in switches)
                if is_on and is_news:
                    where = second.children[0] if owner is file else file.outline.includes[0].argument
                    place = f"{owner.path.name}:{owner.source.line_number(second.start_byte)}"
                    message = (
                        f"`{name}` ({place}) is defined for `{_DRIVER}` and `cudaError_t`, which are one type on HIP"
                    )
                    yield self.finding(
                        where, message, advice="Keep one of the two under `#ifndef __HIP_PLATFORM_AMD__`"
                    )


def _may_merge(file: CppFile) -> bool:
    return file.source.has_word(_DRIVER) and any(map(file.source.has_word, _RUNTIME))


def _merged(file: CppFile) -> list[tuple[str, Node]]:
    """Each definition for the driver's type that has a twin for the runtime's."""

    def search() -> Iterator[tuple[str, Node]]:
        alike: dict[tuple[str, ...], dict[bool, Node]] = defaultdict(dict)
        for function in syntax.descendants(file.trees.main, "function_definition"):
            types = [file.text(field(item, "type") or item) for item in syntax.parameters(function)]
            merged = (_DRIVER if item in _RUNTIME else item for item in types)
            alike[str(syntax.function_name(function)), *merged][_DRIVER in types] = function
        return ((key[0], pair[True]) for key, pair in alike.items() if len(pair) == 2)

    return file.memo("merged overloads", lambda: list(search()))
