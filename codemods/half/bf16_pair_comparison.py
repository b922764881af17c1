from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, syntax

from ..analyses.half_types import BF162

_FUNCTIONS = {"<": "__hblt2", "<=": "__hble2", ">": "__hbgt2", ">=": "__hbge2"}


class Bf16PairComparison(CppCodemod):
    """Two pairs of bfloat16 are ordered with an operator, which gives a wrong answer in HIP.

    In CUDA `a < b` holds if it does for both halves. The fix calls the function that says so on both vendors.
    """

    name = "bf16-pair-comparison"
    group = "half"
    needless_with_toolkit = True
    triggers = (b"bfloat162",)
    reports_unparsed = False
    query = '(binary_expression left: (_) @left operator: ["<" "<=" ">" ">="] right: (_) @right) @comparison'
    commit = """Compare pairs of bfloat16 with functions

    On NVIDIA the operators call the same functions.
    """
    examples = (
        Example(
            "__device__ bool below(__nv_bfloat162 a, __nv_bfloat162 b) { return a < b; }",
            "__device__ bool below(__nv_bfloat162 a, __nv_bfloat162 b) { return __hblt2(a, b); }",
        ),
        Example.clean("__device__ bool below(__nv_bfloat162 a, __nv_bfloat162 b) { return a.x < b.x; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for match in file.trees.matches(self.query, (b"<", b">")):
            yield from self.check(match, file)

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        left, right, comparison = match["left"], match["right"], match["comparison"]
        if all(found and found.is_a(BF162) for found in map(file.type_of, (left, right))):
            symbol = syntax.operator(comparison)
            edits = (*Edit.wrap(comparison, f"{_FUNCTIONS[symbol]}(", ")"), Edit(left.end_byte, right.start_byte, ", "))
            fix = Fix.safe(*edits, title=f"Use `{_FUNCTIONS[symbol]}`")
            yield self.finding(comparison, f"HIP's `{symbol}` on pairs of bfloat16 gives a wrong answer", fix=fix)
