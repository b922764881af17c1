from collections.abc import Iterator
from itertools import pairwise

from portfix.api import CppCodemod, CppFile, Directive, Edit, Example, Finding, Fix, RocmRange

_WORD = "__noinline__"
_PROBE = "#if __has_attribute(%s)\n#define COLD __attribute__((noinline))\n#endif"
_HIP = "#include <hip/hip_runtime.h>\n"


class NoinlineMacro(CppCodemod):
    """`__noinline__` is probed for as an attribute, after HIP's headers have defined it as nothing.

    Before ROCm 7.2 they do that for a host compiler such as g++, which then finds an empty `__has_attribute()`.
    The fix uses the attribute's other spelling, `noinline`.
    """

    name = "noinline-macro"
    group = "preprocessor"
    rocm = RocmRange.parse("<7.2")
    triggers = (_WORD.encode(),)
    diagnostics = ('macro "__has_attribute" requires an identifier',)
    reports_unparsed = False
    checks_strings = False
    commit = """Probe for noinline by a name that HIP leaves alone

    Both spellings name the same attribute.
    """
    examples = (
        Example(_HIP + _PROBE % _WORD, _HIP + _PROBE % "noinline", file="host.cpp"),
        Example.clean(_PROBE % _WORD + f"\n{_HIP}", file="host.cpp"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        tests = [item for item in file.outline.directives if item.keyword in ("if", "elif")]
        for test in tests:
            for (callee, _), (opening, word) in pairwise(pairwise(test.tokens)):
                is_probe = (opening.text, word.text) == ("(", _WORD) and "__has_attribute" in _words(callee.text, file)
                if is_probe and _follows_hip(test, file):
                    fix = Fix.safe(Edit.replace(word, "noinline"), title="Write `noinline`")
                    yield self.finding(word, f"HIP's headers define `{_WORD}` as nothing for g++", fix=fix)


def _words(name: str, file: CppFile) -> set[str]:
    return {name, *(token.text for macro in file.macros_named(name) for token in macro.body_tokens)}


def _follows_hip(test: Directive, file: CppFile) -> bool:
    """Whether some source for the host compiler includes HIP before it gets to a test."""
    sources = (item for item in (file, *file.includers) if not item.is_header)
    return any(_includes_hip_before(test, file, unit) for unit in sources if unit.path.suffix not in (".cu", ".hip"))


def _includes_hip_before(test: Directive, file: CppFile, unit: CppFile) -> bool:
    graph = unit.project.graph
    for include in unit.outline.includes:
        header = graph.resolve(include)
        reached = [unit.project.file(path) for path in graph.included_by([header])] if header else []
        if file in reached or (unit is file and include.start_byte > test.start_byte):
            return False
        indirect = (item for owner in reached for item in owner.outline.includes)
        if any(item.name.startswith("hip/") for item in (include, *indirect)):
            return True
    return False
