from collections.abc import Iterator, Sequence

from portfix.api import Branch, CppCodemod, CppFile, Edit, Example, Finding, Fix, RocmRange, Span, Token, lexer

from ..analyses.warps.host_reach import word_may_reach_host
from ..analyses.warps.names import ARCHITECTURE_MACRO, WAVE_MACROS
from ..analyses.warps.size_uses import HOST_ADVICE
from ..helpers import WAVE_SIZE


class WavefrontSizeMacro(CppCodemod):
    """`__AMDGCN_WAVEFRONT_SIZE` is gone in ROCm 7, and silently 0 in `#if`.

    The fix uses `PORTFIX_AMD_WAVE_SIZE`, which is 64 or 32 by the architecture and, like the old macro, not
    defined on NVIDIA. The host pass cannot know the architecture, so there is no fix where the value may get
    to host code. A test that falls back on `__GFX9__` or on `warpSize` is left alone.
    """

    name = "wavefront-size-macro"
    group = "warp"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=7")
    triggers = (b"__AMDGCN_WAVEFRONT_SIZE",)
    diagnostics = ("use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'",)
    reports_unparsed = False
    commit = """Replace __AMDGCN_WAVEFRONT_SIZE

    The new macro has the old one's value in device code and, like it, is not defined on NVIDIA.
    """
    examples = (
        Example(
            """
            __device__ int fold(int v) {
            #if __AMDGCN_WAVEFRONT_SIZE == 64
              v += __shfl_xor(v, 32);
            #endif
              return v;
            }
            """,
            """
            __device__ int fold(int v) {
            #if PORTFIX_AMD_WAVE_SIZE == 64
              v += __shfl_xor(v, 32);
            #endif
              return v;
            }
            """,
        ),
        Example.clean(
            """
            #if defined(__AMDGCN_WAVEFRONT_SIZE)
            #define LANES __AMDGCN_WAVEFRONT_SIZE
            #elif defined(__GFX9__)
            #define LANES 64
            #else
            #define LANES 32
            #endif
            """
        ),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for name in WAVE_MACROS:
            if file.macros_named(name):
                continue
            for word in lexer.find_word(file.outline.code, name):
                if _has_fallback(word, file):
                    continue
                message = f"`{name}` is not defined in ROCm 7"
                if word_may_reach_host(word, file):
                    yield self.finding(word, message, advice=HOST_ADVICE)
                else:
                    edit = Edit.replace(word, "PORTFIX_AMD_WAVE_SIZE")
                    yield self.finding(
                        word, message, fix=Fix.safe(edit, title="Use `PORTFIX_AMD_WAVE_SIZE`", needs=[WAVE_SIZE])
                    )


def _has_fallback(word: Token, file: CppFile) -> bool:
    outline = file.outline
    around = list(outline.branches_around(word.start_byte))
    directive = outline.directive_at(word.start_byte)
    if directive and directive in outline.opened_by:
        around.append(outline.opened_by[directive])
    return any(_falls_back(branch.conditional.branches, file) for branch in around)


def _falls_back(branches: Sequence[Branch], file: CppFile) -> bool:
    """Whether an `#if` chain asks if the macro is there, and has another source for the size."""
    tests = [branch.directive for branch in branches]
    if not any(token.text in WAVE_MACROS for test in tests for token in test.tokens):
        return False
    if not any("defined" in file.text(test) or test.keyword.endswith("def") for test in tests):
        return False
    tokens = file.outline.tokens(Span(tests[0].start_byte, branches[-1].end_byte))
    words = {file.settings.helper_prefix.usual(token.text) for token in tokens}
    others = words - {*WAVE_MACROS, "PORTFIX_AMD_WAVE_SIZE"}
    return "warpSize" in others or any(map(ARCHITECTURE_MACRO.fullmatch, others))
