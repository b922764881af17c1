from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, RocmRange, Span
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token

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
    directive = outline.directive_at(word.start_byte)
    own = outline.opened_by.get(directive) if directive else None
    for branch in (*filter(None, [own]), *outline.branches_around(word.start_byte)):
        branches = branch.conditional.branches
        if any(token.text in WAVE_MACROS for item in branches for token in item.directive.tokens):
            chain = outline.tokens(Span(branches[0].directive.start_byte, branches[-1].end_byte))
            usual = file.settings.helper_prefix.usual
            others = {usual(token.text) for token in chain} - {*WAVE_MACROS, "PORTFIX_AMD_WAVE_SIZE"}
            is_test = any(
                "defined" in file.text(item.directive) or item.directive.keyword.endswith("def") for item in branches
            )
            if is_test and ("warpSize" in others or any(map(ARCHITECTURE_MACRO.fullmatch, others))):
                return True
    return False
