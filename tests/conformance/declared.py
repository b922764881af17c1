"""The device functions that CUDA's own headers declare, and a case for each one whose types allow it."""

import re
import subprocess
from functools import cache
from typing import NamedTuple

from .case import Case

HEADERS = ("cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuComplex.h")
_FAMILIES = {
    "math": r"math_functions",
    "half": r"cuda_fp16\.h$",
    "bfloat16": r"cuda_bf16\.h$",
    "fp8": r"cuda_fp8\.h$",
    "complex": r"cuComplex",
    "atomics": r"atomic_functions\.h$",
    "vectors": r"vector_functions\.h$",
    "intrinsics": r"(device_(double_)?functions|_intrinsics|sm_\d+_rt|_indirect_functions)\.h$",
}
_ATTRIBUTE = re.compile(r"__attribute__ ?\(\((?:[^()]|\([^()]*\))*\)\)")
_FUNCTION = re.compile(r"(?:template ?<[^>]*> ?)?([\w *&]+?) ?\b(\w+) ?\(([^()]*)\)")
_VECTOR = r"(u?(char|short|int|long|longlong)|float|double)[1-4](_16a|_32a)?"
_VALUE = re.compile(
    rf"(un)?signed( char| short| long| long long)?( int)?|(short|long|long long)( int)?|char|int|bool|float|double"
    rf"|{_VECTOR}|__half2?(_raw)?|__nv_bfloat162?(_raw)?|cu(Float|Double)?Complex|__nv_fp8(x2)?_storage_t"
)
_CHOICES = {
    "__nv_saturation_t": ("__NV_NOSAT", "__NV_SATFINITE"),
    "__nv_fp8_interpretation_t": ("__NV_E4M3", "__NV_E5M2"),
}
# Operands that have to stay in a range, by the function and the operand's place.
_OPERANDS = {
    (r"[jy]nf?", 0): "small(0, 5)",
    (r"__ld\w+", 0): "({1})(integer_edges + threadIdx.x % 8 * 4)",
    (r"[jy]nf?", 1): "fabsf(unit(1)) * 20 + 0.01f",  # NVIDIA's give NaN for the smallest numbers.
    (r"__fns", 1): "small(1, 32)",
    (r"__fns", 2): "small(2, 21, -10)",
    (r"r?normf?", 0): "1",
    (r"__(sin|cos|tan|sincos)f", 0): "unit(0) * 1.5f",
    (r"cuC(mul|fma|div)f?", None): "{{unit({0}) + 2, unit({0} + 8)}}",
    (r"__(shfl\w*|ballot|any|all|uni|match_any|match_all|reduce_\w+)_sync", 0): "~0u",
    (r"__shfl\w*_sync", 2): "small(2, 40)",
    (r"__shfl\w*_sync", 3): "32 >> threadIdx.x / 32 % 4",
}


class Function(NamedTuple):
    family: str
    result: str
    name: str
    parameters: tuple[str, ...]

    def __str__(self):
        return f"{self.name}({', '.join(self.parameters)})"


@cache
def functions(nvcc="nvcc"):
    source = "".join(f"#include <{header}>\n" for header in HEADERS)
    command = [nvcc, "-arch=sm_80", "-E", "-x", "cu", "-"]
    pieces = re.split(r'(?m)^# \d+ "(.*)".*\n', subprocess.check_output(command, input=source, text=True))
    found = {}
    for family, pattern in _FAMILIES.items():
        text = "".join(body for path, body in zip(pieces[1::2], pieces[2::2], strict=True) if re.search(pattern, path))
        for statement in _at_top_level(text):
            head = _FUNCTION.match(" ".join(_ATTRIBUTE.sub(" ", statement).split()))
            if head and "((device))" in statement:
                parameters = tuple(_type(part) for part in head[3].split(",") if part.strip() not in ("", "void"))
                found.setdefault((head[2], parameters), Function(family, head[1].split()[-1], head[2], parameters))
    return list(found.values())


def _at_top_level(text):
    """Namespaces are left out, since `std` only repeats the others."""
    text = re.sub(r"(?m)^\s*#.*", "", re.sub(r'"[^"\n]*"', '""', text))
    is_open = []
    for statement, end in re.findall(r"([^;{}]*)([;{}])", text):
        yield from [statement.replace('""', "")] if all(is_open) else []
        if end == "{":
            is_open.append(statement.strip().endswith('""'))
        elif end == "}" and is_open:
            is_open.pop()


def _type(parameter):
    words = re.findall(r"\w+|\*", re.sub(r"=.*|\b(const|volatile|enum|__restrict__)\b", "", parameter))
    is_named = len(words) > 1 and words[-1] not in ("*", "int", "long", "short", "char")
    return " ".join(words[: -1 if is_named else None]).replace(" *", "*")


def case_for(function):
    """None if a parameter is of a type that the harness cannot make."""
    calls, lines, pointers = [[]], [], []
    for at, kind in enumerate(function.parameters):
        matching = (
            text
            for (name, place), text in _OPERANDS.items()
            if re.fullmatch(name, function.name) and place in (at, None)
        )
        if kind in _CHOICES:
            calls = [[*call, choice] for call in calls for choice in _CHOICES[kind]]
            continue
        if not _VALUE.fullmatch(kind.removesuffix("*")):
            return None
        made = f"cell<{kind[:-1]}>(shared, {at})" if kind.endswith("*") else f"in<{kind}>({at})"
        lines.append(f"{kind} x{at} = {next(matching, made).format(at, kind)};")
        pointers += [f"put(*x{at});"] if kind.endswith("*") else []
        calls = [[*call, f"x{at}"] for call in calls]
    used = (f"{function.name}({', '.join(call)})" for call in calls)
    results = (f"{call};" if function.result == "void" else f"put({call});" for call in used)
    return Case(str(function), " ".join((*lines, *results, *pointers)))
