"""What the rules about `#include` share."""

from pathlib import Path

from portfix.api import CppFile, Include, load_table

HEADERS = load_table(Path(__file__).parent / "data" / "headers.toml")


def is_projects_own(include: Include, file: CppFile) -> bool:
    """Also if the project has several files of the name, and which one is meant cannot be told."""
    graph = file.project.graph
    namesakes = graph.index(file.path).by_name.get(Path(include.name).name, [])
    is_ambiguous = any(path != file.path and path.as_posix().endswith(f"/{include.name}") for path in namesakes)
    return is_ambiguous or graph.resolve(include) is not None


def is_probed(include: Include, file: CppFile) -> bool:
    """Whether a `__has_include` of a header of this name decides if it is included."""
    chains = (branch.conditional.branches for branch in file.outline.branches_around(include.start_byte))
    conditions = (file.text(branch.directive) for chain in chains for branch in chain)
    return any("__has_include" in text and include.name in text for text in conditions)
