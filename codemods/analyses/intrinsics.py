"""CUDA's device functions that HIP lacks, and a project's own definitions of them."""

from portfix.api import CppFile, Edit, Fix, Kind, Spanned, Symbol, Use, syntax
from portfix.toolkit.function_table import FUNCTIONS, HALF_HELPER

from ..helpers import AS_CUDA

PLAIN_FUNCTIONS = {name: function for name, function in FUNCTIONS.items() if function.helper != HALF_HELPER}
"""Those of half and bfloat16 have a rule of their own."""


def global_functions(name: str, file: CppFile) -> list[Symbol]:
    """What one file declares under a name, outside any namespace, in code that AMD may compile."""
    return [
        symbol
        for symbol in file.names.top.symbols.get(name, ())
        if symbol.kind is Kind.FUNCTION and not symbol.namespace and file.is_live(symbol.node).possible
    ]


def extends_cuda(symbol: Symbol) -> bool:
    """Whether a function is one more overload that hands on to CUDA's, and so does not stand in for them."""
    if symbol.kind is not Kind.FUNCTION or symbol.namespace != () or symbol.file.is_amd_only(symbol.node):
        return False
    return any(map(syntax.call_of, symbol.file.mentions(symbol.name, symbol.declaration)))


def is_wrapped(word: Spanned, file: CppFile) -> bool:
    """Whether a name stands in `PORTFIX_AS_CUDA(...)` already."""
    before = file.outline.code[max(0, word.start_byte - 80) : word.start_byte]
    return before.rstrip(b"( \t\n").endswith(b"_AS_CUDA")


def as_cuda(use: Use) -> Fix:
    """Has a name mean on AMD what it does in CUDA."""
    edit = Edit.replace(use.name, f"PORTFIX_AS_CUDA({use.word})")
    return Fix.safe(edit, title=f"Use CUDA's `{use.word}` on AMD too", needs=[AS_CUDA])


def is_plausible(use: Use) -> bool:
    """`umin` is also what people call the least `u`, so such a name has to be called as CUDA's is."""
    if "_" in use.word:
        return True
    file = use.file
    return len(use.arguments) == 2 and bool(file.is_cuda or file.is_hip or file.runs_on_device(use.name))
