"""Where a file leans on CUDA's names and headers."""

from collections.abc import Callable, Iterator

from portfix.api import CppFile, Include, Token
from portfix.toolkit import cuda

from .includes import is_probed, is_projects_own


def first_use(word: str, file: CppFile) -> Token | None:
    """None if AMD compiles no use of a name, or if the project or its compatibility folder provides it."""
    if file.is_supplied(word):
        return None
    use = next(file.words(word), None)
    return use if use and not file.own_definitions(word) else None


def possible_names(file: CppFile) -> list[str]:
    """Some may stand only in comments."""
    found = file.memo("possible CUDA names", lambda: set(cuda.POSSIBLE_NAME.findall(file.source.vocabulary)))
    return sorted(word.decode() for word in found)


def outside_includes(file: CppFile, matters: Callable[[str], object]) -> Iterator[Include]:
    """Those of headers that neither the project nor its compatibility folder has."""
    for include in file.outline.includes:
        if not matters(include.name) or file.is_supplied(include.name):
            continue
        if not is_probed(include, file) and not is_projects_own(include, file):
            yield include
