"""What a hook asks `portfix toolkit` for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from portfix.toolkit.folder import Mode
from portfix.toolkit.headers import Usage, headers_for


@dataclass(frozen=True)
class Recipe:
    """Trees with the same recipe share one toolkit, and its precompiled headers."""

    mode: Mode = Mode.CUDA
    extras: tuple[str, ...] = ()
    """Rare headers and names, which the toolkit serves only when it is told to."""

    @property
    def command(self) -> str:
        words = ["portfix", "toolkit"]
        if self.mode is Mode.HIP:
            words.append("--as-hip")
        if self.extras:
            words += ["--with", ",".join(self.extras)]
        return " ".join(words)


@cache
def headers_of(recipe: Recipe) -> dict[str, str]:
    """Their texts, by their names in the toolkit."""
    usage = Usage(words=set(recipe.extras))
    usage.add_every_header()
    usage.headers.update(recipe.extras)
    return {name: header.text for name, header in headers_for(usage, recipe.mode).items()}
