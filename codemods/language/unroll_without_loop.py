from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, lexer
from portfix.languages.cpp.editing import removal

_MAY_BEGIN_A_LOOP = ("for", "while", "do", "_Pragma", "[")


class UnrollWithoutLoop(CppCodemod):
    """`#pragma unroll` stands before something that is no loop.

    nvcc passes over it, and clang stops. The fix removes it; move it to the loop instead if that is what was meant.
    """

    name = "unroll-without-loop"
    group = "language"
    triggers = (b"unroll",)
    diagnostics = ("expected a for, while, or do-while loop to follow '#pragma unroll'",)
    reports_unparsed = False
    commit = """Remove #pragma unroll where no loop follows

    clang rejects it, and nvcc passed over it.
    """
    examples = (
        Example(
            "__device__ void f(int* p) {\n#pragma unroll\n  *p = 1;\n}",
            "__device__ void f(int* p) {\n  *p = 1;\n}",
        ),
        Example.clean("__device__ void f(int* p) {\n#pragma unroll\n  for (int i = 0; i < 4; ++i) p[i] = 1;\n}"),
        Example.clean("__device__ void f(int* p) {\n#pragma unroll\n  FOR_EACH(i) p[i] = 1;\n}"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        outline, code = file.outline, file.outline.code_without_directives
        for pragma in outline.directives:
            if pragma.keyword != "pragma" or [token.text for token in pragma.tokens[:1]] != ["unroll"]:
                continue
            following = next(lexer.scan(code, code, pragma.line_end, len(code)), None)
            if not following or following.text in _MAY_BEGIN_A_LOOP or not file.in_same_branch(pragma, following):
                continue
            may_be_a_macro = following.text.isupper() or file.macros_named(following.text)
            is_next = not outline.code[pragma.line_end : following.start_byte].strip()
            if is_next and not may_be_a_macro:
                fix = Fix.safe(removal(pragma, file), title="Remove it")
                yield self.finding(pragma, "no loop follows this `#pragma unroll`", fix=fix)
