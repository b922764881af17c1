from collections.abc import Iterator
from itertools import chain, islice

from portfix.api import CppCodemod, CppFile, CppType, Example, Finding, Node, Severity, syntax

from ..analyses.half_types import HALF, HALF2, handovers, passed_arguments

_CONVERSIONS, _OPERATORS = "__HIP_NO_HALF_CONVERSIONS__", "__HIP_NO_HALF_OPERATORS__"
_SYMBOLS = {"add": "+ += ++", "sub": "- -= --", "mul": "* *=", "div": "/ /="}
_SYMBOLS |= {"eq": "==", "neu": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_INTRINSICS = {symbol: f"__h{name}" for name, symbols in _SYMBOLS.items() for symbol in symbols.split()}
_OPERATIONS = ("binary_expression", "assignment_expression", "unary_expression", "update_expression")


class HalfImplicitConversion(CppCodemod):
    """A `__half` is converted or computed with by means that PyTorch's build turns off.

    PyTorch builds extensions with `-D__HIP_NO_HALF_CONVERSIONS__ -D__HIP_NO_HALF_OPERATORS__`. Those remove every
    conversion between `__half` and the built-in numbers, casts included, and its operators. Projects often undo the
    `__CUDA_NO_HALF_*` pair with `-U`, and forget HIP's.

    Call `__half2float`, `__float2half`, `__hadd` and their kin, or pass `-U` for both macros. There is no automatic
    fix: the option is usually the better cure, and a `double` that goes through `float` is rounded twice.
    """

    name = "half-implicit-conversion"
    group = "half"
    enabled_by_default = False
    severity = Severity.WARNING
    triggers = (b"half", b"fp16", b"f16")
    in_sight = (HALF, HALF2)
    diagnostics = (
        "no matching conversion for static_cast from 'const __half' to 'float'",
        "no viable conversion from 'float' to '__half'",
        "assigning to 'float' from incompatible type '__half'",
        "invalid operands to binary expression ('__half' and '__half')",
    )
    reports_unparsed = False  # No one word marks a conversion.
    examples = (
        Example("__device__ float widen(const half* in) { return static_cast<float>(*in); }"),
        Example("__device__ half twice(half v) { return v + v; }"),
        Example.clean("__device__ float widen(const half* in) { return __half2float(*in); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not _is_undone(_CONVERSIONS, file):
            yield from self._conversions(file)
        if not _is_undone(_OPERATORS, file):
            yield from self._operations(file)

    def _conversions(self, file: CppFile) -> Iterator[Finding]:
        for value, target, _ in chain(handovers(file), passed_arguments(file)):
            if target is None or not (target.is_arithmetic or _is_half(target)):
                continue
            source = file.type_of(value)
            remedy = _explicit_conversion(source, target) if source else None
            if remedy:
                message = f"`{source}` does not convert to `{target}` under `{_CONVERSIONS}`"
                yield self.finding(value, message, advice=f"{remedy}, or build with `-U{_CONVERSIONS}`")

    def _operations(self, file: CppFile) -> Iterator[Finding]:
        for node in syntax.descendants(file.trees.main, *_OPERATIONS):
            symbol, intrinsic = syntax.operator(node), _intrinsic_for(node)
            if intrinsic and _computes_with_half(node, file) and symbol not in _own_operators(file):
                advice = f"Call `{intrinsic}` on `__half` operands, or build with `-U{_OPERATORS}`"
                yield self.finding(node, f"`__half` has no `{symbol}` under `{_OPERATORS}`", advice=advice)


def _intrinsic_for(operation: Node) -> str | None:
    symbol = syntax.operator(operation)
    if operation.type == "unary_expression":
        return "__hneg" if symbol == "-" else None
    return _INTRINSICS.get(symbol)


def _computes_with_half(operation: Node, file: CppFile) -> bool:
    """Whether one operand is a half, and any other is a half or a plain number."""
    operands = [file.type_of(item) for item in operation.named_children]
    others = [item for item in operands if not _is_half(item)]
    return len(others) < len(operands) and all(item and item.is_arithmetic for item in others)


def _explicit_conversion(source: CppType, target: CppType) -> str | None:
    """None unless one is a half, and the other a plain number."""
    if _is_half(source) and target.is_arithmetic:
        return "Call `__half2float`"
    if not _is_half(target) or not source.is_arithmetic:
        return None
    if source.is_a("double"):
        return "Call `__float2half`, which rounds a `double` twice"
    return "Call `__float2half`"


def _own_operators(file: CppFile) -> set[str]:
    """The symbols that the project overloads in sight of a file, for any types."""

    def search() -> set[str]:
        places = ((owner, word) for owner in (file, *file.headers) for word in owner.words("operator"))
        return {token.text for owner, word in places for token in islice(owner.outline.tokens_from(word.end_byte), 1)}

    return file.memo(_own_operators, search)


def _is_half(found: CppType | None) -> bool:
    return found is not None and found.is_a(HALF) and not found.definition


def _is_undone(macro: str, file: CppFile) -> bool:
    """Whether the settings or an `#undef` take one of the options back."""
    near = (file, *file.headers, *file.includers)
    return macro in file.settings.undefines or any(
        line.keyword == "undef" for item in near for line in item.outline.macro_history.get(macro, ())
    )
