import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppType, Edit, Example, Finding, Fix, Macro, Span, Spanned, lexer, syntax

from ..analyses.vectors.operators import CLASHING, Operator, is_element_wise, operators_of
from ..analyses.vectors.values import VECTORS, size_of

# A plain host compiler gets HIP's vector types too, without `__HIP__`.
_GUARD = "#if !defined(__HIP__) && !defined(__HIP_PLATFORM_AMD__)"
_SIGNATURE = re.compile(r"operator (\S+) \( (?:const )?(\w+) (?:const )?(?:& )?\w+ , (?:const )?\2 ")
_BY_HAND = f"If it works component by component, put it under `{_GUARD}`. Otherwise make it a named function"


class VectorOperatorOverload(CppCodemod):
    """An operator is defined for a vector type that has it already on HIP.

    CUDA's `float4` is a plain struct, so projects define its arithmetic. HIP's has its own, and each use of `*`,
    `/`, `+=`, `-=`, `*=` or `/=` on two vectors is then ambiguous, if the project's is `__host__ __device__` too.

    The fix hides the project's operator from HIP, but only if its body works component by component, as HIP's does.
    A complex product is reported and left. Neighbours share one guard, which also takes in the other element-wise
    operators between them.
    """

    name = "vector-operator-overload"
    group = "vector"
    needless_with_toolkit = True
    triggers = (b"operator",)
    in_sight = VECTORS
    diagnostics = (
        "use of overloaded operator '*' is ambiguous "
        "(with operand types 'float2' (aka 'HIP_vector_type<float, 2>') and 'float2')",
    )
    commit = """Hide vector operators that HIP has itself

    NVIDIA keeps the project's operators. They work component by component, as HIP's do.
    """
    examples = (
        Example(
            "__host__ __device__ void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; }",
            f"{_GUARD}\n__host__ __device__ void operator+=(float2& a, float2 b) {{ a.x += b.x; a.y += b.y; }}\n#endif",
        ),
        Example(
            "__host__ __device__ float2 operator*(float2 a, float2 b) {\n"
            "  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};\n}"
        ),
        Example.clean("__device__ void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; }"),
        Example.clean("__device__ float2 operator*(float2 a, float s) { return make_float2(a.x * s, a.y * s); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        hideable = []
        for operator in operators_of(file):
            if self.is_suppressed(_name(operator), file) or file.is_amd_only(operator.node):
                continue
            if _can_hide(operator, file):
                hideable.append(operator)
            elif operator.clashes:
                yield self.finding(_name(operator), _message(operator.symbol, operator.vector.name), advice=_BY_HAND)
        for run in _runs_of_neighbours(hideable, file):
            yield from self._hide_together(run, file)
        yield from self._in_macros(file)

    def _hide_together(self, run: list[Operator], file: CppFile) -> Iterator[Finding]:
        clashing = [operator for operator in run if operator.clashes]
        if not clashing:
            return
        span = Span(file.extent(clashing[0].node).start_byte, clashing[-1].node.end_byte)
        fix = Fix.safe(*_guard(span, file), title="Hide it from HIP, whose own does the same")
        for operator in clashing:
            yield self.finding(_name(operator), _message(operator.symbol, operator.vector.name), fix=fix)

    def _in_macros(self, file: CppFile) -> Iterator[Finding]:
        for macro in file.outline.macros:
            if b"operator" not in file.outline.code[slice(*macro.body)]:
                continue
            for use in file.words(macro.name):
                if file.is_amd_only(use):
                    continue
                found = _SIGNATURE.findall(_expansion(macro, use, file))
                clashing = [(symbol, name) for symbol, name in found if symbol in CLASHING and size_of(CppType(name))]
                if clashing:
                    yield self.finding(use, _message(*clashing[0]), advice=_BY_HAND)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for word in file.words("operator"):
            tokens = file.tokens(Span(word.start_byte, file.source.line_at(word.start_byte).end_byte))
            found = _SIGNATURE.match(" ".join(token.text for token in tokens))
            if found and found[1] in CLASHING and size_of(CppType(found[2])) and not file.macro_around(word):
                yield word


def _name(operator: Operator) -> Spanned:
    name = syntax.function_name(operator.node)
    return name.last if name else operator.node


def _message(symbol: str, vector: str) -> str:
    return f"HIP has its own `operator{symbol}` for `{vector}`, so each use is ambiguous"


def _can_hide(operator: Operator, file: CppFile) -> bool:
    """A declaration in a header would stay in sight, and a body with an `#if` was only seen in part."""
    code = file.outline.code[operator.node.start_byte : operator.node.end_byte]
    if b"#" in code or operator.node.has_error or not is_element_wise(operator, file):
        return False
    return not any(other.is_like(operator) for header in file.headers for other in operators_of(header))


def _runs_of_neighbours(operators: list[Operator], file: CppFile) -> list[list[Operator]]:
    runs: list[list[Operator]] = []
    for operator in operators:
        if runs and _are_neighbours(runs[-1][-1], operator, file):
            runs[-1].append(operator)
        else:
            runs.append([operator])
    return runs


def _are_neighbours(first: Operator, second: Operator, file: CppFile) -> bool:
    return not file.outline.code[first.node.end_byte : file.extent(second.node).start_byte].strip()


def _guard(span: Span, file: CppFile) -> tuple[Edit, Edit]:
    """Directives need lines of their own, so a line that holds other code is broken."""
    first, last = file.source.line_at(span.start_byte), file.source.line_at(span.end_byte)
    starts_line = not file.source.text[first.start_byte : span.start_byte].strip()
    opening = Edit.before(first, f"{_GUARD}\n") if starts_line else Edit.before(span, f"\n{_GUARD}\n")
    rest = file.outline.code[span.end_byte : last.end_byte].strip()
    if rest not in (b"", b";") or file.outline.comment_over(Span(last.end_byte, last.end_byte + 1)):
        return opening, Edit.after(span, "\n#endif\n")
    return opening, Edit.after(last, "\n#endif")


def _expansion(macro: Macro, use: Spanned, file: CppFile) -> str:
    code = file.outline.code
    opening = lexer.skip_space(code, use.end_byte)
    closing = lexer.closing_bracket(code, opening, len(code)) if macro.parameters else None
    given = lexer.split_at(file.tokens(Span(opening + 1, closing)), ",") if closing else []
    bound = dict(zip(macro.parameters or (), given, strict=False))
    words = (part.text for token in macro.body_tokens for part in bound.get(token.text, [token]))
    return " ".join(words).replace(" ## ", "")
