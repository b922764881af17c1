from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, field, syntax

from ..analyses.shared_memory import shared_declarations, why_initialized


class SharedVarInitializer(CppCodemod):
    """A `__shared__` variable has an initializer, or a type that initializes itself.

    No constructor ever runs for shared memory. nvcc ignores a default member initializer or a constructor there,
    at most with a warning; clang rejects the variable.

    There is no fix, since raw storage behind a pointer changes `sizeof` and the array's type.
    """

    name = "shared-var-initializer"
    group = "language"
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
                chain = syntax.declarator_chain(declarator)
                name = file.text(chain[-1])
                is_object = all(item.type == "array_declarator" for item in chain[:-1])
                if (value := field(declarator, "value")) and (
                    value.named_child_count or value.type != "initializer_list"
                ):
                    advice = "Let one thread assign the value, and then call `__syncthreads()`"
                    yield self.finding(chain[-1], f"`__shared__` variable `{name}` has an initializer", advice=advice)
                elif is_object and (reason := why_initialized(base, file)):
                    advice = (
                        "Leave the type's members uninitialized, or declare `alignas(T) __shared__ unsigned char "
                        "raw[N * sizeof(T)]` and use it through `reinterpret_cast<T*>(raw)`"
                    )
                    yield self.finding(chain[-1], f"`{name}` cannot be `__shared__`: {reason}", advice=advice)
