from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppType, Example, Finding, Node, field, syntax

from ..analyses.shared_memory import shared_declarations, why_initialized


class SharedVarInitializer(CppCodemod):
    """A `__shared__` variable has an initializer, or a type that initializes itself.

    No constructor ever runs for shared memory. nvcc ignores a default member initializer or a constructor there,
    at most with a warning; clang rejects the variable.

    There is no fix, since raw storage behind a pointer changes `sizeof` and the array's type. The stand-in for
    nvcc compiles such a type as nvcc does.
    """

    name = "shared-var-initializer"
    group = "language"
    needless_with_toolkit = True
    triggers = (b"__shared__",)
    diagnostics = ("initialization is not supported for __shared__ variables",)
    reports_unparsed = False  # Without its type, one `__shared__` is like all the others.
    examples = (
        Example("struct Tally { int hits = 0; };\n__global__ void count() { __shared__ Tally cells[64]; }"),
        Example.clean("struct Tally { int hits; };\n__global__ void count() { __shared__ Tally cells[64]; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for declaration in shared_declarations(file):
            base = file.types.named(field(declaration, "type"))
            for declarator in declaration.children_by_field_name("declarator"):
                yield from self._check_variable(declarator, base, file)

    def _check_variable(self, declarator: Node, base: CppType | None, file: CppFile) -> Iterator[Finding]:
        *layers, name = syntax.declarator_chain(declarator)
        value = field(declarator, "value")
        if value and (value.named_child_count or value.type != "initializer_list"):
            advice = "Let one thread assign the value, and then call `__syncthreads()`"
            yield self.finding(name, f"`__shared__` variable `{file.text(name)}` has an initializer", advice=advice)
            return
        is_object = all(layer.type == "array_declarator" for layer in layers)
        reason = why_initialized(base, file) if is_object else None
        if reason:
            advice = (
                "Leave the type's members uninitialized, or declare `alignas(T) __shared__ unsigned char "
                "raw[N * sizeof(T)]` and use it through `reinterpret_cast<T*>(raw)`"
            )
            yield self.finding(name, f"`{file.text(name)}` cannot be `__shared__`: {reason}", advice=advice)
