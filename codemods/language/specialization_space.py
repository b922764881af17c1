from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Kind, Match, Node, syntax

from ..migration import MIGRATED

_BOTH = frozenset({"__host__", "__device__"})
_TEMPLATE = "template <class T> __host__ __device__ float real(T x) { return x; }\n"


class SpecializationSpace(CppCodemod):
    """A `__device__` function specializes a `__host__ __device__` template.

    nvcc takes that. To clang, where a function runs is part of its signature, so it finds no template. The fix adds
    `__host__` for AMD alone, since nvcc would then refuse the calls of device functions in the body.
    """

    name = "specialization-space"
    group = "language"
    needs_migration = True
    triggers = (b"template",)
    diagnostics = ("no function template matches function template specialization 'real'",)
    reports_unparsed = False
    query = "(template_declaration parameters: (template_parameter_list) @list (function_definition) @function)"
    commit = """Give specializations the execution space of their template

    NVIDIA sees no change.
    """
    examples = (
        Example(
            _TEMPLATE + "template <> __device__ float real(int x) { return 1; }",
            _TEMPLATE
            + "template <>\n#ifdef __HIP__\n__host__ inline\n#endif\n__device__ float real(int x) { return 1; }",
            beside=MIGRATED,
        ),
        Example(
            _TEMPLATE + "template <> __host__ __device__ float real(int x) { return 1; }",
            is_clean=True,
            beside=MIGRATED,
        ),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        parameters, function = match["list"], match["function"]
        name = syntax.function_name(function)
        if parameters.named_children or not name or file.specifiers(function) & _BOTH != {"__device__"}:
            return
        if _template_is_for_both(name, function, file) and not file.macro_around(function):
            fix = Fix.safe(_adding_host(parameters, function, file), title="Add `__host__`")
            yield self.finding(name.last, "clang needs this specialization to be `__host__` too", fix=fix)


def _template_is_for_both(name: syntax.QualifiedName, function: Node, file: CppFile) -> bool:
    symbols = file.names.lookup(name.parts, function).symbols
    templates = [item for item in symbols if item.kind is Kind.FUNCTION and _is_primary(item.declaration)]
    return bool(templates) and all(file.home_of(item).specifiers(item.declaration) >= _BOTH for item in templates)


def _adding_host(parameters: Node, function: Node, file: CppFile) -> Edit:
    start = end = parameters.end_byte
    if file.source.text.startswith(b" ", start):
        end += 1
    # The host pass looks into an inline function only if the host calls it.
    is_inline = any("inline" in word for word in file.specifiers(function))
    added = "__host__" if is_inline else "__host__ inline"
    return Edit(start, end, f"\n#ifdef __HIP__\n{added}\n#endif\n")


def _is_primary(function: Node) -> bool:
    template = function.parent
    return bool(template and template.type == "template_declaration" and template.named_children[0].named_children)
