"""The folder that `portfix patches` fills."""

from collections.abc import Mapping
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.generated import has_unbroken_seal
from portfix.workspace.writing import write_whole

DESCRIPTION = "pull-request.md"


def earlier_series(folder: Path) -> list[Path]:
    """It has to go, or `git am FOLDER/*.patch` would take both. Raises if any of it is the user's work."""
    try:
        found = [
            path
            for path in sorted(folder.iterdir())
            if path.match("[0-9]" * 4 + "-*.patch") or path.name == DESCRIPTION
        ]
        for path in found:
            if path.is_symlink() or not has_unbroken_seal(path.read_bytes()):
                raise PortfixError("it was edited, or is not portfix's; move it away, or choose another folder", path)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise PortfixError.from_os("read", error, Path(error.filename or folder)) from None
    return found


def replace_series(folder: Path, files: Mapping[str, bytes]) -> None:
    for stale in (path for path in earlier_series(folder) if path.name not in files):
        try:
            stale.unlink()
        except OSError as error:
            raise PortfixError.from_os("remove", error, stale) from None
    for name, content in files.items():
        write_whole(folder / name, content)
