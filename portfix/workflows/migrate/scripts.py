"""The build scripts of the compatibility folder, filled in from the tables of options and libraries."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from portfix.core.tables import load_table
from portfix.platforms.compat import cuda, nvcc_options

WRAPPER, FOR_MAKE, FOR_CMAKE = "hipcc-wrapper", "hip.mk", "hip.cmake"


def script(name: str, uses_rocprim: bool) -> str:
    text = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8")
    libraries = {own: amd for family in cuda.families().values() for own, amd in family.libraries.items()}
    if name == FOR_CMAKE:
        return text.replace(" @LIBRARIES@", "".join(f"\n  {own}={amd}" for own, amd in libraries.items()))
    entries = load_table(nvcc_options.TABLE)["option"]
    arms = (f"{' ' * 10}{own}) {_append([f'-l{amd}'] if amd else [])};;" for own, amd in libraries.items())
    for kind, patterns in nvcc_options.host_patterns().items():
        text = text.replace(f"@{kind.upper()}@", " | ".join(patterns))
    return (
        text.replace("@LIBRARIES@", "\n".join(arms))
        .replace("@USES_ROCPRIM@", "yes" if uses_rocprim else "no")
        .replace("@WITH_VALUE@", " | \\\n    ".join(_with_separate_value(entries)))
        .replace("@OPTIONS@", "\n".join(f"    {arm}" for entry in entries for arm in _arms(entry)))
    )


def _append(words: Iterable[str], value: str = "") -> str:
    quoted = [f'"{word.replace("{}", value)}"' if "{}" in word else shlex.quote(word) for word in words]
    return f'set -- "$@" {" ".join(quoted)} ' if quoted else ""


def _with_separate_value(entries: list[dict[str, Any]]) -> Iterator[str]:
    """Patterns for `ARGUMENT:NEXT`."""
    for entry in (item for item in entries if "value" in item):
        values = entry["by_value"] if entry.get("only_listed_values") else ["*"]
        yield " | ".join(f"{name}:{value}" for name in entry["names"] for value in values)


def _arms(entry: dict[str, Any]) -> Iterator[str]:
    joined = [f"{name}[0-9]*" for name in entry["names"] if entry.get("joined") and len(name) == 2]
    names = " | ".join([*entry["names"], *joined])
    if "by_value" in entry:
        yield f"{names})"
        yield "  case $value in"
        yield from (f"    {value}) {_append(words)};;" for value, words in entry["by_value"].items())
        yield '    *) set -- "$@" "$argument" ;;'
        yield "  esac ;;"
    elif entry.get("for_the_host"):
        yield f"{names})"
        yield '  for item in $(items "$value"); do set -- "$@" $(for_the_host "$item" "$last"); last=$item; done ;;'
    elif "each" in entry:
        yield f'{names}) for item in $(items "$value"); do {_append(entry["each"], "$item").strip()}; done ;;'
    else:
        yield f"{names}) {_append(entry.get('hip', ()), '$value')};;"
