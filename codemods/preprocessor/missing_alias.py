from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Span, field, syntax
from portfix.languages.cpp import editing
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing.outline import Macro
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
        if file.compat or file.is_hipified_by_torch or not (aliases := _aliases(file)):
            return
        for word in possible_names(file):
            name = cuda.lookup(word)
            if name is None or name.hip == word or name.family not in aliases or not (use := first_use(word, file)):
                continue
            if not file.is_live(use) or file.macro_around(use) or _may_be_dropped(use, file):
                continue
            if not name.hip:
                yield self.finding(use, f"HIP has no `{word}`", advice="Keep the code that needs it from AMD")
                continue
            fix = Fix.safe(_new_alias(word, name.hip, aliases[name.family]), title=f"Define it as `{name.hip}`")
            yield self.finding(use, f"`{word}` has no alias for HIP", fix=fix)
        for include in outside_includes(file, cuda.family_of_header):
            family = cuda.family_of_header(include.name)
            if family and family.name in aliases and file.is_live(include):
                fix = Fix.safe(*editing.not_on_amd(include, file), title="Include it only on NVIDIA")
                yield self.finding(include.argument, f"ROCm has no `{include.name}`", fix=fix)


def _may_be_dropped(use: Token, file: CppFile) -> bool:
    """Whether it is an argument of a macro that ignores some of its parameters, as a stub for AMD does."""
    node = file.trees.node_at(use)
    callee = field(syntax.enclosing(node, "call_expression"), "function") if node else None
    macros = file.macros_named(file.text(callee)) if callee else ()
    return any({*(item.parameters or ())} - {"...", *(token.text for token in item.body_tokens)} for item in macros)


def _aliases(file: CppFile) -> dict[str, list[Macro]]:
    """For each of CUDA's APIs, those of one header that a file sees."""
    index = file.project.graph.index(file.path)
    owners = (file.project.file(path) for path in index.defining("cudaSuccess") if file.project.graph.outline(path))
    found: dict[str, list[Macro]] = {}
    for owner in (item for item in owners if item is file or file.includes(item)):
        for macro in owner.outline.macros:
            name = cuda.lookup(macro.name)
            if name and [token.text for token in macro.body_tokens] == [name.hip] and owner.is_live(macro).possible:
                found.setdefault(name.family, []).append(macro)
        if len(found.get("runtime", ())) >= _FEWEST_ALIASES:
            return found
        found = {}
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

    start = head(model).rstrip().removesuffix(model.name) + word
    width = len(head(model)) if head(model).endswith("  ") or any(head(item).endswith("  ") for item in others) else 0
    end = Span(model.line_end, model.line_end)
    return Edit.after(end, f"\n{f'{start} '.ljust(width)}{hip}").in_file(source.path)
