import re
from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Helper,
    Node,
    RocmRange,
    Span,
    Spanned,
    Token,
    field,
    syntax,
)
from portfix.toolkit.sources import HELPERS

from ..analyses.api_calls import api_names, calls_matching, type_names
from ..analyses.shapes import argument_at

HIPBLAS = Helper(HELPERS / "portfix_hipblas.h", ("PORTFIX_HIPBLAS_",))

_ROCM_7 = RocmRange.parse(">=7")
_GEMM = re.compile(r"(?:hip|cu)blasGemm(|Batched|StridedBatched)Ex(?:WithFlags)?(?:_64)?")
_GEMM_SPELLINGS = re.compile(rb"\b\w*Gemm\w*Ex\w*")
_COMPUTE_ARGUMENT = {"": 17, "Batched": 18, "StridedBatched": 21}
_DATA_TYPE = re.compile(r"(?:HIPBLAS|HIP|CUDA)_[RC]_(\d+[A-Z]+)")
_DATA_TYPES = {"hipblasDatatype_t", "PORTFIX_HIPBLAS_DATATYPE", "hipDataType", "cudaDataType", "cudaDataType_t"}
_COMPLEX_TYPES = {"hipblasComplex": "hipComplex", "hipblasDoubleComplex": "hipDoubleComplex"}
_HIP_COMPLEX = "ROCM_MATHLIBS_API_USE_HIP_COMPLEX"
_DEEPEST_DEFINITION = 4


class HipblasV2Types(CppCodemod):
    """Types of hipBLAS's old interface are used, which ROCm 7 removed.

    `hipblasDatatype_t` became `hipDataType`, and the compute argument of the `GemmEx` functions became a
    `hipblasComputeType_t`. ROCm 5.7 has only the old interface, 6 has the new one if `HIPBLAS_V2` is
    defined, and 7 has only the new one, though it keeps `HIPBLAS_R_32F` and its kin as macros.

    The fix uses two macros that follow whichever interface the header declares, so the build needs no new
    definition. If only ROCm 7 is aimed at, it writes the new names.
    """

    name = "hipblas-v2-types"
    group = "runtime"
    rocm = _ROCM_7
    triggers = (b"hipblasDatatype_t", b"hipblasComplex", b"hipblasDoubleComplex", b"GemmEx", b"BatchedEx")
    diagnostics = (
        "unknown type name 'hipblasDatatype_t'",
        "unknown type name 'hipblasComplex'",
        "no matching function for call to 'hipblasGemmEx'",
    )
    commit = """Follow hipBLAS's types across its two interfaces

    Each name stands for the same data type in whichever interface the header declares.
    """
    examples = (
        Example("hipblasDatatype_t io = HIPBLAS_R_16F;", "PORTFIX_HIPBLAS_DATATYPE io = HIPBLAS_R_16F;"),
        Example("hipblasDatatype_t io = HIPBLAS_R_16F;", "hipDataType io = HIPBLAS_R_16F;", settings={"rocm": "7"}),
        Example(
            "#define GEMM hipblasGemmEx(h, N, N, m, n, k, &x, a, t, m, b, t, k, &y, c, t, m, HIPBLAS_R_32F, algo)",
            "#define GEMM hipblasGemmEx(h, N, N, m, n, k, &x, a, t, m, b, t, k, &y, c, t, m, "
            "PORTFIX_HIPBLAS_COMPUTE(HIPBLAS_R_32F), algo)",
        ),
        Example.clean("#if HIP_VERSION_MAJOR < 7\nhipblasDatatype_t io = HIPBLAS_R_16F;\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for word in _uses_of_removed("hipblasDatatype_t", file):
            yield self.finding(word, f"ROCm 7 removed `{word.text}`", fix=_type_fix(word, file))
        for old, new in _COMPLEX_TYPES.items():
            for word in _uses_of_removed(old, file):
                advice = f"Use `{new}`, whose parts are `x` and `y`; before ROCm 7, define `{_HIP_COMPLEX}` too"
                yield self.finding(word, f"ROCm 7 removed `{old}`", advice=advice)
        if file.path.suffix != ".c" and not file.is_supplied("cublasGemmEx"):
            yield from self._compute_types(file)

    def _compute_types(self, file: CppFile) -> Iterator[Finding]:
        for call in calls_matching(_GEMM_SPELLINGS, file):
            compute = _compute_argument(call, file)
            if compute and _is_data_type(compute, file, _DEEPEST_DEFINITION):
                message = "on ROCm 7 the compute type is a `hipblasComputeType_t`, not a data type"
                yield self.finding(compute, message, fix=_compute_fix(compute, file))

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        names = {word.decode() for word in _GEMM_SPELLINGS.findall(file.outline.code)}
        return (word for name in sorted(filter(_GEMM.fullmatch, names)) for word in file.words(name))


def _compute_argument(call: Node, file: CppFile) -> Node | None:
    for name in sorted(api_names(call, file)):
        if gemm := _GEMM.fullmatch(name):
            return argument_at(call, _COMPUTE_ARGUMENT[gemm[1]])
    return None


def _uses_of_removed(name: str, file: CppFile) -> list[Token]:
    """None if the project supplies the name itself."""
    words = list(file.words(name))
    if words and (file.macros_named(name, file.on_rocm(_ROCM_7)) or file.names.visible(name)):
        return []
    return words


def _type_fix(word: Token, file: CppFile) -> Fix:
    if not file.settings.target.includes("<7"):
        return Fix.safe(Edit.replace(word, "hipDataType"), title="Use `hipDataType`")
    # The macro is a `decltype`, before which no `::` may stand.
    start = word.start_byte
    if file.outline.code.endswith(b"::", 0, start):
        start -= len("::")
    edit = Edit.replace(Span(start, word.end_byte), "PORTFIX_HIPBLAS_DATATYPE")
    return Fix.safe(edit, title="Use `PORTFIX_HIPBLAS_DATATYPE`", needs=[HIPBLAS])


def _compute_fix(compute: Node, file: CppFile) -> Fix:
    literal = re.fullmatch(r"HIP(?:BLAS)?_R_(16F|32F|64F|32I)", file.text(compute))
    if literal and not file.settings.target.includes("<7"):
        name = f"HIPBLAS_COMPUTE_{literal[1]}"
        return Fix.safe(Edit.replace(compute, name), title=f"Use `{name}`")
    edits = Edit.wrap(compute, "PORTFIX_HIPBLAS_COMPUTE(", ")")
    return Fix.safe(*edits, title="Convert it with `PORTFIX_HIPBLAS_COMPUTE`", needs=[HIPBLAS])


def _is_data_type(expression: Node | None, file: CppFile, depth: int) -> bool:
    if expression is None or not depth:
        return False
    node = syntax.unparenthesized(expression)
    if node.type == "conditional_expression":
        return any(_is_data_type(field(node, side), file, depth) for side in ("consequence", "alternative"))
    if names := type_names(node, file):
        return not _DATA_TYPES.isdisjoint(map(file.settings.helper_prefix.usual, names))
    if symbols := file.resolve(node).symbols:
        on_7_too = (item for item in symbols if item.file.is_live(item.node, item.file.on_rocm(_ROCM_7)).possible)
        return any(_is_data_type(symbol.initial_value, file.home_of(symbol), depth - 1) for symbol in on_7_too)
    name, on_7 = syntax.qualified_name(node), file.as_compiled_for(file.on_rocm(_ROCM_7))
    return name is not None and any(map(_DATA_TYPE.fullmatch, on_7.spellings(name.parts[-1])))
