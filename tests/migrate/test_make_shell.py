"""Under the toolkit a Makefile keeps its shell, and only the names of its commands are redirected."""

import os
import subprocess

import pytest
from support.command import make_files
from support.compilers import tool

from portfix.toolkit import scripts
from portfix.toolkit.nvcc import setup
from portfix.toolkit.nvcc.redirect import redirected

NVCC = "/opt/cuda/bin/nvcc"
ASK = f"{NVCC} --version | grep -c portfix"


@pytest.fixture(scope="module")
def toolkit():
    tool("make")
    return setup.set_up(scripts.installed(), os.environ)


@pytest.fixture(params=["hook", "build"])
def make(request, toolkit, tmp_path):
    """Runs a Makefile with `USE_HIP`'s include, or with the variables of `portfix build`."""

    def run(makefile, *arguments):
        environment = dict(os.environ)
        if request.param == "hook":
            makefile = f"include {toolkit}/source/hip.mk\n{makefile}"
        else:
            environment |= setup.environment_for(toolkit, os.environ)
        make_files(tmp_path, {"Makefile": makefile})
        done = subprocess.run(["make", "-s", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout.split()

    return run


@pytest.mark.parametrize(
    ("makefile", "status", "said"),
    [
        (f"SHELL := /bin/bash -o pipefail\nall:\n\t@{ASK}\n\t@false | true\n", 2, ["1"]),
        (f"SHELL = /usr/bin/env bash\n.SHELLFLAGS := -euo pipefail -c\nall:\n\t@{ASK}\n\t@false | true\n", 2, ["1"]),
        (f"SHELL = bash\n.SHELLFLAGS = -ec\n.ONESHELL:\nall:\n\t@true\n\t@{ASK}\n\tfalse\n\techo on\n", 2, ["1"]),
        (f".POSIX:\nall:\n\t@{ASK}; false; echo on\n", 2, ["1"]),
        (f"all: SHELL := bash\nall:\n\t@{ASK}; echo $$0 $(SHELL)\n", 0, ["1", "bash", "bash"]),
        ("SHELL = python3\nall:\n\t@print(6 * 7)\n", 0, ["42"]),
        (f"SHELL = bash\nN := $(shell {ASK}; nvcc -V | grep -c portfix)\nall:\n\t@echo $(N)\n", 0, ["1", "1"]),
        (f"all:\n\t@$(MAKE) inner\ninner:\n\t@{ASK}; echo $(MAKEFILE_LIST) $$0\n", 0, ["1", "Makefile", "/bin/sh"]),
    ],
    ids=["in SHELL", "flags", "one shell", "posix", "of a target", "python", "while it is read", "sub-make"],
)
def test_the_shell_and_its_flags_are_kept(make, makefile, status, said):
    assert make(makefile) == (status, said)


def test_what_makefiles_ask_about_the_toolkit_has_an_answer(make):
    makefile = """TOP := $(shell dirname $(shell dirname $(shell which nvcc)))
all:
\t@test -x $(TOP)/bin/nvcc && echo /opt/cuda/bin/nvcc
\t@nvidia-smi --query-gpu=compute_cap --format=csv,noheader; $(TOP)/bin/__nvcc_device_query
\t@/opt/cuda/extras/demo_suite/deviceQuery | awk '/CUDA Capability/ { print $$NF }'
\t@awk '/define CUDA_VERSION/ { print $$3 }' $(TOP)/include/cuda.h; ptxas --version | grep -o 'V[0-9.]*'
\t@ptxas k.ptx
"""
    assert make(makefile) == (2, [NVCC, "8.0", "80", "8.0", "12040", "V12.4.0"])


@pytest.mark.parametrize(
    "line",
    [
        "@ -c k.cu",
        "cd a && X=1 @ k.cu; if @ -V; then @ k.cu; fi",
        'echo "$(@ -V | tail -1)" `@ -V`; (@ -V) 2>&1',
        "ccache @ -c k.cu || timeout 5 env A=b @ k.cu",
        ">log @ \\\n k.cu\n@ -V",
        "which @; command -v @",
        "bash -e -c '@ k.cu'",
        f"echo {NVCC} 'a; {NVCC} b' \"c | {NVCC} \" \\; {NVCC} >{NVCC} # ; {NVCC}",
        f"test -x {NVCC} && dirname {NVCC}; N={NVCC} ./bin/nvcc $(pwd) {NVCC}; for n in {NVCC}; do :; done",
        f"cat <<'END' >run.sh\n{NVCC} k.cu\nEND\n@ k.cu",
        "@ -ccbin /usr/bin/g++ k.cu; which /usr/bin/g++ 'unclosed",
    ],
)
def test_only_the_name_of_a_command_is_redirected(line):
    assert redirected(line.replace("@", NVCC), "/ours") == line.replace("@", "/ours/bin/nvcc")


def test_a_quoted_name_and_a_host_compiler_are_redirected():
    line = '"$CUDA_HOME"/bin/nvcc -c k.cu && /usr/bin/g++-12 k.o'
    assert redirected(line, "/ours") == "/ours/bin/nvcc -c k.cu && /ours/libexec/host /usr/bin/g++-12 k.o"


@pytest.mark.parametrize("options", ["", "-c -st -t longlong -p 0,1", "--type short --padd 0", "-t int --stdint"])
def test_bin2c_gives_the_bytes_that_nvidias_does(toolkit, tmp_path, options):
    make_files(tmp_path, {"data": "thirty-five bytes, to fill no array"})
    show = "int main() { fwrite(imageBytes, 1, sizeof imageBytes, stdout); }"

    def shown(bin2c):
        source = f"(echo '#include <stdio.h>'; {bin2c} {options} data; echo '{show}')"
        command = f"{source} | {tool('gcc')} -x c - && ./a.out"
        return subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, check=True).stdout

    assert shown(toolkit / "bin" / "bin2c") == shown(tool("bin2c"))
