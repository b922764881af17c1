from collections.abc import Iterator
from itertools import pairwise

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, syntax
from portfix.languages.cpp.editing import removal


class DeviceSharedLocal(CppCodemod):
    """A variable in a function is declared `__device__ __shared__`.

    To nvcc the first word adds nothing there. clang allows it only on static variables.
    """

    name = "device-shared-local"
    group = "language"
    triggers = (b"__shared__",)
    diagnostics = ("__constant__, __device__, and __managed__ are not allowed on non-static local variables",)
    reports_unparsed = False
    commit = """Drop __device__ from shared variables in functions

    clang rejects it there, and it means nothing to nvcc.
    """
    examples = (
        Example(
            "__global__ void k() { __device__ __shared__ int tile[4]; }",
            "__global__ void k() { __shared__ int tile[4]; }",
        ),
        Example.clean("__device__ __shared__ int tile[4];"),
        Example.clean("__global__ void k() { extern __device__ __shared__ int tile[]; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        words = sorted(word for name in ("__device__", "__shared__") for word in file.words(name))
        for first, second in pairwise(words):
            if first.text == second.text or file.outline.code[first.end_byte : second.start_byte].strip():
                continue
            node = file.trees.node_at(first)
            before = file.outline.statement_before(first.start_byte).split()
            is_local = node and (node.type == "compound_statement" or syntax.enclosing(node, "compound_statement"))
            if is_local and not file.macro_around(first) and {b"static", b"extern"}.isdisjoint(before):
                word = first if first.text == "__device__" else second
                fix = Fix.safe(removal(word, file), title="Remove `__device__`")
                yield self.finding(word, "clang rejects `__device__` on a shared variable in a function", fix=fix)
