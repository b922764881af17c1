from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Include, RocmRange

from ..analyses.build_scripts import build_says
from ..analyses.includes import HEADERS, is_probed, is_projects_own

_FOLDERS: dict[str, str] = {name: folder for folder, names in HEADERS["libraries"].items() for name in names}


class FlatLibraryInclude(CppCodemod):
    """A ROCm library's header is included without its folder.

    The headers moved into a folder for each library in ROCm 5.2, and the old paths were later removed.
    `hipify-perl` still writes some of them. The fix adds the folder.
    """

    name = "flat-library-include"
    group = "preprocessor"
    rocm = RocmRange.parse(">=5.2")
    triggers = tuple(name.encode() for name in _FOLDERS)
    diagnostics = tuple(f"'{name}.h' file not found" for name in HEADERS["libraries"] if f"{name}.h" in _FOLDERS)
    reports_unparsed = False
    commit = """Include ROCm's libraries by their folders

    It is the same header, at the path that every release since 5.2 has.
    """
    examples = (
        Example("#include <hipblas.h>", "#include <hipblas/hipblas.h>"),
        Example.clean(
            "#if __has_include(<rocblas/rocblas.h>)\n#include <rocblas/rocblas.h>\n#else\n#include <rocblas.h>\n#endif"
        ),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for include in file.outline.includes:
            if include.name not in _FOLDERS:
                continue
            folder = _FOLDERS[include.name]
            path = f"{folder}/{include.name}"
            if build_says(file, rf"""include(/|["'], *["']){folder}/?(["'\s)]|$)"""):
                continue
            if not (_is_fallback(include, path, file) or is_probed(include, file) or is_projects_own(include, file)):
                at = include.argument.start_byte + 1
                fix = Fix.safe(Edit(at, at, f"{folder}/"), title=f"Include `{path}`")
                yield self.finding(include.argument, f"`{include.name}` has moved to `{path}`", fix=fix)


def _is_fallback(include: Include, path: str, file: CppFile) -> bool:
    """Whether another branch of the same `#if` has the new path."""
    own = include.branch
    others = (other.branch for other in file.outline.includes if other.name == path)
    return own is not None and any(
        other and other is not own and other.conditional is own.conditional for other in others
    )
