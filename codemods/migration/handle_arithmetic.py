import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, lexer, syntax

from . import MIGRATED

_HANDLES = ("CUdeviceptr", "cudaTextureObject_t", "cudaSurfaceObject_t", "CUtexObject", "CUsurfObject")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"})
_NEAR_A_NAME = 300
_WORD = re.compile(r"[A-Za-z_]\w*")


class HandleArithmetic(CppCodemod):
    """A handle that is an integer on CUDA, and a pointer on HIP, is computed with.

    `CUdeviceptr` is a `void*` there, and texture and surface objects point to structs, so `base + offset` and
    `texture >> 32` do not compile.
    """

    name = "handle-arithmetic"
    group = "migration"
    needs_migration = True
    triggers = tuple(name.encode() for name in _HANDLES)
    diagnostics = ("arithmetic on a pointer to void",)
    query = "[(binary_expression) (assignment_expression)] @operation"
    reports_unparsed = False
    examples = (
        Example("CUdeviceptr second(CUdeviceptr base) { return base + 4; }", beside=MIGRATED),
        Example("bool is_null(CUdeviceptr base) { return base == 0; }", is_clean=True, beside=MIGRATED),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        operation = match["operation"]
        if syntax.operator(operation).removesuffix("=") in _ARITHMETIC:
            found = (file.type_of(operand) for operand in operation.named_children if _may_be_one(operand, file))
            if handle := next((item for item in found if item and item.is_a(*_HANDLES)), None):
                advice = f"Compute with `(uintptr_t)handle`, and cast the result to `{handle}`; both vendors take that"
                yield self.finding(operation, f"`{handle}` is a pointer on HIP, not an integer", advice=advice)


def _may_be_one(operand: Node, file: CppFile) -> bool:
    """Asking the type of every operand takes far longer than this."""
    nearby = file.memo(_may_be_one, lambda: _words_near_handles(file))
    return operand.type != "binary_expression" and not nearby.isdisjoint(_WORD.findall(syntax.spelling(operand)))


def _words_near_handles(file: CppFile) -> set[str]:
    """Those of each statement that names a handle's type, an alias of one, or `auto`."""
    types, found = list(_HANDLES), set[str]()
    for name in types:
        for words in (words for owner in (file, *file.headers) for words in _statements_with(name, owner)):
            found |= words
            if not words.isdisjoint(("typedef", "using", "define")):
                types += [word for word in words.difference(types) if not file.spellings(word).isdisjoint(_HANDLES)]
    return found.union(*_statements_with("auto", file))


def _statements_with(word: str, file: CppFile) -> Iterator[set[str]]:
    code = file.outline.code
    for start, end, _ in lexer.find_word(code, word) if file.source.has_word(word) else ():
        text = (
            code[max(0, start - _NEAR_A_NAME) : start].rpartition(b";")[2]
            + code[start : end + _NEAR_A_NAME].partition(b";")[0]
        )
        yield set(_WORD.findall(text.decode(errors="replace")))
