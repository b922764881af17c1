"""What holds for every rule."""

import pytest
from support.command import REPOSITORY, make_files
from support.compilers import ROCM, hipcc, hiprtc, host_compiler, nvcc, passing

from portfix.engine.registry import Registry
from portfix.report.catalogue import all_pages
from portfix.testing import run, verify_example
from portfix.toolkit.sources import assembled

RULES = Registry.installed().rules
HELPERS = sorted((REPOSITORY / "portfix/toolkit/include/helpers").glob("*.h"))


@pytest.mark.parametrize(
    ("rule", "example"),
    [pytest.param(rule, item, id=f"{rule.name}-{at}") for rule in RULES for at, item in enumerate(rule.examples)],
)
def test_example(rule, example):
    verify_example(rule, example)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_rule_is_documented(rule):
    assert rule.summary().endswith(".")
    assert "\n\n" in rule.__doc__
    assert {example.is_clean for example in rule.examples} == {True, False}
    assert rule.__module__.split(".")[1] == rule.group


def test_rule_pages_are_current():
    written = {path.name: path.read_text(encoding="utf-8") for path in (REPOSITORY / "docs" / "rules").glob("*.md")}
    assert written == all_pages(RULES), "run `make docs`"


@pytest.fixture
def every_helper_twice(tmp_path):
    make_files(tmp_path, {path.name: assembled(path) for path in HELPERS})
    includes = "".join(f'#include "{path.name}"\n' for path in HELPERS)
    return make_files(tmp_path, {"all.cu": includes * 2}) / "all.cu"


@pytest.mark.parametrize("compiler", ROCM)
def test_helpers_compile_on_rocm(every_helper_twice, compiler):
    passing(hipcc(compiler, every_helper_twice, "-Wall", "-Wextra", "-Werror"))


def test_helpers_compile_with_the_other_compilers(every_helper_twice):
    passing(hiprtc(every_helper_twice))
    passing(nvcc(every_helper_twice, "-Werror", "all-warnings"))
    passing(host_compiler(every_helper_twice, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-x", "c++"))


@pytest.mark.parametrize("name", ["k.cu", "K.CU", "k.Hip"])
def test_the_case_of_an_extension_changes_no_finding(name):
    code = "long long f(long long a, long long b) { return min(a, b); }\nunsigned g(unsigned a) { return umin(a, 1); }"
    assert [item.rule for item in run(RULES, {name: code}).findings] == ["host-min-max-truncation", "missing-intrinsic"]
