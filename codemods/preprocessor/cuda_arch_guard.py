from collections.abc import Iterator

from portfix.api import (
    Branch,
    Conditional,
    CppCodemod,
    CppFile,
    CppProject,
    Edit,
    Example,
    Finding,
    Fix,
    Severity,
    Source,
    Span,
    Spanned,
    Truth,
    contains,
    field,
)

from .arch_branches import ARCH, GENERATIONS, Trial, is_idle, knows_of_amd, taken_on_amd, taken_on_nvidia
from .feature_macros import feature_macro
from .widening import extended

_NOTHING_TO_RUN = f"`{ARCH}` is not defined on AMD, which is left with nothing to run here"
_DEVICE_PASS = "__HIP_DEVICE_COMPILE__"


class CudaArchGuard(CppCodemod):
    """A test of `__CUDA_ARCH__` makes AMD skip the code that NVIDIA's GPUs run.

    HIP does not define the macro, so `#if __CUDA_ARCH__ >= 300` is false and a kernel can compile to nothing,
    without a warning.

    If all that the branch holds is portable, or has a fix, the fix enables it for HIP's device pass. That is
    safe where AMD is left with nothing to run, and unsafe where it has a fallback or the rest of a function.
    If the branch is for NVIDIA alone, a fallback is kept in silence; without one it is an error.
    """

    name = "cuda-arch-guard"
    group = "preprocessor"
    needless_with_toolkit = True
    triggers = (ARCH.encode(), b"__global__", b"__device__")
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

    @staticmethod
    def may_find(source: Source, project: CppProject) -> bool:
        return project.graph.reaches(source.path, ARCH)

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
        own, where = taken_on_amd(chain, file), chain.branches[0].directive
        around = file.trees.node_at(extent)
        function = file.function_around(around) if around else None
        has_nothing = is_idle(own, file)
        if function and _has_an_amd_branch(chain, file):
            return
        if not function and not (has_nothing and _holds_a_kernel(chain, own, file)):
            return
        body = field(function, "body")
        vanishes = has_nothing and (body is None or all(is_idle(part, file) for part in _outside(extent, body)))
        gives_up = has_nothing and own is not None and bool(file.tokens(own))
        obstacle = None
        tried: list[Branch | None] = []
        for generation in GENERATIONS:
            branch = taken_on_nvidia(chain, generation, file)
            if branch is own or branch in tried or (is_idle(branch, file) and not gives_up):
                continue
            tried.append(branch)
            trial = Trial(file, f"{ARCH}={generation}")
            if branch and (found := trial.obstacle(branch)):
                obstacle = obstacle or found
            elif branch or not obstacle:
                yield self._enabling(where, chain, branch, trial, vanishes or gives_up, file)
                return
            if not has_nothing and any(
                taken_on_nvidia(chain, newer, file) is own for newer in GENERATIONS if newer > generation
            ):
                return
        if obstacle and (vanishes or gives_up):
            advice = f"The branch needs {obstacle}. Write an `#else` for AMD, or keep the file out of the AMD build"
            yield self.finding(where, _NOTHING_TO_RUN, advice=advice)

    def _enabling(
        self,
        where: Spanned,
        chain: Conditional,
        branch: Branch | None,
        trial: Trial,
        is_sure: bool,
        file: CppFile,
    ) -> Finding:
        edits = list(_edits(chain, branch, file))
        for other in dict.fromkeys(item for item in trial.needed if item.conditional is not chain):
            edits += _edits(other.conditional, other, file)
        fix = Fix.safe(*edits, title="Take NVIDIA's branch on AMD too").unsafe_if(trial.doubt)
        if is_sure:
            return self.finding(where, _NOTHING_TO_RUN, fix=fix)
        fix = fix.unsafe_if("AMD runs other code here today, and that may be what is wanted")
        return self.finding(
            where,
            f"`{ARCH}` is not defined on AMD, which skips a branch that it could run",
            fix=fix,
            severity=Severity.WARNING,
        )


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


def _edits(chain: Conditional, wanted: Branch | None, file: CppFile) -> Iterator[Edit]:
    """Makes AMD pass over the branches before `wanted`, and take that one."""
    around = file.trees.node_at(Span(chain.branches[0].directive.start_byte, chain.branches[-1].end_byte))
    words = {token.text for token in file.tokens(wanted)} if wanted else set()
    # Clang's host pass parses device code too, so it has to see the definitions that such code uses.
    is_definition = not (around and file.function_around(around)) and (
        wanted is None or words & {"__global__", "__device__"}
    )
    macro = "__HIP__" if is_definition else _DEVICE_PASS
    for branch in chain.branches:
        if branch is wanted:
            yield from extended(branch.directive, f"|| defined({macro})", file)
            return
        if file.holds(branch, file.amd, {}) is not Truth.NO:
            yield from extended(branch.directive, f"&& !defined({macro})", file)
