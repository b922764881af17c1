from collections.abc import Iterator, Sequence

from portfix.api import Branch, CppCodemod, CppFile, Directive, Edit, Example, Finding, Fix, Severity, Span, Token

from ..analyses.branches.arch_branches import Trial, has_kernel, knows_of_amd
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
            tokens = [token for test in tests for token in test.tokens]
            where = next((token for token in tokens if token.text in _MACROS), None)
            if where is None or any(token.text == ARCH for token in tokens):
                continue
            if not knows_of_amd(tests) and file.is_live(tests[0]).possible:
                yield from self._check_chain(chain.branches, where, file)

    def _check_chain(self, branches: Sequence[Branch], where: Token, file: CppFile) -> Iterator[Finding]:
        trial = Trial(file, *(f"{name}=1" for name in _MACROS))
        changed = [item for item in branches if trial.takes(item) != file.is_live(item).possible]
        if not any(_has_effect(item, file) for item in changed):
            return
        gained = [item for item in changed if trial.takes(item)]
        message = "HIP does not define this macro, and takes the branch for a host compiler"
        obstacle = _first_obstacle(gained, trial, file)
        if not obstacle:
            edits = (edit for branch in branches for edit in _edits(branch.directive, file))
            fix = Fix.safe(*edits, title="Let HIP pass the test")
            yield self.finding(where, message, fix=fix.unsafe_if(trial.doubt))
        elif any(has_kernel(branch, file) for branch in gained):
            advice = f"The other branch needs {obstacle}. Port that, then add `|| {_HIP}`"
            yield self.finding(where, message, advice=advice, severity=Severity.WARNING)


def _first_obstacle(branches: list[Branch], trial: Trial, file: CppFile) -> str | None:
    for branch in branches:
        if obstacle := _nvidia_syntax(branch, file) or trial.obstacle(branch):
            return obstacle
    return None


def _has_effect(branch: Branch, file: CppFile) -> bool:
    """False if it holds nothing but pragmas."""
    directives = (file.outline.directive_at(token.start_byte) for token in file.tokens(branch))
    return any(item is None or item.keyword in ("define", "include", "error") for item in directives)


def _nvidia_syntax(branch: Branch, file: CppFile) -> str | None:
    text = file.text(branch)
    if "Pragma" not in text:
        return None
    for word in ("nv_exec_check", "nv_diag", "hd_warning_disable", "__nv_is_"):
        if word in text:
            return f"`{word}`"
    return None


def _edits(test: Directive, file: CppFile) -> Iterator[Edit]:
    tokens = test.tokens
    words = [token.text for token in tokens if token.text not in ("defined", "(", ")")]
    if len(words) - words.count("!") == 1 and words[-1] in _MACROS:
        is_negated = test.keyword.endswith("ndef") or "!" in words
        yield from extended(test, f"&& !{_HIP}" if is_negated else f"|| {_HIP}", file)
        return
    for at, token in enumerate(tokens):
        if token.text in _MACROS:
            yield from Edit.wrap(_term_at(at, tokens), "(", f" || {_HIP})")


def _term_at(at: int, tokens: Sequence[Token]) -> Span:
    """A macro's name, with the `defined` that it may have."""
    before = [token.text for token in tokens[:at]]
    first = last = at
    if before[-2:] == ["defined", "("]:
        first, last = at - 2, at + 1
    elif before[-1:] == ["defined"]:
        first = at - 1
    return Span(tokens[first].start_byte, tokens[last].end_byte)
