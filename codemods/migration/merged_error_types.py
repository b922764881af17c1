from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, field, syntax
from portfix.toolkit.hip_macros import MARK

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
        macro = MARK if file.compat and file.compat.hides_hip else "__HIP_PLATFORM_AMD__"
        advice = f"Keep one of the two under `#ifndef {macro}`"
        for owner in (file, *file.headers):
            if not _may_merge(owner):
                continue
            for name, second in _merged(owner):
                if _is_switched_on_by(file, second, owner):
                    where = second.children[0] if owner is file else file.outline.includes[0].argument
                    place = f"{owner.path.name}:{owner.source.line_number(second.start_byte)}"
                    message = (
                        f"`{name}` ({place}) is defined for `{_DRIVER}` and `cudaError_t`, which are one type on HIP"
                    )
                    yield self.finding(where, message, advice=advice)


def _is_switched_on_by(file: CppFile, definition: Node, owner: CppFile) -> bool:
    """What a header compiles by itself is reported there, and not in each file that includes it."""
    switches = list(owner.outline.branches_around(definition.start_byte))
    if not all(file.holds(branch, file.amd, {}) for branch in switches):
        return False
    return owner is file or not all(owner.holds(branch, owner.amd, {}) for branch in switches)


def _may_merge(file: CppFile) -> bool:
    return file.source.has_word(_DRIVER) and any(map(file.source.has_word, _RUNTIME))


def _merged(file: CppFile) -> list[tuple[str, Node]]:
    """Each definition for the driver's type that has a twin for the runtime's."""
    return file.memo("merged overloads", lambda: _find_merged(file))


def _find_merged(file: CppFile) -> list[tuple[str, Node]]:
    for_driver: dict[tuple[str, ...], Node] = {}
    others = set()
    for function in syntax.descendants(file.trees.main, "function_definition"):
        types = [file.text(field(item, "type") or item) for item in syntax.parameters(function)]
        merged = [_DRIVER if item in _RUNTIME else item for item in types]
        signature = (str(syntax.function_name(function)), *merged)
        if _DRIVER in types:
            for_driver[signature] = function
        else:
            others.add(signature)
    return [(signature[0], function) for signature, function in for_driver.items() if signature in others]
