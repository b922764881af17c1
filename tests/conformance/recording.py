"""NVIDIA's results, one line for each case, and how ours are compared with them.

An exact case is kept as a digest. One with a bound is kept as the values of some threads.
"""

import base64
import math
import re
import struct
import zlib
from hashlib import sha256

from .suite import HERE, TABLE, THREADS, file_name

RIGHT = ("exact", "within the bound")
_KEPT_THREADS = (*range(48), *range(THREADS // 2, THREADS // 2 + 48))
"""Every edge value of the first operand, and as many random ones."""
_FORMATS = {"e": (5, 10), "E": (8, 7), "f": (8, 23), "d": (11, 52)}


def bound_for(case):
    return next((bound for bound in TABLE["bound"] if re.fullmatch(bound["cases"], case.name, re.X)), None)


def number(kind, bits):
    if kind == "E":
        kind, bits = "f", bits << 16
    return struct.unpack_from(f"<{kind}", bits.to_bytes(8, "little"))[0]


def _canonical(result):
    """NaNs may differ in their payloads."""
    for kind, values in zip(result.types, result.values, strict=True):
        exponent, fraction = _FORMATS.get(kind, (0, 0))
        size = (1 << exponent + fraction) - 1
        yield tuple(size if exponent and bits & size > size >> fraction << fraction else bits for bits in values)


def _digest(result):
    return sha256(repr(list(_canonical(result))).encode()).hexdigest()[:12]


def _layout(types):
    return "<" + "".join(f"{len(_KEPT_THREADS)}{'Q' if kind in 'dqQ' else 'I'}" for kind in types)


def _path(family):
    return HERE / "recorded" / f"{file_name(family)}.tsv"


def write(family, cases, results):
    lines = []
    for case, result in zip(cases, results, strict=True):
        kept = [values[thread] for values in _canonical(result) for thread in _KEPT_THREADS]
        packed = base64.b85encode(zlib.compress(struct.pack(_layout(result.types), *kept), 9)).decode()
        lines.append(f"{case.name}\t{result.types}\t{_digest(result)}\t{packed if bound_for(case) else ''}".rstrip())
    _path(family).write_text("".join(f"{line}\n" for line in lines))


def read(family):
    rows = (line.split("\t") for line in _path(family).read_text().splitlines())
    return {name: rest for name, *rest in rows}


def is_within(bound, kind, ours, theirs):
    a, b = number(kind, ours), number(kind, theirs)
    if kind not in _FORMATS or math.isnan(a) or math.isnan(b) or a == b:
        return a == b or (math.isnan(a) and math.isnan(b))
    places = [
        -(bits & ~(1 << sum(_FORMATS[kind]))) if x < 0 else bits & ~(1 << sum(_FORMATS[kind]))
        for bits, x in ((ours, a), (theirs, b))
    ]
    return abs(places[0] - places[1]) <= bound.get("ulps", 0) or abs(a - b) <= bound.get("absolute", 0)


def verdicts(family, cases, results):
    """For each case's name, one of `RIGHT` or what is wrong."""
    recorded = read(family)
    return {case.name: _verdict(case, result, recorded) for case, result in zip(cases, results, strict=True)}


def _verdict(case, result, recorded):
    types, digest, *packed = recorded[case.name]
    if result.types != types:
        return f"has the types {result.types}, and not {types}"
    if _digest(result) == digest:
        return "exact"
    if not (bound := bound_for(case)):
        return "differs"
    theirs = iter(struct.unpack(_layout(types), zlib.decompress(base64.b85decode(packed[0]))))
    for kind, values in zip(types, result.values, strict=True):
        for thread in _KEPT_THREADS:
            if not is_within(bound, kind, values[thread], expected := next(theirs)):
                return f"gives {number(kind, values[thread])} in thread {thread}, and not {number(kind, expected)}"
    return "within the bound"
