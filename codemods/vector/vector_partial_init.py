from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppType, Example, Finding, Fix, Match, Node

from ..analyses.vectors.lists import braced, completed, first_vector, in_order, may_be_several
from ..analyses.vectors.values import VECTORS, is_scalar, size_of


class VectorPartialInit(CppCodemod):
    """A vector is initialized as only a plain struct can be.

    On CUDA `float4 v = {0}` leaves the other components zero, and `float4 a[2] = {1, 2, 3, 4, 5}` needs no inner
    braces. HIP's vectors are classes whose constructors take every component, so neither compiles. Nor
    does `{.x = 1}`.

    The fix writes out the zeros and the braces. An array or a struct that is all zeros gets `{}`.
    """

    name = "vector-partial-init"
    group = "vector"
    needless_with_toolkit = True
    triggers = (b"{",)
    in_sight = VECTORS
    reports_unparsed = False
    diagnostics = (
        "chosen constructor is explicit in copy-initialization",
        "no matching constructor for initialization of 'float4' (aka 'HIP_vector_type<float, 4>')",
        "no viable conversion from 'int' to 'float4' (aka 'HIP_vector_type<float, 4>')",
    )
    query = "(initializer_list) @list"
    commit = """Write out the initializers of vectors

    Each component gets the value that it has on CUDA, where those that are left out are zero.
    """
    examples = (
        Example("float4 sum = {0};", "float4 sum = {0, 0, 0, 0};"),
        Example("float2 rows[8] = {0};", "float2 rows[8] = {};"),
        Example.clean("float4 sum = {};"),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        listed = match["list"]
        if not listed.named_child_count or listed.has_error:
            return
        target = file.expected_type(listed)
        if target is None or CppType(target.name).is_arithmetic:
            return
        if any(may_be_several(value, file) for value in listed.named_children):
            return
        if size_of(target):
            yield from self._check_vector(listed, target, file)
        elif target.layers or target.definition or target.is_a("std::array"):
            yield from self._check_holder(listed, target, file)

    def _check_vector(self, listed: Node, vector: CppType, file: CppFile) -> Iterator[Finding]:
        is_designated = listed.named_children[0].type == "initializer_pair"
        edits = in_order(listed, vector, file) if is_designated else completed(listed, vector, file)
        if edits:
            message = f"HIP's `{vector}` cannot be initialized from this list"
            yield self.finding(listed, message, fix=Fix.safe(*edits, title="Spell out every component"))

    def _check_holder(self, listed: Node, holder: CppType, file: CppFile) -> Iterator[Finding]:
        """For an array or a struct, whose list may leave out the braces of the vectors in it."""
        vector = _vector_without_braces(listed, holder, file)
        if vector is None:
            return
        message = f"HIP's `{vector}` needs braces of its own"
        if fix := braced(listed, holder, vector, file):
            yield self.finding(listed, message, fix=fix)
            return
        advice = "Give each vector its own braces, with every component"
        if file.is_abridged(listed):
            advice += "; portfix does not rewrite a table this long"
        yield self.finding(listed, message, advice=advice)


def _vector_without_braces(listed: Node, holder: CppType, file: CppFile) -> CppType | None:
    for value in listed.named_children:
        wanted = holder.element if holder.is_a("std::array") else file.expected_type(value)
        vector = first_vector(wanted, file)
        if vector and is_scalar(value, file):
            return vector
    return None
