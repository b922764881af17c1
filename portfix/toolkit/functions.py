"""Gives the toolkit CUDA's name for each function that a helper of `portfix apply` has."""

from portfix.toolkit.cuda import Adapter
from portfix.toolkit.function_table import AS_CUDA_HELPER, FUNCTIONS, HALF_HELPER

_SHARE_FRAGMENTS = (AS_CUDA_HELPER, HALF_HELPER)
"""The dialect has the functions of these helpers already, since it includes the same fragments."""


def forwarded() -> list[Adapter]:
    adapters = []
    for function in FUNCTIONS.values():
        if function.helper is None or function.helper in _SHARE_FRAGMENTS or function.since:
            continue
        line = f"PORTFIX_FORWARD({function.name}, {function.macro})\n"
        adapters.append(Adapter((function.name,), line, includes=("forwarding.h", function.helper)))
    return adapters
