"""Where a file leans on CUDA's names and headers."""

from collections.abc import Iterator

from portfix.api import CppFile, Include, Token, cuda

from ..preprocessor.includes import is_probed, is_projects_own


def first_use(word: str, file: CppFile) -> Token | None:
    """None if AMD compiles no use of a name, or if the project or its compatibility folder provides it."""
    if file.is_supplied(word) or file.macros_named(word):
        return None
    use = next(file.words(word), None)
    return use if use and not file.names.visible(word) else None


def possible_names(file: CppFile) -> list[str]:
    found = file.memo("possible CUDA names", lambda: set(cuda.POSSIBLE_NAME.findall(file.outline.code)))
    return sorted(word.decode() for word in found)


def outside_includes(file: CppFile) -> Iterator[Include]:
    """Those of headers that neither the project nor its compatibility folder has."""
    for include in file.outline.includes:
        if not (file.is_supplied(include.name) or is_probed(include, file) or is_projects_own(include, file)):
            yield include
