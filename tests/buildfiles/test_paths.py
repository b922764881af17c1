"""`pinned-rocm-path`. Each file is run by its real tool, before and after, with and without `ROCM_PATH`."""

import os
import subprocess
import sys

import pytest
from portfix_codemods.pins.pinned_rocm_path import PinnedRocmPath
from support.command import make_files
from support.compilers import tool

from portfix.core.model import Safety
from portfix.testing import run

PIN = "/opt/rocm-6.0.2"
TOOLS = {"a.cmake": ("cmake", "-P"), "Makefile": ("make", "-sf"), "a.mk": ("make", "-sf"), "a.sh": ("sh",)}
SHOW = 'show() { for word in "$@"; do echo "<$word>"; done; }\n'


def fixed(name, code, **settings):
    return run(PinnedRocmPath, {name: code.replace("PIN", PIN)}, settings)


def output(folder, name, code, **variables):
    command = (tool(TOOLS[name][0]), *TOOLS[name][1:]) if name in TOOLS else (sys.executable,)
    environment = {key: value for key, value in os.environ.items() if key != "ROCM_PATH"} | variables
    done = subprocess.run([*command, name], cwd=make_files(folder, {name: code}), env=environment, capture_output=True)
    assert done.returncode == 0, code + done.stderr.decode()
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.cmake", 'set(A PIN/bin "-IPIN/include -LPIN/lib" -DB="PIN")\nmessage("${A}")\n'),
        ("a.cmake", 'set(ROCM_PATH PIN) # here\nset(A PIN/lib)\nmessage("${ROCM_PATH} ${A}")'),
        ("a.cmake", 'if(B)\n\tset(A PIN/a)\nelse()\n\tset(A PIN/b)\nendif()\nmessage("${A}")\n'),
        ("a.cmake", 'function(f)\r\n  set(A PIN/a)\r\n  message("${A}")\r\nendfunction()\r\nf()\r\n'),
        (
            "Makefile",
            "A := -IPIN/include \\\n  -LPIN/lib\nall:\n\t@basename -a $(A)/ 'PIN' >/dev/null; expr '$(A) PIN'\n",
        ),
        ("Makefile", "export ROCM_PATH := PIN\nA = PIN/lib\nall: ; @echo $$ROCM_PATH $(A)\n"),
        ("Makefile", "HIPCC ?= PIN/bin/hipcc\nall: ; @echo $(HIPCC)\n"),
        ("Makefile", "HIP_PATH ?= PIN/hip\nA = PIN/lib\nall: ; @echo $(HIP_PATH) $(A)\n"),
        ("Makefile", "ROCM_PATH ?= PIN\nA ?= PIN/lib\nall: ; @echo $(ROCM_PATH) $(A)\n"),
        ("a.cmake", 'set(CC PIN/bin/hipcc CACHE FILEPATH "")\nmessage("${CC}")\n'),
        ("a.cmake", 'set(ROOT PIN CACHE PATH "")\nset(A PIN/lib)\nmessage("${ROOT} ${A}")\n'),
        ("a.py", 'A = "PIN" + "/lib"\nprint(A)\n'),
        ("a.mk", "A = $(addprefix PIN/,a b)\ndefine B\nPIN/c\nendef\nall: ; @echo $(A) $(B)\n"),
        ("a.sh", SHOW + "show PIN/bin -IPIN/a:PIN/b \"x PIN\" 'PIN/c' 'PIN/$d' '$e PIN' PIN/*.so\n"),
        ("a.sh", SHOW + 'export ROCM_PATH=PIN\nA=${B:+$B:}PIN/bin:$B\nshow "$A" "$ROCM_PATH" "$(dirname PIN/a)"\n'),
        ("a.py", '"""Doc."""\nA = ["PIN", "-IPIN/a {0}", u\'PIN/b\', f"PIN/{1}", ("x " "PIN")]\nprint(A)\n'),
        ("a.py", 'import sys\ndef f():\n    return r"PIN/\\d"\nprint(f(), sys.argv)\n'),
        ("a.py", 'import sys\nA = "PIN/a"\nB = "PIN/b"\nprint(A, B)\n'),
        ("a.py", 'import ast\nA = "PIN/a"\nB = "PIN/b"\nprint(A, B)\n'),
        ("a.py", 'ROCM_PATH = "PIN"\nA = "PIN/a"\nprint(A, ROCM_PATH)\n'),
    ],
)
def test_rocm_path_is_followed_and_nothing_else_changes(tmp_path, name, code):
    outcome = fixed(name, code, **{"unsafe-fixes": False})
    assert not outcome.left, outcome.code
    before = output(tmp_path, name, code.replace("PIN", PIN))
    assert PIN in before
    assert output(tmp_path, name, outcome.code) == before
    if "?=" not in outcome.code:
        assert output(tmp_path, name, outcome.code, ROCM_PATH="") == before
    other = "/my/rocm" if "make" in TOOLS.get(name, ()) else "/my rocm"
    assert output(tmp_path, name, outcome.code, ROCM_PATH=other) == before.replace(PIN, other), outcome.code


def test_a_build_for_another_vendor_gets_no_rocm_path(tmp_path):
    outcome = fixed("a.cmake", 'if(AMD)\n  set(A PIN/a)\n  set(B PIN/b)\nendif()\nmessage("<${ROCM_PATH}>")\n')
    assert not outcome.left
    assert output(tmp_path, "a.cmake", outcome.code) == "<>\n"


