from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Macro, Span, Token, editing, field, syntax
from portfix.toolkit import cuda

from ..analyses.cuda_names import first_use, outside_includes, possible_names

_FEWEST_ALIASES = 5
_HEADER = """#ifdef __HIP__
#include <hip/hip_runtime.h>
#define cudaError_t hipError_t
#define cudaFree    hipFree
#define cudaMalloc  hipMalloc
#define cudaMemcpy  hipMemcpy
#define cudaSuccess hipSuccess
#endif
"""
_USE = "cudaError_t clear(void* p) { return cudaMemset(p, 0, 4); }"


class MissingAlias(CppCodemod):
    """A project maps CUDA's names to HIP's in a header of its own, and a name in use is not there.

    That is how new CUDA code most often breaks a project that supports ROCm. The fix adds the alias to that header,
    in the order and the alignment of the others. An `#include` of the CUDA header that the aliases stand for is
    kept for NVIDIA.
    """

    name = "missing-alias"
    group = "preprocessor"
    triggers = (b"cu", b"CU")
    diagnostics = ("use of undeclared identifier 'cudaMemset'",)
    reports_unparsed = False
    checks_strings = False
    commit = """Add the aliases for HIP that were missing

    NVIDIA's build does not see them.
    """
    examples = (
        Example(
            _HEADER + _USE, _HEADER.replace("#define cudaSu", "#define cudaMemset  hipMemset\n#define cudaSu") + _USE
        ),
        Example.clean(_USE),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if file.compat or file.is_hipified_by_torch:
            return
        if aliases := _aliases(file):
            yield from self._names(aliases, file)
            yield from self._headers(aliases, file)

    def _names(self, aliases: dict[str, list[Macro]], file: CppFile) -> Iterator[Finding]:
        for word in possible_names(file):
            name = cuda.lookup(word)
            if name is None or name.hip == word or name.family not in aliases:
                continue
            use = first_use(word, file)
            if use is None or not file.is_live(use) or file.macro_around(use) or _may_be_dropped(use, file):
                continue
            if name.hip:
                fix = Fix.safe(_new_alias(word, name.hip, aliases[name.family]), title=f"Define it as `{name.hip}`")
                yield self.finding(use, f"`{word}` has no alias for HIP", fix=fix)
            else:
                yield self.finding(use, f"HIP has no `{word}`", advice="Keep the code that needs it from AMD")

    def _headers(self, aliases: dict[str, list[Macro]], file: CppFile) -> Iterator[Finding]:
        for include in outside_includes(file, cuda.family_of_header):
            family = cuda.family_of_header(include.name)
            if family and family.name in aliases and file.is_live(include):
                fix = Fix.safe(*editing.not_on_amd(include, file), title="Include it only on NVIDIA")
                yield self.finding(include.argument, f"ROCm has no `{include.name}`", fix=fix)


def _may_be_dropped(use: Token, file: CppFile) -> bool:
    """Whether it is an argument of a macro that ignores some of its parameters, as a stub for AMD does."""
    node = file.trees.node_at(use)
    callee = field(syntax.enclosing(node, "call_expression"), "function") if node else None
    return callee is not None and any(map(_ignores_a_parameter, file.macros_named(file.text(callee))))


def _ignores_a_parameter(macro: Macro) -> bool:
    used = {"...", *(token.text for token in macro.body_tokens)}
    return not used.issuperset(macro.parameters or ())


def _aliases(file: CppFile) -> dict[str, list[Macro]]:
    """For each of CUDA's APIs, those of one header that a file sees."""
    graph = file.project.graph
    for path in graph.index(file.path).defining("cudaSuccess"):
        if not graph.outline(path):
            continue
        owner = file.project.file(path)
        if owner is file or file.includes(owner):
            found = _aliases_in(owner)
            if len(found.get("runtime", ())) >= _FEWEST_ALIASES:
                return found
    return {}


def _aliases_in(header: CppFile) -> dict[str, list[Macro]]:
    found: dict[str, list[Macro]] = {}
    for macro in header.outline.macros:
        name = cuda.lookup(macro.name)
        if name and [token.text for token in macro.body_tokens] == [name.hip] and header.is_live(macro).possible:
            found.setdefault(name.family, []).append(macro)
    return found


def _new_alias(word: str, hip: str, aliases: list[Macro]) -> Edit:
    """It joins the branch that holds most of the others, so that no test of a release hides it."""
    branches = [item.branch for item in aliases]
    usual = max(branches, key=branches.count)
    others = [item for item in aliases if item.branch is usual]
    model = max((item for item in others if item.name < word), key=lambda item: item.name, default=others[0])
    source = model.outline.source

    def head(macro: Macro) -> str:
        return source.text[source.line_at(macro.start_byte).start_byte : macro.body_tokens[0].start_byte].decode()

    start = head(model).rstrip().removesuffix(model.name) + f"{word} "
    are_in_columns = any(head(item).endswith("  ") for item in others)
    if are_in_columns:
        start = start.ljust(len(head(model)))
    end = Span(model.line_end, model.line_end)
    return Edit.after(end, f"\n{start}{hip}").in_file(source.path)
