from collections.abc import Iterator, Sequence

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Severity, Span, field
from portfix.core.model import Spanned, contains
from portfix.languages.cpp.preprocessing.outline import Branch, Conditional

from ..analyses.branches.arch_branches import GENERATIONS, Trial, is_idle, knows_of_amd, taken_on_amd
from ..analyses.branches.arch_terms import ARCH, ArchTest
from ..analyses.branches.feature_macros import feature_macro

_NOTHING_TO_RUN = f"`{ARCH}` is not defined on AMD, which is left with nothing to run here"
_OLDEST_CURRENT = 800
_DEVICE_PASS = "__HIP_DEVICE_COMPILE__"


class CudaArchGuard(CppCodemod):
    """A test of `__CUDA_ARCH__` makes AMD skip the code that NVIDIA's GPUs run.

    HIP does not define the macro, so `#if __CUDA_ARCH__ >= 300` is false and a kernel can compile to nothing,
    without a warning.

    If all that the branch holds is portable, or has a fix, the fix enables it for HIP's device pass. Only the
    terms about the architecture change, so the project's own switches keep their say. That is
    safe where AMD is left with nothing to run, and unsafe where it has a fallback or the rest of a function.
    If the branch is for NVIDIA alone, a fallback is kept in silence; without one it is an error.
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
            elif (macro := feature_macro(chain, file)) and _leaves_nothing(chain, extent, file):
                place = f"{macro.outline.source.path.name}:{macro.outline.source.line_number(macro.start_byte)}"
                advice = f"Define `{macro.name}` under `{_DEVICE_PASS}` too if this is portable, or write an `#else`"
                message = f"`{macro.name}` ({place}) depends on `{ARCH}`, so AMD is left with nothing to run here"
                yield self.finding(tests[0], message, advice=advice)

    def _check_chain(self, chain: Conditional, extent: Span, file: CppFile) -> Iterator[Finding]:
        texts = (file.outline.code[branch.start_byte : branch.end_byte] for branch in chain.branches)
        if any(text.count(b"{") != text.count(b"}") for text in texts):
            return  # It opens or closes a block together with another chain, and cannot be judged alone.
        where, around = chain.branches[0].directive, file.trees.node_at(extent)
        function = file.function_around(around) if around else None
        if function and _has_an_amd_branch(chain, file):
            return
        body = field(function, "body")
        is_alone = body is None or all(is_idle(part, file) for part in _outside(extent, body))

        def gives_up(own: Branch | None) -> bool:
            return own is not None and is_idle(own, file) and bool(file.tokens(own))

        def is_stranded(own: Branch | None) -> bool:
            return gives_up(own) or (is_alone and is_idle(own, file))

        obstacle = None
        for generation in GENERATIONS:
            test = ArchTest(chain, generation, file)
            splits = [
                split
                for split in test.splits()
                if (gives_up(split.amd) or not is_idle(split.nvidia, file))
                and (function or (is_idle(split.amd, file) and _holds_a_kernel(chain, split.amd, file)))
            ]
            if not splits:
                # An older GPU's branch matters only where AMD has nothing, and can take no current one.
                if is_idle(taken_on_amd(chain, file), file) and (obstacle or generation > _OLDEST_CURRENT):
                    continue
                break
            trial, wanted = Trial(file, f"{ARCH}={generation}"), list(dict.fromkeys(item.nvidia for item in splits))
            stranded = [is_stranded(split.amd) for split in splits]
            if not any(stranded) and any(token.text == "asm" for item in wanted if item for token in file.tokens(item)):
                return  # Translated PTX is no better than the code that AMD has.
            if found := next(filter(None, (trial.obstacle(branch) for branch in wanted if branch)), None):
                obstacle = obstacle or (found, any(stranded))
            elif any(wanted) or not obstacle:
                edits = list(test.edits(_macro_for(chain, wanted, file)))
                for other in dict.fromkeys(item.conditional for item in trial.needed if item.conditional is not chain):
                    needed = [item for item in trial.needed if item.conditional is other]
                    edits += ArchTest(other, generation, file).edits(_macro_for(other, needed, file))
                fix = Fix.safe(*edits, title="Take NVIDIA's branch on AMD too")
                if edits:
                    yield self._enabling(where, fix.unsafe_if(trial.doubt).unsafe_if(test.doubt), stranded)
                return
        if obstacle and obstacle[1]:
            advice = f"The branch needs {obstacle[0]}. Write an `#else` for AMD, or keep the file out of the AMD build"
            yield self.finding(where, _NOTHING_TO_RUN, advice=advice)

    def _enabling(self, where: Spanned, fix: Fix, stranded: list[bool]) -> Finding:
        """`stranded` tells, for each setting of the switches, whether AMD has nothing to run."""
        if not all(stranded):
            fix = fix.unsafe_if("AMD runs other code here today, and that may be what is wanted")
        if any(stranded):
            return self.finding(where, _NOTHING_TO_RUN, fix=fix)
        message = f"`{ARCH}` is not defined on AMD, which skips a branch that it could run"
        return self.finding(where, message, fix=fix, severity=Severity.WARNING)


def _has_an_amd_branch(chain: Conditional, file: CppFile) -> bool:
    """Whether the chain stands in a branch for AMD, or the branch that AMD takes holds one."""
    own = taken_on_amd(chain, file)
    inside = (item for item in file.outline.opened_by if own and contains(own, item))
    return file.is_amd_only(chain.branches[0].directive) or knows_of_amd(inside)


def _leaves_nothing(chain: Conditional, extent: Span, file: CppFile) -> bool:
    """Whether a function does something on NVIDIA, and nothing on AMD."""
    if not is_idle(taken_on_amd(chain, file), file) or is_idle(chain.branches[0], file):
        return False
    around = file.trees.node_at(extent)
    body = field(file.function_around(around), "body") if around else None
    return body is not None and all(is_idle(part, file) for part in _outside(extent, body))


def _holds_a_kernel(chain: Conditional, own: Branch | None, file: CppFile) -> bool:
    """Outside functions, other definitions matter only if some code that is enabled needs them."""
    is_refused = own is not None and any(
        item.keyword == "error" and item.branch is own for item in file.outline.directives
    )
    return is_refused or any(token.text == "__global__" for branch in chain.branches for token in file.tokens(branch))


def _outside(extent: Span, body: Spanned) -> tuple[Span, Span]:
    return Span(body.start_byte, extent.start_byte), Span(extent.end_byte, body.end_byte)


def _macro_for(chain: Conditional, wanted: Sequence[Branch | None], file: CppFile) -> str:
    """Clang's host pass parses device code too, so it has to see the definitions that such code uses."""
    around = file.trees.node_at(Span(chain.branches[0].directive.start_byte, chain.branches[-1].end_byte))
    words = {token.text for branch in wanted if branch for token in file.tokens(branch)}
    is_definition = None in wanted or not words.isdisjoint(("__global__", "__device__"))
    return "__HIP__" if is_definition and not (around and file.function_around(around)) else _DEVICE_PASS
