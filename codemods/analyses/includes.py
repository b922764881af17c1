"""What the rules about `#include` share."""

from pathlib import Path

from portfix.api import CppFile, Include

from ..tables import table

HEADERS = table("headers")


def is_projects_own(include: Include, file: CppFile) -> bool:
    """Also if the project has several files of the name, and which one is meant cannot be told."""
    graph = file.project.graph
    namesakes = graph.index(file.path).named(Path(include.name).name)
    is_ambiguous = any(path != file.path and path.as_posix().endswith(f"/{include.name}") for path in namesakes)
    return is_ambiguous or graph.resolve(include) is not None


def is_probed(include: Include, file: CppFile) -> bool:
    """Whether a `__has_include` of a header of this name decides if it is included."""
    chains = (branch.conditional.branches for branch in file.outline.branches_around(include.start_byte))
    conditions = (file.text(branch.directive) for chain in chains for branch in chain)
    return any("__has_include" in text and include.name in text for text in conditions)


def includes_a_library(file: CppFile) -> bool:
    includes = (item for each in (file, *file.headers) for item in each.outline.includes)
    outside = (item.name for item in includes if file.project.graph.resolve(item) is None)
    return any("/" in name and not name.startswith(("hip/", "sys/")) for name in outside)


def is_provided(headers: set[str], file: CppFile) -> bool:
    """A header may count on the files that include it."""
    if not headers.isdisjoint(_included(file)):
        return True
    units = [user for user in file.includers if not user.is_header]
    return bool(units) and not any(headers.isdisjoint(_included(unit)) for unit in units)


def _included(file: CppFile) -> set[str]:
    def collect() -> set[str]:
        names: set[str] = set()
        for owner in (file, *file.headers):
            names.update(item.name for item in owner.outline.includes if owner.is_live(item).possible)
        return names

    return file.memo(_included, collect)
