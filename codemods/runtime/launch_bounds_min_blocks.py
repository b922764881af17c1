from collections.abc import Iterator, Sequence

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity, Span, Token, lexer


class LaunchBoundsMinBlocks(CppCodemod):
    """`__launch_bounds__` has a second argument, which means something else on AMD.

    On NVIDIA it is the least number of blocks on a multiprocessor. On AMD it is the least number of waves on
    each SIMD, of which a CDNA compute unit has four. The same number can thus cap the registers far lower
    than was meant, and make the kernel spill. Only speed is at stake.

    A value of 1 is not reported, nor one that is chosen for each vendor, nor code that is written for AMD alone.
    """

    name = "launch-bounds-min-blocks"
    group = "runtime"
    severity = Severity.WARNING
    enabled_by_default = False
    triggers = (b"__launch_bounds__",)
    reports_unparsed = False
    examples = (
        Example("__global__ void __launch_bounds__(64, 8) tiny(int* out) { *out = 1; }"),
        Example.clean("__global__ void __launch_bounds__(64) tiny(int* out) { *out = 1; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if _is_written_for_amd(file):
            return
        for word in file.words("__launch_bounds__"):
            given = _arguments(_in_parentheses_after(word, file))
            if len(given) < 2 or file.is_amd_only(word) or file.macros_at(word.text, word):
                continue
            blocks = Span(given[1][0].start_byte, given[1][-1].end_byte)
            if file.preprocessed().macros.evaluate(given[1]).exact in (0, 1) or _depends_on_vendor(given[1], file):
                continue
            advice = "On AMD leave it out, or give the waves for each SIMD: on CDNA, blocks * threads / 256"
            yield self.finding(blocks, "on AMD this counts waves on a SIMD, not blocks", advice=advice)


def _is_written_for_amd(file: CppFile) -> bool:
    """Whether a file and its headers know of AMD's architectures, and not of NVIDIA's."""
    codes = [item.outline.code for item in (file, *file.headers)]
    return any(b"__gfx" in code for code in codes) and not any(b"__CUDA_ARCH__" in code for code in codes)


def _in_parentheses_after(word: Token, file: CppFile) -> Sequence[Token]:
    code = file.outline.code
    opening = lexer.skip_space(code, word.end_byte)
    if not code.startswith(b"(", opening):
        return []
    closing = lexer.closing_bracket(code, opening, len(code))
    return file.tokens(Span(opening + 1, closing)) if closing else []


def _arguments(tokens: Sequence[Token]) -> list[list[Token]]:
    """A comma between template arguments separates none."""
    joined: list[list[Token]] = []
    last_closing = max((token.start_byte for token in tokens if token.text in (">", ">>")), default=0)
    for part in filter(None, lexer.split_at(tokens, ",")):
        if joined and _has_open_angle(joined[-1]) and part[0].start_byte < last_closing:
            joined[-1] += part
        else:
            joined.append(part)
    return joined


def _has_open_angle(tokens: Sequence[Token]) -> bool:
    angles = "".join(token.text for token in tokens if token.text in ("<", ">", ">>"))
    return angles.count("<") > angles.count(">")


def _depends_on_vendor(tokens: Sequence[Token], file: CppFile) -> bool:
    for token in tokens:
        if not token.is_word:
            continue
        if file.macros_named(token.text) != file.macros_named(token.text, file.nvidia):
            return True
        if any(symbol.file.is_amd_only(symbol.node) for symbol in file.names.visible(token.text)):
            return True
    return False
