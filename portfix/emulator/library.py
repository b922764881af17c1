"""Compiles the stand-in runtime, once for each version of it, each compiler and each kind of processor."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.toolkit import cuda
from portfix.toolkit.nvcc.cache import cache_folder, cached, place_for

NATIVE = Path(__file__).with_name("native")
_OPTIONS = (
    *("-std=c++17", "-O2", "-march=native", "-fPIC", "-pthread", "-fvisibility=hidden"),
    *("-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing"),
)
_STAND_ALONE = ("redirect.cpp", "refusal.cpp", "nvidia.cpp")
_NOT_IN_CUDA = (
    *("hipExtLaunchKernel", "hipExtModuleLaunchKernel", "hipExtStreamCreateWithCUMask", "hipMemPtrGetInfo"),
    *("hipBindTexture", "hipBindTexture2D", "hipBindTextureToArray", "hipUnbindTexture", "hipLaunchByPtr"),
)


def folder_for(compiler: Path, before_building: Callable[[], None]) -> Path:
    """It holds `runtime.so`, and `redirect.so`, which makes programs load that."""
    import fcntl  # Windows lacks it, and the tests import this module there too.

    def fill(draft: Path, final: Path) -> None:
        before_building()
        with tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
            _build(compiler, Path(scratch), final).replace(draft)

    fingerprint = _fingerprint(compiler)
    lock_file = place_for("emulator", fingerprint).with_suffix(".lock")
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    with lock_file.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel runs wait for the one that compiles.
        return cached("emulator", fingerprint, fill)


def _fingerprint(compiler: Path) -> str:
    features = re.findall(r"(?m)^(?:flags|Features).*", Path("/proc/cpuinfo").read_text())[:1]
    digest = sha256(repr((compiler.resolve(), compiler.stat().st_mtime, features, cache_folder())).encode())
    for path in (Path(__file__), *sorted(NATIVE.rglob("*.*"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _build(compiler: Path, scratch: Path, final: Path) -> Path:
    def run(*arguments: str | Path) -> None:
        done = subprocess.run([compiler, *_OPTIONS, *arguments], capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = next((line for line in done.stderr.splitlines() if "error" in line), "it gave no cause")
            raise PortfixError(f"{compiler} cannot compile the emulator; install your system's `g++` too ({cause})")

    sources = [path for path in sorted(NATIVE.rglob("*.cpp")) if path.name not in _STAND_ALONE]
    emulated = {name for path in sources for name in re.findall(r"(?m)^API [^(]*?(\w+)\(", path.read_text())}
    (scratch / "stopping.cpp").write_text("".join(_lacking(emulated)))
    # A program asks for each function by a version. These are only declared, so any function of the name will do.
    versions = (f"hip_{major}.{minor} {{}};\n" for major in range(4, 13) for minor in range(21))
    (scratch / "versions").write_text("".join(versions))
    objects = {path: scratch / f"{at}.o" for at, path in enumerate([*sources, scratch / "stopping.cpp"])}
    precompiled = scratch / "standard.pch"
    run("-x", "c++-header", "-fpch-instantiate-templates", NATIVE / "standard.h", "-o", precompiled)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda path: run("-include-pch", precompiled, "-c", path, "-o", objects[path]), objects))

    (built := scratch / "built").mkdir()
    with_streams = {name for path in sources for name in re.findall(r"(?m)^PER_THREAD\((\w+)", path.read_text())}
    per_thread = (f"-Wl,--defsym={name}_spt={name}" for name in emulated - with_streams if name.startswith("hip"))
    linking = ("-shared", "--rtlib=libgcc", "-Wl,-Bsymbolic,-z,nodelete", f"-Wl,--version-script={scratch}/versions")
    run(*linking, *objects.values(), *per_thread, "-ldl", "-o", built / "runtime.so")
    base = objects[NATIVE / "base.cpp"]
    for name in ("refusal", "nvidia"):
        run(*linking, NATIVE / f"{name}.cpp", base, "-o", built / f"{name}.so")
    run(*linking, objects[scratch / "stopping.cpp"], objects[NATIVE / "lacking.cpp"], base, "-o", scratch / "stopping")
    for name in re.findall(r'STOPPING\("(.+)"\)', (NATIVE / "redirect.cpp").read_text()):
        shutil.copy(scratch / "stopping", built / f"stopping-{name}")
    place = f"-DEMULATOR_FOLDER={json.dumps(str(final), ensure_ascii=False)}"
    run("-shared", "-nostdlib", "-ffreestanding", place, NATIVE / "redirect.cpp", "-o", built / "redirect.so")
    return built


def _lacking(emulated: set[str]) -> Iterator[str]:
    """The other functions of HIP and its libraries, each of which stops the run."""
    known = {name.hip for name in cuda.names().values() if name.kind == "function" and name.hip.startswith("hip")}
    yield 'extern "C" void portfix_lacks(const char*);\n#pragma GCC visibility push(default)\n'
    for name in sorted(known.union(_NOT_IN_CUDA) - emulated):
        if not name.isidentifier() or name.startswith("hiprtc"):
            continue
        symbols = [name]
        if name.startswith("hipblas") and f"{name}_v2" not in known:
            symbols.append(f"{name}_v2")
        for symbol in symbols:
            yield f'extern "C" void {symbol}() {{ portfix_lacks("{name}"); }}\n'
