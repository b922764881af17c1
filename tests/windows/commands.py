"""Commands that are to give the same on every system. As a program, it writes what they give into a file."""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from support.command import ALIGNAS, NEEDS_HELPER, REPOSITORY, in_a_fresh_process, in_this_process, make_files, snapshot
from support.saved_forms import FORMS

KERNEL = "// {word}\n" + ALIGNAS.replace("{", "{{").replace("}", "}}")
FILES = {
    **{f"forms/{name}.cu": save(KERNEL) for name, save in FORMS.items()},
    # Enough for two jobs.
    **{f"many/{number}.cu": ALIGNAS for number in range(24)},
    # Windows would sort these the other way round.
    "order/Zeta.cu": NEEDS_HELPER.replace("\n", "\r\n"),
    "order/alpha.cu": NEEDS_HELPER,
    "größe 共享/😀.cu": NEEDS_HELPER,
    "case/Util/Types.h": "using vector = float2;\n",
    "case/src/user.cu": '#include "..\\UTIL\\types.h"\n__device__ void f() { vector v{1.f}; }\n',
    # It is to stay, though it is named like an entry of a build's record.
    "heat/package.json": "{}\n",
    "build.sh": "/opt/rocm-5.4.3/bin/hipcc a.cu\n",
    "setup.py": "import torch\r\nassert torch.version.cuda\r\n",
}
# Only a new process has the system's own streams, and can start more.
COMMANDS = {
    "check --jobs=2": in_a_fresh_process,
    "apply --dry-run order forms": in_a_fresh_process,
    "check --output-format=sarif case order": in_this_process,
    "apply --unsafe-fixes --exclude=many": in_this_process,
    "patches -o series --exclude=many": in_this_process,
    "migrate heat": in_this_process,
    "migrate --vendor heat": in_this_process,
}
_OF_THE_MOMENT = re.compile(rb"(?m)^(From|Date|X-Mailer): .*")


def outcome(command, folder):
    """The status, the output and each file afterwards. In Latin-1, a character stands for one byte."""
    shutil.copytree(REPOSITORY / "examples", folder, ignore=shutil.ignore_patterns("plugin"))
    make_files(folder, FILES)
    result = COMMANDS[command](*command.split(), cwd=folder)
    assert result.status in (0, 1), result.err
    files = {name: _OF_THE_MOMENT.sub(b"", content) for name, content in snapshot(folder).items()}
    texts = {"the output": result.raw.replace(folder.as_uri().encode(), b"file://"), **files}
    return {"the status": result.status, **{name: content.decode("latin-1") for name, content in texts.items()}}


if __name__ == "__main__":
    import conftest  # noqa: F401 (it sets the tests' environment)

    with tempfile.TemporaryDirectory() as scratch:
        outcomes = {command: outcome(command, Path(scratch, str(number))) for number, command in enumerate(COMMANDS)}
    Path(sys.argv[1]).write_text(json.dumps(outcomes))
