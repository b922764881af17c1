"""Finds the installed ROCm. Its release (6.3.1) and HIP's build number (6.3.42133) are different things."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from portfix.core.errors import PortfixError

_RELEASE_FILES = (".info/version", "include/rocm-core/rocm_version.h", "include/rocm_version.h")
_HIP_FILES = ("include/hip/hip_version.h", "share/hip/version", "bin/.hipVersion")


@dataclass(frozen=True)
class Version:
    text: str
    origin: str


@dataclass(frozen=True)
class Installation:
    root: Path
    found_by: str
    release: Version | None
    hip_build: Version | None

    @property
    def series(self) -> str:
        """Such as `6.3`. The two versions agree that far."""
        version = self.release or self.hip_build
        return ".".join(version.text.split(".")[:2]) if version else ""


def find_rocm() -> Installation | None:
    """Raises if `ROCM_PATH` is set and holds no ROCm, rather than report on some other one."""
    for root, found_by in _candidates():
        hip_build = _version(root, _HIP_FILES, "HIP") or _asked_version(root, found_by)
        installation = Installation(root, found_by, _version(root, _RELEASE_FILES, "ROCM"), hip_build)
        if installation.series:
            return installation
        if found_by == "ROCM_PATH":
            raise PortfixError("ROCM_PATH names this folder, but no ROCm version file is in it", root)
    return None


def installed_release() -> str:
    if installation := find_rocm():
        release = re.match(r"\d+\.\d+(\.\d+)?", installation.release.text) if installation.release else None
        return release[0] if release else installation.series
    raise PortfixError("`rocm` is `auto`, but no ROCm was found; set ROCM_PATH, or name a version")


def ask(*command: str) -> str | None:
    """What a program prints, or None if it is missing or fails."""
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=20, stdin=subprocess.DEVNULL
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def _candidates() -> Iterator[tuple[Path, str]]:
    for variable in ("ROCM_PATH", "HIP_PATH"):
        if value := os.environ.get(variable):
            yield Path(value), variable
    if hipconfig := shutil.which("hipconfig"):
        yield Path(ask(hipconfig, "--rocmpath") or Path(hipconfig).resolve().parent.parent), "hipconfig"
    versioned = sorted(Path("/opt").glob("rocm-*"), key=lambda path: list(map(int, re.findall(r"\d+", path.name))))
    for place in (Path("/opt/rocm"), *reversed(versioned), Path("/usr/local"), Path("/usr")):
        yield place, "its usual place"


def _version(root: Path, names: tuple[str, ...], prefix: str) -> Version | None:
    for name in names:
        try:
            text = (root / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            continue
        parts = [re.search(rf"\b{prefix}_VERSION_{part}[ \t=]+(\d+)", text) for part in ("MAJOR", "MINOR", "PATCH")]
        if parts[0] and parts[1]:
            return Version(".".join(part[1] for part in parts if part), name)
        if plain := re.match(r"\s*(\d+\.\d+(\.\d+)?)", text):
            return Version(plain[1], name)
    return None


def _asked_version(root: Path, found_by: str) -> Version | None:
    hipconfig = shutil.which("hipconfig", path=None if found_by == "hipconfig" else root / "bin")
    found = re.match(r"\d+\.\d+\.\d+", (hipconfig and ask(hipconfig, "--version")) or "")
    return Version(found[0], "hipconfig --version") if found else None
