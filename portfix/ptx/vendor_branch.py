"""Gives an `asm` statement an AMD branch, and keeps its PTX, byte for byte, for NVIDIA."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence

from portfix.core.model import Edit, Span
from portfix.languages.cpp import lexer
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.languages.cpp.preprocessing.outline import Branch
from portfix.ptx.parser import PtxError
from portfix.ptx.preparation import ParameterClashError, block_for_registers
from portfix.ptx.register_scopes import VARIABLE_PREFIX
from portfix.ptx.registers import REGISTER
from portfix.ptx.shared_registers import declarations_behind, declared_variables
from portfix.ptx.translation import translate

_MACRO = "PORTFIX_AMD_OR_PTX"
_MOST_BRANCHES = 2
"""A statement that a file has more often takes the macro, which adds no lines."""


def live_statements(file: CppFile) -> list[AsmStatement]:
    """The `asm` statements that AMD's compiler may see."""
    return file.memo(
        live_statements, lambda: [item for item in file.asm_statements if not _is_nvidia_argument(item, file)]
    )


def with_amd_branch(statement: AsmStatement, file: CppFile) -> tuple[Edit, ...]:
    """Raises `PtxError` if there is no translation. The fix needs the helpers `PTX` and `AMD_OR_PTX`.

    Where the statement's macro has to change first, the edits do that, and the next pass translates.
    """
    try:
        edits = _translated(statement, file)
    except ParameterClashError as clash:
        return clash.renaming
    if any(VARIABLE_PREFIX in edit.text for edit in edits):
        _check_declarations(statement, file)
    return block_for_registers(statement, file) or edits


def _check_declarations(statement: AsmStatement, file: CppFile) -> None:
    """A statement that stays as it is declares no variable."""
    for other in declarations_behind(statement, file):
        try:
            if other in live_statements(file):
                _translated(other, file)
        except ParameterClashError:
            continue
        except PtxError as error:
            line = file.source.line_number(other.start_byte)
            raise PtxError(f"a register from line {line}, where it cannot translate {error}") from error


def _translated(statement: AsmStatement, file: CppFile) -> tuple[Edit, ...]:
    variants = {} if statement.is_complete else asm.by_branch(file, statement)
    if variants:
        codes = {branch: translate(variant, file) for branch, variant in variants.items()}
        return _with_repeated_chain(statement, codes, file)
    code = translate(statement, file)
    variables = ", ".join(declared_variables(statement, file))
    if file.macro_around(statement) or not _has_own_lines(statement, file) or _copies(statement, file) > _MOST_BRANCHES:
        argument = f"{{ {'; '.join(code)}; }}" if _is_block(code) else code[0]
        declaration = f"{_MACRO}_DECLARE({REGISTER}, {variables}); " if variables else ""
        return Edit.wrap(statement, f"{declaration}{_MACRO}(({argument}), ", ")")
    declaration = _lines(statement, [f"{REGISTER} {variables}"], file) if variables else ""
    return _guarded(statement, declaration + _lines(statement, code, file), file)


def _with_repeated_chain(
    statement: AsmStatement, codes: Mapping[Branch, Sequence[str]], file: CppFile
) -> tuple[Edit, ...]:
    """For a statement with an `#if` chain in it, which is repeated round the translations."""
    if not _has_own_lines(statement, file):
        raise PtxError("an `#if` in a statement that shares its lines")
    distinct = {tuple(code) for code in codes.values()}
    if len(distinct) == 1:  # They differ in hints alone.
        return _guarded(statement, _lines(statement, distinct.pop(), file), file)
    chain = "".join(f"{file.text(item.directive)}\n{_lines(statement, code, file)}" for item, code in codes.items())
    return _guarded(statement, f"{chain}#endif\n".replace("\r\n", "\n"), file)


def _has_own_lines(statement: AsmStatement, file: CppFile) -> bool:
    first, last = file.source.line_at(statement.start_byte), file.source.line_at(statement.end_byte)
    return (
        not file.source.text[first.start_byte : statement.start_byte].strip()
        and file.outline.code[statement.end_byte : last.end_byte].strip() == b";"
        and not file.outline.comment_over(Span(last.end_byte, last.end_byte + 1))
    )


def _is_block(code: Sequence[str]) -> bool:
    return len(code) > 1 or code[0].startswith("if ") or code[0].endswith(":")


def _lines(statement: AsmStatement, code: Sequence[str], file: CppFile) -> str:
    indent = file.source.indent_at(statement.start_byte)
    lines = ["{", *(f"  {line};" for line in code), "}"] if _is_block(code) else [f"{code[0]};"]
    return "".join(f"{indent}{line}\n" for line in lines)


def _guarded(statement: AsmStatement, amd: str, file: CppFile) -> tuple[Edit, Edit]:
    first, last = file.source.line_at(statement.start_byte), file.source.line_at(statement.end_byte)
    return Edit.before(first, f"#ifdef __HIP__\n{amd}#else\n"), Edit.after(last, "\n#endif")


def _copies(statement: AsmStatement, file: CppFile) -> int:
    def spelled(item: AsmStatement) -> tuple[str, ...]:
        return tuple(token.text for token in item.template)

    return file.memo("asm templates", lambda: Counter(map(spelled, file.asm_statements)))[spelled(statement)]


def _is_nvidia_argument(statement: AsmStatement, file: CppFile) -> bool:
    openings = file.memo(_MACRO, lambda: _openings_of_the_macro(file))
    before = bisect_right(openings, statement.start_byte)
    return before > 0 and lexer.closing_bracket(file.outline.code, openings[before - 1], statement.start_byte) is None


def _openings_of_the_macro(file: CppFile) -> list[int]:
    uses = (word for name in file.settings.helper_prefix.spellings(_MACRO) for word in file.words(name))
    return sorted(lexer.skip_space(file.outline.code, word.end_byte) for word in uses)
