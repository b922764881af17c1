"""Gives an `asm` statement an AMD branch, and keeps its PTX, byte for byte, for NVIDIA."""

from collections import Counter
from collections.abc import Sequence

from portfix.api import CppFile, Edit, Span
from portfix.languages.cpp import lexer
from portfix.languages.cpp.parsing.asm import AsmStatement

_MACRO = "PORTFIX_AMD_OR_PTX"
_MOST_BRANCHES = 2
"""A statement that a file has more often takes the macro, which adds no lines."""


def live_statements(file: CppFile) -> list[AsmStatement]:
    """The `asm` statements that AMD's compiler may see."""
    return file.memo(
        live_statements, lambda: [item for item in file.asm_statements if not _is_nvidia_argument(item, file)]
    )


def with_amd_branch(statement: AsmStatement, code: Sequence[str], file: CppFile) -> tuple[Edit, ...]:
    """`code` has statements without their semicolons. The fix needs the `AMD_OR_PTX` helper."""
    source, blank = file.source, file.outline.code
    first, last = source.line_at(statement.start_byte), source.line_at(statement.end_byte)
    has_own_lines = (
        not source.text[first.start_byte : statement.start_byte].strip()
        and blank[statement.end_byte : last.end_byte].strip() == b";"
        and not file.outline.comment_over(Span(last.end_byte, last.end_byte + 1))
    )
    is_block = len(code) > 1 or code[0].startswith("if ")
    if file.macro_around(statement) or not has_own_lines or _copies(statement, file) > _MOST_BRANCHES:
        argument = f"{{ {'; '.join(code)}; }}" if is_block else code[0]
        return Edit.wrap(statement, f"{_MACRO}(({argument}), ", ")")
    indent = source.indent_at(statement.start_byte)
    lines = [f"{indent}{line};" for line in code]
    if is_block:
        lines = [f"{indent}{{", *(f"  {line}" for line in lines), f"{indent}}}"]
    amd = "\n".join(lines)
    return Edit.before(first, f"#ifdef __HIP__\n{amd}\n#else\n"), Edit.after(last, "\n#endif")


def _copies(statement: AsmStatement, file: CppFile) -> int:
    def spelled(item: AsmStatement) -> tuple[str, ...]:
        return tuple(token.text for token in item.template)

    return file.memo("asm templates", lambda: Counter(map(spelled, file.asm_statements)))[spelled(statement)]


def _is_nvidia_argument(statement: AsmStatement, file: CppFile) -> bool:
    spellings = file.settings.helper_prefix.spellings(_MACRO)
    names = file.memo(_MACRO, lambda: [name for name in spellings if file.holds_in_code(name.encode())])
    uses = (word for name in names for word in file.words(name, Span(0, statement.start_byte)))
    openings = (lexer.skip_space(file.outline.code, word.end_byte) for word in uses)
    nearest = max(openings, default=None)
    return nearest is not None and lexer.closing_bracket(file.outline.code, nearest, statement.start_byte) is None