QUIET = {
    "a.cmake": [
        "# PIN\n#[[\nPIN]]",
        'message(STATUS "see PIN")',
        'set(ROCM_PATH "PIN" CACHE PATH "")',
        "if(DEFINED ENV{ROCM_PATH})\nset(A $ENV{ROCM_PATH})\nelse()\nset(A PIN)\nendif()",
        "set(A PIN)\nif(DEFINED ENV{ROCM_PATH})\nset(A $ENV{ROCM_PATH})\nendif()",
        "if(NOT A)\nset(A PIN)\nendif()",
        "if(EXISTS PIN)\nset(A PIN)\nendif()",
        "find_package(hip PATHS ${ROCM_PATH} PIN)",
        "find_package(hip PATHS ENV ROCM_PATH PIN)",
        "set(A ${STAGE}PIN /opt/rocm-${V} PIN${SUFFIX})",
        "file(REMOVE_RECURSE a PIN)",
        "add_custom_target(a COMMAND ${CMAKE_COMMAND} -E rm -r PIN)",
    ],
    "cluster-rocm@6.0.2.cmake": ['set(CMAKE_C_COMPILER "PIN/llvm/bin/amdclang" CACHE PATH "")'],
    "host-configs/cluster.cmake": ['set(CMAKE_C_COMPILER "PIN/llvm/bin/amdclang" CACHE PATH "")'],
    "Makefile": [
        "HIP_PATH ?= PIN/hip # PIN",
        "TOOLKIT ?= PIN",
        "A = $(if $(ROCM_PATH),$(ROCM_PATH),PIN)",
        "A = $(firstword $(wildcard /opt/rocm PIN))",
        "ifndef A\nA = PIN\nendif",
        "ifeq ($(A),PIN)\n$(error not PIN)\nendif",
        "all:\n\t@echo see PIN\n\t# PIN\n\tsudo rm -r PIN\n\t$(RM) PIN\n\tcc -I$${ROCM_PATH:-PIN}",
        "OLD = PIN\nclean:\n\trm -rf $(OLD)",
    ],
    "a.sh": [
        '# PIN\n: "${A:=PIN}"\necho "see PIN" >&2\ncat <<E\nPIN\nE',
        '[ -z "$A" ] && A=PIN',
        'if [ -n "$ROCM_PATH" ]; then A=$ROCM_PATH; else A=PIN; fi',
        "if [ -d PIN ]; then A=PIN; fi",
        "for a in /opt/rocm PIN; do :; done",
        "case $A in rocm-6.0.2) B=PIN;; PIN) ;; esac",
        "sudo rm -rf PIN; ln -s PIN /opt/rocm; echo 6 > PIN/.info/version; sudo -E /bin/mv PIN a",
        'OLD=PIN\nrm -rf "$OLD"',
        'FALLBACK=PIN\nA="${ROCM_PATH:-$FALLBACK}"',
        'ls "$ROOT"PIN ./aPIN /opt/rocm-6.0.* PIN*',
    ],
    "a.py": [
        '"""PIN"""\n# PIN\nprint("PIN")\nraise E(f"PIN {a}")',
        'a = os.environ.get("ROCM_PATH", "PIN")\nb = os.getenv("B") or "PIN"',
        'DEFAULT = "PIN"\na = os.getenv("ROCM_PATH", DEFAULT)',
        'a = os.environ["ROCM_PATH"] if "ROCM_PATH" in os.environ else "PIN"',
        'try:\n    a = os.environ["ROCM_PATH"]\nexcept KeyError:\n    a = "PIN"',
        'def f():\n    if a := os.getenv("ROCM_PATH"):\n        return a\n    return "PIN"',
        'for a in ("/opt/rocm", "PIN"): pass',
        'shutil.rmtree("PIN")\nrun(["sudo", "rm", "-r", "PIN"])\nsystem("rm -r PIN")',
        'def f(a="PIN"):\n    return a == "PIN", root + "PIN"',
    ],
    "Dockerfile": ["# PIN\nARG ROCM=PIN\nRUN a && \\\n  ln -s PIN /opt/rocm\nENV A=${B:-PIN}"],
}


@pytest.mark.parametrize(("name", "code"), [(name, code) for name in QUIET for code in QUIET[name]])
def test_quiet(name, code):
    assert fixed(name, code).findings == []


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.cmake", "set(A [[PIN]])"),
        ("a.sh", "cat >a <<'E'\nPIN\nE\n"),
        ("a.sh", "A=$'PIN'"),
        ("a.py", 'a = b"PIN"'),
        ("Makefile", "ROCM_PATH = PIN/hip"),
        ("Dockerfile", "ENV A=PIN"),
        (".github/workflows/a.yml", "steps:\n  - run: PIN/bin/hipcc a.cu"),
    ],
)
def test_only_reported(name, code):
    [finding] = fixed(name, code).findings
    assert finding.advice and not finding.fix


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.cmake", "set(ROCM_PATH /usr)\nset(A PIN)"),
        ("a.cmake", "set(A PIN)\nif(ROCM_PATH)\nenable_language(HIP)\nendif()"),
        ("a.cmake", "set(CMAKE_INSTALL_PREFIX PIN)"),
        ("a.sh", "cat <<E >a\nPIN\nE\n"),
        ("a.sh", "echo 'PATH=PIN/bin' >> ~/.profile"),
        ("a.sh", "ROCM_PATH=/usr\nA=PIN"),
        ("a.sh", "module load rocm/6.0.2\nA=PIN"),
        ("a.sh", "A=PIN B=/opt/rocm-5.7.1"),
        ("a.sh", "ssh host PIN/bin/rocminfo"),
        ("Makefile", "all:\n\tcp a PIN/lib"),
        ("a.py", 'shutil.copy(a, "PIN/lib")'),
    ],
)
def test_unsafe(name, code):
    outcome = fixed(name, code)
    assert {item.fix.safety for item in outcome.findings} == {Safety.UNSAFE}
    assert not outcome.left
