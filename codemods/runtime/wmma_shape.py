from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, Spanned, syntax

_USES = ("matrix_a", "matrix_b", "accumulator")
_NVIDIA_ONLY = {(32, 8), (8, 32), (8, 8)}
_RETILING = {
    4: "Retile to 16x16x4, which gfx90a and gfx942 have for `double`",
    32: "AMD has no 4-bit fragments: unpack to `int8_t`, and retile to 16x16x16",
    128: "AMD has no 1-bit fragments: use `__popc` on the words, or unpack to `int8_t` and retile to 16x16x16",
}


class WmmaShape(CppCodemod):
    """A WMMA fragment has a shape that AMD's matrix cores lack.

    NVIDIA has 32x8x16, 8x32x16 and several 8x8 shapes. The blocks of rocWMMA are 16x16, and on CDNA also
    32x32; its releases of 2024 have a static assertion against the others. There is no mechanical fix, since
    the shape decides the strides, the loop bounds and the grid.
    """

    name = "wmma-shape"
    group = "runtime"
    needless_with_toolkit = True
    triggers = (b"fragment",)
    query = """([
        (template_type name: (_) @word arguments: (_) @arguments)
        (template_function name: (_) @word arguments: (_) @arguments)
    ] (#eq? @word "fragment"))"""
    examples = (
        Example("__device__ void clear() { nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 32, 8, 16, float> c; }"),
        Example.clean(
            "__device__ void clear() { nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> c; }"
        ),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        name, listed = syntax.whole_name(match["word"]), match["arguments"].named_children
        if len(listed) < 5 or not _is_wmma(name, listed[0], file):
            return
        m, n, k = map(file.values.integer, listed[1:4])
        if (m, n) in _NVIDIA_ONLY:
            advice = _RETILING.get(k or 0, "Retile to 16x16x16, which both vendors have; pad the short side to 16")
            yield self.finding(name, f"AMD has no {m}x{n}x{k or 'K'} matrix fragment", advice=advice)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for word in file.words("fragment"):
            following = next(file.outline.tokens_from(word.end_byte), None)
            if following and following.text == "<":
                yield word


def _is_wmma(name: Node, use: Node, file: CppFile) -> bool:
    meaning = file.resolve(name)
    if meaning.symbols:
        return False
    return any("wmma::" in full for full in meaning.external) or syntax.spelling(use).endswith(_USES)
