from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Macro, Span, lexer

_KERNEL = """
__global__ void fill(int* p) {
  UNROLL
  for (int i = 0; i < 4; ++i) p[i] = i;
}"""


class PragmaInMacro(CppCodemod):
    """A macro's body is a `#pragma`.

    nvcc preprocesses a file twice, and finds a directive the second time. clang finds a stray `#`. The fix gives AMD
    the same pragma as a `_Pragma`. NVIDIA keeps its definition, since MSVC's traditional preprocessor has no `_Pragma`.
    """

    name = "pragma-in-macro"
    group = "preprocessor"
    triggers = (b"pragma",)
    reports_unparsed = False
    commit = """Give AMD a _Pragma where a macro's body is a #pragma

    Only nvcc reads a directive in a macro's expansion, and it keeps its definition.
    """
    examples = (
        Example(
            "#define UNROLL #pragma unroll 2" + _KERNEL,
            '#ifdef __HIP__\n#define UNROLL _Pragma("unroll 2")\n#else\n#define UNROLL #pragma unroll 2\n#endif'
            + _KERNEL,
        ),
        Example.clean('#define UNROLL _Pragma("unroll")' + _KERNEL),
        Example.clean("#define QUOTED(pragma) #pragma"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for macro in file.outline.macros:
            is_pragma = file.outline.code.startswith(b"#", macro.body.start_byte) and macro.parameters is None
            if is_pragma and [token.text for token in macro.body_tokens[:2]] == ["#", "pragma"]:
                fix = Fix.safe(*_with_amd_branch(macro, file), title="Add a `_Pragma` for AMD")
                yield self.finding(macro.body, f"only nvcc reads the `#pragma` in `{macro.name}`", fix=fix)


def _with_amd_branch(macro: Macro, file: CppFile) -> tuple[Edit, Edit]:
    indent = file.source.indent_at(macro.start_byte)
    pragma = f"_Pragma({lexer.string_literal(_text_of(macro))})"
    amd = f"#ifdef __HIP__\n{indent}#define {macro.name} {pragma}\n{indent}#else\n{indent}"
    return Edit.before(macro, amd), Edit.after(Span(macro.start_byte, macro.line_end), f"\n{indent}#endif")


def _text_of(macro: Macro) -> str:
    """What follows `#pragma`, on one line and without comments."""
    text, end = "", macro.body.start_byte
    for token in macro.body_tokens[2:]:
        text += token.text if token.start_byte == end else f" {token.text}"
        end = token.end_byte
    return text.strip()
