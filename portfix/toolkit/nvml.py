"""NVML's declarations. Each function that libraries/monitoring.h does not answer says "not supported"."""

import re
from functools import cache

from portfix.toolkit import cuda
from portfix.toolkit.sources import INCLUDE, assembled

_ANSWERS = INCLUDE / "libraries" / "monitoring.h"


@cache
def declarations() -> str:
    rows = cuda.rows("nvml.tsv")
    macros = {name: meaning for kind, name, meaning, *_ in rows if kind == "macro"}
    answered = {
        macros.get(name, name) for name in re.findall(r"(?m)^static inline .*?(nvml\w+)\(", assembled(_ANSWERS))
    }
    return "".join(_declaration(*row) for row in rows if row[0] != "function" or row[1] not in answered)


def _declaration(kind: str, name: str, first: str, *others: str) -> str:
    if kind == "macro":
        return f"#define {name} {first}\n"
    if kind == "typedef":
        return f"typedef {first} {name};\n"
    if kind == "tag":
        return " ".join((first, name, *others)) + ";\n"
    parameters = ", ".join(f"{parameter} a{place}" for place, parameter in enumerate(others)) or "void"
    return f"static inline {first} {name}({parameters}) {{ return NVML_ERROR_NOT_SUPPORTED; }}\n"
