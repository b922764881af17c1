from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Severity, Span
from portfix.languages.cpp.preprocessing.outline import Branch, Directive

from ..analyses.branches.arch_branches import Trial, knows_of_amd
from ..analyses.branches.arch_terms import ARCH
from ..analyses.branches.widening import extended
from ..migration import MIGRATED

_MACROS = ("__CUDACC__", "__NVCC__")
_HIP = "defined(__HIPCC__)"


class CudaCompilerGuard(CppCodemod):
    """A migrated tree tests `__CUDACC__` or `__NVCC__` to learn whether a GPU compiler is at work.

    HIP defines neither, so kernels vanish, `__host__ __device__` is dropped, and host stand-ins collide with
    HIP's own. The fix lets `__HIPCC__` pass the test too. A branch that holds something of NVIDIA's alone, such
    as PTX or only its pragmas, is left as it is.
    """

    name = "cuda-compiler-guard"
    group = "preprocessor"
    needs_migration = True
    needless_with_toolkit = True
    triggers = tuple(name.encode() for name in _MACROS)
    reports_unparsed = False
    commit = """Let HIP pass the tests for a GPU compiler

    nvcc and host compilers do not define `__HIPCC__`, so they take the branches that they took.
    """
    examples = (
        Example(
            "#ifdef __CUDACC__\n#define HD __host__ __device__\n#else\n#define HD\n#endif",
            "#if defined(__CUDACC__) || defined(__HIPCC__)\n#define HD __host__ __device__\n#else\n#define HD\n#endif",
            beside=MIGRATED,
        ),
        Example("#ifdef __NVCC__\n#pragma nv_diag_suppress 177\n#endif", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for chain in file.outline.conditionals:
            tests = [branch.directive for branch in chain.branches]
            words = {token.text for test in tests for token in test.tokens}
            if words.isdisjoint(_MACROS) or ARCH in words or knows_of_amd(tests) or not file.is_live(tests[0]).possible:
                continue
            trial = Trial(file, *(f"{name}=1" for name in _MACROS))
            gained = [item for item in chain.branches if trial.takes(item) and not file.is_live(item).possible]
            lost = [item for item in chain.branches if file.is_live(item).possible and not trial.takes(item)]
            if not any(_has_effect(item, file) for item in (*gained, *lost)):
                continue
            message = "HIP does not define this macro, and takes the branch for a host compiler"
            where = next(token for test in tests for token in test.tokens if token.text in _MACROS)
            obstacle = next(filter(None, (_nvidia_syntax(item, file) or trial.obstacle(item) for item in gained)), None)
            if not obstacle:
                fix = Fix.safe(*(edit for test in tests for edit in _edits(test, file)), title="Let HIP pass the test")
                yield self.finding(where, message, fix=fix.unsafe_if(trial.doubt))
            elif any(token.text == "__global__" for item in gained for token in file.tokens(item)):
                advice = f"The other branch needs {obstacle}. Port that, then add `|| {_HIP}`"
                yield self.finding(where, message, advice=advice, severity=Severity.WARNING)


def _has_effect(branch: Branch, file: CppFile) -> bool:
    """False if it holds nothing but pragmas."""
    directives = (file.outline.directive_at(token.start_byte) for token in file.tokens(branch))
    return any(item is None or item.keyword in ("define", "include", "error") for item in directives)


def _nvidia_syntax(branch: Branch, file: CppFile) -> str | None:
    text = file.text(branch)
    return next(
        (
            f"`{word}`"
            for word in ("nv_exec_check", "nv_diag", "hd_warning_disable", "__nv_is_")
            if word in text and "Pragma" in text
        ),
        None,
    )


def _edits(test: Directive, file: CppFile) -> Iterator[Edit]:
    tokens = test.tokens
    words = [token.text for token in tokens if token.text not in ("defined", "(", ")")]
    if len(words) - words.count("!") == 1 and words[-1] in _MACROS:
        is_negated = test.keyword.endswith("ndef") or "!" in words
        yield from extended(test, f"&& !{_HIP}" if is_negated else f"|| {_HIP}", file)
        return
    texts = [token.text for token in tokens]
    for at in (at for at, text in enumerate(texts) if text in _MACROS):
        is_called = texts[max(0, at - 2) : at] == ["defined", "("]
        first = at - 2 if is_called else at - (texts[at - 1 : at] == ["defined"])
        yield from Edit.wrap(Span(tokens[first].start_byte, tokens[at + is_called].end_byte), "(", f" || {_HIP})")
