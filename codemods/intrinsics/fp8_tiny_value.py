import re
from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    CppType,
    Edit,
    Example,
    Finding,
    Fix,
    Kind,
    Node,
    Severity,
    Truth,
    field,
    syntax,
)

from ..analyses.gpus.built_for import gpus_of
from ..analyses.gpus.emission import is_live_on
from ..helpers import FP8_RANGE
from ..tables import table

_TYPE = re.compile(r"__hip_fp8(?:x([24]))?_e(?:4m3|5m2)(?:_fnuz)?")
_COARSE_TYPE = re.compile(r"__(hip|nv)_fp8_\w+|(__)?half")
_CHOOSING = ("fminf", "fmaxf", "fmin", "fmax", "min", "max")
_FUNCTION = re.compile(r"__hip_cvt_(float|double)(2?)_to_fp8(?:x2)?")


class Fp8TinyValue(CppCodemod):
    """A `float` or `double` is converted to fp8 by HIP's software, which gets tiny values wrong.

    Before gfx942, on RDNA up to 3.5 and on the host, HIP converts by shifting bits. Below about 1e-21 it shifts
    too far, and some values become a number that is not zero. The tail of a softmax has such values.

    The fix first turns what is below 1e-9 into a zero of the same sign, which is what every fp8 format rounds it to.
    Device code is reported only if the project may be built for such a GPU: see [gpu-specific](gpu-specific.md).
    """

    name = "fp8-tiny-value"
    group = "intrinsics"
    severity = Severity.WARNING
    needless_with_toolkit = True
    reports_unparsed = False
    triggers = (b"fp8", b"FP8", b"Fp8")
    query = """
    [(call_expression) (cast_expression) (init_declarator) (assignment_expression) (function_declarator)] @conversion
    """
    commit = """Convert tiny values to an fp8 zero on every AMD GPU

    A right conversion rounds these values to zero anyway.
    """
    examples = (
        Example(
            "__device__ auto narrow(float v) { return __hip_fp8_e5m2(v); }",
            "__device__ auto narrow(float v) { return __hip_fp8_e5m2(portfix::tiny_to_zero(v)); }",
        ),
        Example.clean("__device__ auto add(__hip_fp8_e5m2 a) { return __hip_fp8_e5m2(float(a) + float(a)); }"),
        Example.clean("#ifdef __gfx950__\n__device__ void narrow(float v) { __hip_fp8_e5m2 small(v); }\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not file.is_named_near(b"__hip_fp8") and not file.is_named_near(b"_to_fp8"):
            return
        for match in file.trees.matches(self.query, self.triggers):
            for value, ending in _converted(match["conversion"], file):
                if _may_be_tiny(value, file) and _is_in_software(value, file):
                    edits = Edit.wrap(value, f"portfix::tiny_to_zero{ending}(", ")")
                    fix = Fix.safe(*edits, title="Turn tiny values into zero first", needs=[FP8_RANGE])
                    yield self.finding(value, "HIP's conversion to fp8 in software is wrong for tiny values", fix=fix)


def _converted(conversion: Node, file: CppFile) -> Iterator[tuple[Node, str]]:
    """The value that becomes fp8, if any, and how the name of the helper for its type ends."""
    names, value = _target_and_value(conversion, file)
    if value is None:
        return
    for name in sorted(names):
        if function := _FUNCTION.fullmatch(name):
            yield value, function[2] or f"<{function[1]}>"
            return
        if (small := _TYPE.fullmatch(name)) and _is_real(value, file):
            yield value, small[1] or ""
            return


def _target_and_value(conversion: Node, file: CppFile) -> tuple[set[str], Node | None]:
    """The names of the type or function that a value goes to."""
    if conversion.type == "assignment_expression":
        target = file.type_of(field(conversion, "left"))
        is_plain = target is not None and not target.layers and syntax.operator(conversion) == "="
        return ({target.name} if target and is_plain else set()), field(conversion, "right")
    if conversion.type == "init_declarator":
        written, value = field(conversion.parent, "type"), field(conversion, "value")
        if value and value.type in ("argument_list", "initializer_list"):
            value = syntax.first_child(value)
    elif conversion.type == "function_declarator":  # `Small small(x);` reads as one.
        listed = field(conversion, "parameters")
        written, value = field(conversion.parent, "type"), syntax.first_child(listed) if listed else None
    elif cast := syntax.cast_parts(conversion):
        written, value = cast
    else:
        written, value = field(conversion, "function"), next(iter(syntax.arguments(conversion)), None)
    return (file.spellings(syntax.spelling(written).removeprefix("const ")) if written else set()), value


def _is_real(value: Node, file: CppFile) -> bool:
    found = _type_of_misread(value, file) if value.type == "parameter_declaration" else file.type_of(value)
    return found is not None and (found.vector[0] if found.vector else found).is_floating


def _type_of_misread(value: Node, file: CppFile) -> CppType | None:
    """Of `x` or `x[i]`, which the parser took for the type of a parameter."""
    name, subscript = field(value, "type"), field(value, "declarator")
    found = file.types.of_symbols(file.resolve(name).symbols, (Kind.VARIABLE, Kind.PARAMETER)) if name else None
    if found is None or subscript is None:
        return found
    return found.pointee if subscript.type == "abstract_array_declarator" else None


def _may_be_tiny(value: Node, file: CppFile) -> bool:
    """Not so a sum, a minimum or a maximum of values that were fp8 or half before."""
    value = syntax.unparenthesized(value)
    callee = syntax.callee_name(value)
    if file.values.is_constant(value) or (callee and callee.parts[-1].startswith("tiny_to_zero")):
        return False
    if cast := syntax.cast_parts(value):
        source = file.type_of(cast[1])
        return not (source and any(map(_COARSE_TYPE.fullmatch, file.spellings(source.name))))
    if value.type == "binary_expression" and syntax.operator(value) in ("+", "-"):
        return any(_may_be_tiny(operand, file) for operand in value.named_children)
    if callee and callee.parts[-1] in _CHOOSING:
        return any(_may_be_tiny(operand, file) for operand in syntax.arguments(value))
    return True


def _is_in_software(value: Node, file: CppFile) -> bool:
    if file.runs_on_device(value) is Truth.NO:
        return bool(file.is_live(value))
    in_hardware = table("gpu_features")["convert_to_fp8"]
    return any(gpu not in in_hardware and is_live_on(gpu, value, file) for gpu in gpus_of(file))
