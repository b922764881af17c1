from collections.abc import Iterator

from portfix.api import (
    Conditional,
    CppCodemod,
    CppFile,
    Example,
    Finding,
    Fix,
    Severity,
    Span,
    Spanned,
    contains,
    lexer,
)

from ..analyses.branches.arch_branches import is_idle, knows_of_amd, taken_on_amd
from ..analyses.branches.arch_guard import DEVICE_PASS, ArchGuard, Enabling
from ..analyses.branches.arch_terms import ARCH
from ..analyses.branches.feature_macros import feature_macro

_HOPPER_AND_LATER = range(900, 2000)
_NOTHING_TO_RUN = f"`{ARCH}` is not defined on AMD, which is left with nothing to run here"


class CudaArchGuard(CppCodemod):
    """A test of `__CUDA_ARCH__` makes AMD skip the code that NVIDIA's GPUs run.

    HIP does not define the macro, so `#if __CUDA_ARCH__ >= 300` is false and a kernel can compile to nothing,
    without a warning.

    If all that the branch holds is portable, or has a fix, the fix enables it for HIP's device pass. Only the
    terms about the architecture change, so the project's own switches keep their say. That is
    safe where AMD is left with nothing to run, and unsafe where it has a fallback or the rest of a function.
    If the branch is for NVIDIA alone, a fallback is kept in silence; without one it is an error. In a
    project that builds for AMD already, a branch is left alone if it has a fallback, holds what only NVIDIA has, or
    is for Hopper and later.
    """

    name = "cuda-arch-guard"
    group = "preprocessor"
    needless_with_toolkit = True
    triggers = (ARCH.encode(), b"__global__", b"__device__")
    in_sight = (ARCH,)
    reports_unparsed = False
    commit = """Let HIP compile code behind __CUDA_ARCH__ tests

    nvcc takes the branches that it took. HIP's device pass now takes the one that NVIDIA's GPUs run.
    """
    examples = (
        Example(
            """
            __global__ void mark(int* out) {
            #if __CUDA_ARCH__ >= 300
              *out = 1;
            #endif
            }
            """,
            """
            __global__ void mark(int* out) {
            #if __CUDA_ARCH__ >= 300 || defined(__HIP_DEVICE_COMPILE__)
              *out = 1;
            #endif
            }
            """,
        ),
        Example.clean(
            """
            __device__ void copy(int* to, const int* from) {
            #if __CUDA_ARCH__ >= 800
              __pipeline_memcpy_async(to, from, 4);
            #else
              *to = *from;
            #endif
            }
            """
        ),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not file.outline.conditionals or file.macros_named(ARCH):
            return
        for chain in file.outline.conditionals:
            tests = [branch.directive for branch in chain.branches]
            if chain.endif is None or knows_of_amd(tests) or not file.is_live(tests[0]).possible:
                continue
            extent = Span(tests[0].start_byte, chain.endif.end_byte)
            if any(token.text == ARCH for test in tests for token in test.tokens):
                yield from self._check_chain(chain, extent, file)
            else:
                yield from self._check_feature_test(chain, extent, file)

    def _check_feature_test(self, chain: Conditional, extent: Span, file: CppFile) -> Iterator[Finding]:
        macro = feature_macro(chain, file)
        if macro and _leaves_nothing(chain, extent, file):
            place = f"{macro.outline.source.path.name}:{macro.outline.source.line_number(macro.start_byte)}"
            advice = f"Define `{macro.name}` under `{DEVICE_PASS}` too if this is portable, or write an `#else`"
            message = f"`{macro.name}` ({place}) depends on `{ARCH}`, so AMD is left with nothing to run here"
            yield self.finding(chain.branches[0].directive, message, advice=advice)

    def _check_chain(self, chain: Conditional, extent: Span, file: CppFile) -> Iterator[Finding]:
        texts = (file.outline.code[branch.start_byte : branch.end_byte] for branch in chain.branches)
        if any(text.count(b"{") != text.count(b"}") for text in texts):
            return  # It opens or closes a block together with another chain, and cannot be judged alone.
        guard = ArchGuard(chain, extent, file)
        if guard.function and _has_an_amd_branch(chain, file):
            return
        where, outcome = chain.branches[0].directive, guard.search()
        if self.settings.is_ported and _is_meant_for_nvidia(chain, outcome, file):
            return
        if isinstance(outcome, Enabling):
            yield self._enabling(where, outcome.fix, outcome.stranded)
        elif outcome and outcome.is_stranded:
            advice = f"The branch needs {outcome.need}. Write an `#else` for AMD, or keep the file out of the AMD build"
            yield self.finding(where, _NOTHING_TO_RUN, advice=advice)

    def _enabling(self, where: Spanned, fix: Fix, stranded: list[bool]) -> Finding:
        """`stranded` tells, for each setting of the switches, whether AMD has nothing to run."""
        if not all(stranded):
            fix = fix.unsafe_if("AMD runs other code here today, and that may be what is wanted")
        if any(stranded):
            return self.finding(where, _NOTHING_TO_RUN, fix=fix)
        message = f"`{ARCH}` is not defined on AMD, which skips a branch that it could run"
        return self.finding(where, message, fix=fix, severity=Severity.WARNING)


def _is_meant_for_nvidia(chain: Conditional, outcome: object, file: CppFile) -> bool:
    """A port runs on its fallbacks, and does without what only NVIDIA has."""
    if not isinstance(outcome, Enabling) or any(contains(chain.branches[0], item) for item in _asm_words(file)):
        return True
    if _asks_for_hopper(chain):
        return True
    return not any(outcome.stranded) and not is_idle(taken_on_amd(chain, file), file)


def _asks_for_hopper(chain: Conditional) -> bool:
    """Most of NVIDIA's own GPUs skip such a branch, so the project has a way round it."""
    numbers = filter(None, (lexer.integer_literal(token.text) for token in chain.branches[0].directive.tokens))
    return min((number[0] for number in numbers), default=0) in _HOPPER_AND_LATER


def _asm_words(file: CppFile) -> Iterator[Spanned]:
    return (word for name in ("asm", "__asm__") for word in lexer.find_word(file.outline.code, name))


def _has_an_amd_branch(chain: Conditional, file: CppFile) -> bool:
    """Whether the chain stands in a branch for AMD, or the branch that AMD takes holds one."""
    own = taken_on_amd(chain, file)
    inside = (item for item in file.outline.opened_by if own and contains(own, item))
    return file.is_amd_only(chain.branches[0].directive) or knows_of_amd(inside)


def _leaves_nothing(chain: Conditional, extent: Span, file: CppFile) -> bool:
    """Whether a function does something on NVIDIA, and nothing on AMD."""
    if not is_idle(taken_on_amd(chain, file), file) or is_idle(chain.branches[0], file):
        return False
    return ArchGuard(chain, extent, file).fills_a_function
