"""What is left of a build log when the findings have explained what they can."""

from collections.abc import Iterator

from portfix.report.terminal import counted, shown_path
from portfix.toolkit import cuda
from portfix.workflows.scope.failed_build import FailedBuild, Unexplained


def lines(build: FailedBuild) -> Iterator[str]:
    if not build.errors:
        yield "The log has no error of a compiler's."
    unmigrated, unknown, known = [], [], []
    for item in build.unexplained:
        if item.rule:
            known.append(f"  {_error(item)} [{item.rule}]")
        elif cuda.is_cured_by_migration(item.error.message):
            unmigrated.append(f"  {_error(item)}")
        else:
            unknown.append(f"  {_error(item)}")
    if unmigrated:
        yield f"CUDA's own headers or names cause {counted(len(unmigrated), 'error')}; `portfix migrate` supplies them:"
        yield from unmigrated
    if unknown:
        yield f"No rule knows {counted(len(unknown), 'error')} of the log:"
        yield from unknown
    if known:
        yield f"A rule lists the message, but finds nothing at the place, of {counted(len(known), 'error')}:"
        yield from known
    if build.has_lost_errors:
        yield "Some errors cannot be read: the log is cut short, or jobs tore each other's lines."
        yield "Ninja and `make --output-sync` keep jobs apart."
    if build.similar:
        yield f"Without --from-log, the same rules have {counted(build.similar, 'more finding')}."


def _error(item: Unexplained) -> str:
    if item.site:
        return f"{shown_path(item.site.source.path)}:{item.site.line}: {item.error.message}"
    if item.error.places:
        place = item.error.places[0]
        return f"at {place.path}:{place.line}: {item.error.message}"
    return item.error.message
