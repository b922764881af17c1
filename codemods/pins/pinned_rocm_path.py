import re
from collections.abc import Iterator

from portfix.api import (
    CMakeFile,
    Codemod,
    Example,
    Finding,
    Fix,
    Language,
    MakeFile,
    PythonFile,
    Severity,
    ShellFile,
    SourceFile,
    Span,
)
from portfix.core.language import language_of

from ..analyses.rocm_paths import in_cmake, in_make, in_python, in_shell
from ..analyses.rocm_paths.paths import (
    PinnedPath,
    Remedy,
    is_in_comment,
    is_left_alone_in_command,
    pinned_paths,
    text_before,
)


class PinnedRocmPath(Codemod):
    """A build file names the folder of one ROCm release, such as `/opt/rocm-6.0.2`.

    The build then works only where that very release is installed. The fix uses `ROCM_PATH` and keeps the old
    path as the fallback, so nothing changes where `ROCM_PATH` is not set. In Dockerfiles and CI files, which
    often install the release themselves, the path is only reported. A CI file that also names the release in
    another way, as an image or a module, is left alone.

    An installation from wheels has no `/opt/rocm` either. That path counts where a file runs a tool from it, or reads
    the version there, and names no variable such as `ROCM_PATH`.

    A path is left alone if it is already a fallback or the default of the file's own setting for the root, is one
    candidate of several, stands in a comment or a message, or is tested for, removed, moved or linked. The fix is
    unsafe if the file names other releases or this one in another way, sets `ROCM_PATH` to something else, or may
    write to the path.
    """

    name = "pinned-rocm-path"
    group = "pins"
    languages = (Language.CMAKE, Language.MAKE, Language.SHELL, Language.PYTHON, Language.DOCKER, Language.CI)
    triggers = (b"/opt/rocm-", b"/opt/rocm/")
    severity = Severity.WARNING
    commit = """Find ROCm through ROCM_PATH

    The old path is the fallback, so nothing changes where `ROCM_PATH` is not set.
    """
    examples = (
        Example(
            "include_directories(/opt/rocm-6.0.2/include)",
            """
            if(NOT ROCM_PATH)
              set(ROCM_PATH "$ENV{ROCM_PATH}")
            endif()
            if(NOT ROCM_PATH)
              set(ROCM_PATH "/opt/rocm-6.0.2")
            endif()

            include_directories(${ROCM_PATH}/include)
            """,
        ),
        Example(
            "HIPCC = /opt/rocm-6.0.2/bin/hipcc",
            "ROCM_PATH ?= /opt/rocm-6.0.2\nHIPCC = $(ROCM_PATH)/bin/hipcc",
            file="Makefile",
        ),
        Example("/opt/rocm-6.0.2/bin/hipcc a.cu", '"${ROCM_PATH:-/opt/rocm-6.0.2}/bin/hipcc" a.cu', file="build.sh"),
        Example(
            'import os\n\nrocm = "/opt/rocm-6.0.2"',
            'import os\n\nrocm = os.environ.get("ROCM_PATH") or "/opt/rocm-6.0.2"',
            file="setup.py",
        ),
        Example(
            "k.o:\n\t/opt/rocm/bin/hipcc -I/opt/rocm/include -c k.hip",
            "ROCM_PATH ?= /opt/rocm\n\nk.o:\n\t$(ROCM_PATH)/bin/hipcc -I$(ROCM_PATH)/include -c k.hip",
            file="Makefile",
        ),
        Example.clean("FLAGS = -I/opt/rocm/include", file="Makefile"),
        Example("ENV PATH=/opt/rocm-6.0.2/bin:$PATH", file="Dockerfile"),
        Example.clean("ROCM_PATH ?= /opt/rocm-6.0.2", file="Makefile"),
    )

    def check_file(self, file: SourceFile) -> Iterator[Finding]:
        paths = pinned_paths(file)
        if not paths:
            return
        for path, edits, doubt, obstacle in _together(list(_remedies(file, paths))):
            if path.version:
                message = f"`{path.text}` exists only where ROCm {path.version} is installed"
            else:
                message = f"`{path.text}` does not exist where ROCm is installed from wheels"
            if edits:
                fix = Fix.safe(*edits, title="Use `ROCM_PATH`, with this path as the fallback")
                yield self.finding(path, message, fix=fix.unsafe_if(doubt or _sign_of_intent(path, paths, file)))
            else:
                yield self.finding(path, message, advice=f"{obstacle}. Take the path from `ROCM_PATH` by hand")


def _remedies(file: SourceFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    match file:
        case CMakeFile():
            yield from in_cmake.remedies(file, paths)
        case MakeFile():
            yield from in_make.remedies(file, paths)
        case ShellFile():
            yield from in_shell.remedies(file, paths)
        case PythonFile():
            yield from in_python.remedies(file, paths)
        case _:
            for path in paths:
                start = file.statement_at(file.source.line_at(path.start_byte)).start_byte
                is_default = re.match(r"\s*(ARG\s|default(Value)?:|(- )?name:)", text_before(path, file, start))
                is_installed = language_of(file.path) is Language.CI and _is_named_apart_from_paths(path.version, file)
                if not is_default and not is_installed and not is_left_alone_in_command(path, file, start):
                    yield Remedy(path, obstacle="The image or the job may install this very release")


def _together(remedies: list[Remedy]) -> list[Remedy]:
    """Once one `/opt/rocm` has become `ROCM_PATH`, the others would no longer count, so one fix changes all."""
    if any(item.path.version for item in remedies):
        return remedies
    fixable = [item for item in remedies if item.edits]
    unfixable = [item for item in remedies if not item.edits]
    if not fixable:
        return unfixable
    edits = list(dict.fromkeys(edit for item in fixable for edit in item.edits))
    doubt = next((item.doubt for item in remedies if item.doubt), None)
    return [fixable[0]._replace(edits=edits, doubt=doubt), *unfixable]


def _sign_of_intent(path: PinnedPath, paths: list[PinnedPath], file: SourceFile) -> str | None:
    if any(other.version != path.version for other in paths):
        return "the file names several releases, so this one may be meant"
    if re.search(r"(?i)(install_prefix|--prefix|destdir)\W{1,4}(path=)?$", text_before(path, file)):
        return "files are installed to this path"
    if (path.version and _is_named_apart_from_paths(path.version, file)) or path.is_named_in(file.path.name):
        return f"ROCm {path.version} is named in another way too, which would then disagree"
    return None


def _is_named_apart_from_paths(version: str, file: SourceFile) -> bool:
    pattern = rb"(?<![\d.])(?<!/opt/rocm-)" + re.escape(version).encode() + rb"(?!\d)"
    return any(not is_in_comment(Span(*found.span()), file) for found in re.finditer(pattern, file.source.text))
