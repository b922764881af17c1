"""Tells PTX from other assembly, and knows what AMD offers in its place."""

from portfix.api import CppFile, Truth
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement

from ...tables import table
from .translation import C_TYPES

_TABLE = table("ptx")
_NAMES = frozenset(_TABLE["names"].split())
_BY_HAND = "Write it in C++ under `#ifdef __HIP__`, and keep the PTX in the `#else`"


def ptx_mnemonics(statement: AsmStatement, file: CppFile) -> list[str]:
    """Empty for AMD's assembly, and for the host's. Those that only set up predicates come last."""
    mnemonics = [item.mnemonic for item in asm.instructions(asm.template_text(file, statement))]
    found = [item for item in mnemonics if item in _TABLE["bare"] or ("." in item and item.partition(".")[0] in _NAMES)]
    node = file.trees.node_at(statement) if found else None
    on_device = file.runs_on_device(node) if node else Truth.NO
    # Some processors have dotted instructions too, but not PTX's types.
    is_typed = any(item.rpartition(".")[2] in C_TYPES for item in found)
    is_ptx = on_device or (on_device.possible and (is_typed or file.is_cuda))
    return sorted(found, key=lambda item: item.startswith("setp")) if is_ptx else []


def advice_for(mnemonic: str) -> str:
    if same := _TABLE["same-result"].get(mnemonic):
        return f"Use {same}"
    if close := _TABLE["close-result"].get(mnemonic):
        return f"Use {close}, whose last bits may differ"
    offers: dict[str, str] = _TABLE["instead"]
    key = max((key for key in offers if f"{mnemonic}.".startswith(f"{key}.")), key=len, default=None)
    if key:
        return offers[key]
    kept = [f"`.{part}` {effect}" for part in mnemonic.split(".") if (effect := _TABLE["suffixes"].get(part))]
    return f"{_BY_HAND}. Mind that {' and '.join(kept)}" if kept else _BY_HAND
