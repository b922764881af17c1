import os

import pytest

pytest_plugins = ["support.compiler_marker"]

# Nothing of the machine's own, nor of a CI runner's, may colour the output or change what git and make do.
for name in [
    name for name in os.environ if name.startswith(("GIT_", "MAKE", "MFLAGS")) or name in ("FORCE_COLOR", "NO_COLOR")
]:
    del os.environ[name]
# Without byte code, each of the many runs of portfix would spend most of its time compiling itself.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every compiler, so there a skipped test is a broken install."""
    report = yield
    if report.skipped and os.environ.get("PORTFIX_FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipping is forbidden here: {report.longrepr}"
    return report
