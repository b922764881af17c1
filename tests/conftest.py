import gc
import os
import signal
import sys

import pytest

pytest_plugins = ["support.windows", "support.cache", "support.precompiled", "support.compiler_marker", "support.skips"]
collect_ignore = [] if sys.platform == "win32" else ["windows"]

# Nothing of the machine's own, nor of a CI runner's, may colour the output or change what git and make do.
for name in list(os.environ):
    if name.startswith(("GIT_", "MAKE", "MFLAGS")) or name in ("FORCE_COLOR", "NO_COLOR", "HIP_ARCH", "HIPCC"):
        del os.environ[name]
# Without byte code, each of the many runs of portfix would spend most of its time compiling itself.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The hooks of a migrated tree run `portfix`.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
# The stand-in takes a second to start the rules for each new source, and their fixes would hide what the toolkit does.
# The fixture `overlay` turns them on.
os.environ["PORTFIX_OVERLAY"] = "0"
# Only the tests of the cache of findings use one, in a folder of their own.
os.environ["PORTFIX_NO_CACHE"] = "1"
os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
# With huge pages and a heap that grows in large steps, the compilers have half the page faults.
os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432:glibc.malloc.tcache_count=1000"
# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# As in portfix's own process, most of what a rule allocates lives on.
gc.set_threshold(100_000, 10, 10)


@pytest.fixture
def overlay(monkeypatch):
    monkeypatch.delenv("PORTFIX_OVERLAY")
