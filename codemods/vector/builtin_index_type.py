from collections.abc import Iterator

from portfix.api import CppFile, Edit, Example, Finding, Fix, NameRule, Spanned, Use

from ..analyses.vectors.construction import INDICES, is_address_of_a_vector, type_wanted_of


class BuiltinIndexType(NameRule):
    """`threadIdx`, `blockIdx`, `blockDim` or `gridDim` is used as a `uint3`.

    On HIP each has a type of its own, which converts to `dim3` but not to `uint3`. The fix builds the `uint3`
    from the components.
    """

    name = "builtin-index-type"
    group = "vector"
    names = INDICES
    in_sight = ("uint3", "dim3")
    diagnostics = (
        "no viable conversion from 'const __hip_builtin_threadIdx_t' to 'uint3' "
        "(aka 'HIP_vector_type<unsigned int, 3>')",
    )
    commit = """Build uint3 from the components of a thread's index

    The components are the same values on both vendors.
    """
    examples = (
        Example(
            "__device__ uint3 where() { return blockIdx; }",
            "__device__ uint3 where() { return make_uint3(blockIdx.x, blockIdx.y, blockIdx.z); }",
        ),
        Example.clean("__device__ dim3 where() { return blockIdx; }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        name, file = use.name, use.file
        if name.parent is None or name.parent.type == "field_expression":
            return
        target = type_wanted_of(name, file)
        if target and target.is_a("uint3") and file.runs_on_device(name).possible:
            index = file.text(name)
            built = f"make_uint3({index}.x, {index}.y, {index}.z)"
            fix = Fix.safe(Edit.replace(name, built), title="Build the `uint3` from the components")
            yield self.finding(name, f"`{use.word}` does not convert to `uint3` on HIP", fix=fix)
        elif is_address_of_a_vector(name.parent, file):
            advice = "Copy its components into a variable, and take the address of that"
            yield self.finding(name, f"on HIP, `&{use.word}` points to neither a `uint3` nor a `dim3`", advice=advice)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        return (
            word for word in super().suspects(file) if any(file.words("uint3", file.source.line_at(word.start_byte)))
        )
