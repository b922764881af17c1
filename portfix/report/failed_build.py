"""What is left of a build log when the findings have explained what they can."""

from collections.abc import Iterator

from portfix.report.terminal import counted, shown_path
from portfix.toolkit import cuda
from portfix.workflows.scope.failed_build import FailedBuild, Unexplained


def lines(build: FailedBuild) -> Iterator[str]:
    if not build.errors:
        yield "The log has no error of a compiler's."
    unmigrated = [
        item for item in build.unexplained if not item.rule and cuda.is_cured_by_migration(item.error.message)
    ]
    if unmigrated:
        yield f"CUDA's own headers or names cause {counted(len(unmigrated), 'error')}; `portfix migrate` supplies them:"
        yield from (f"  {_error(item)}" for item in unmigrated)
    if unknown := [item for item in build.unexplained if item.rule is None and item not in unmigrated]:
        yield f"No rule knows {counted(len(unknown), 'error')} of the log:"
        yield from (f"  {_error(item)}" for item in unknown)
    if known := [item for item in build.unexplained if item.rule]:
        yield f"A rule lists the message, but finds nothing at the place, of {counted(len(known), 'error')}:"
        yield from (f"  {_error(item)} [{item.rule}]" for item in known)
    if build.has_lost_errors:
        yield "Some errors cannot be read: the log is cut short, or jobs tore each other's lines."
        yield "Ninja and `make --output-sync` keep jobs apart."
    if build.similar:
        yield f"Without --from-log, the same rules have {counted(build.similar, 'more finding')}."


def _error(item: Unexplained) -> str:
    if item.site:
        return f"{shown_path(item.site.source.path)}:{item.site.line}: {item.error.message}"
    return "".join(f"at {place.path}:{place.line}: " for place in item.error.places[:1]) + item.error.message
