import re
from collections.abc import Iterator
from pathlib import Path

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Helper,
    Node,
    RocmRange,
    Severity,
    Spanned,
    StandIn,
    load_table,
    syntax,
)

from ..helpers import HERE
from . import shims

_TABLE = load_table(Path(__file__).parent / "data" / "missing.toml")
FAMILIES = {name: family for family in _TABLE["family"] for name in family["names"]}


def macro_for(name: str) -> str:
    return "PORTFIX_" + re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.lstrip("_")).upper()


HELPERS = {
    header: Helper(HERE / header, tuple(macro_for(name) for name in FAMILIES if FAMILIES[name].get("helper") == header))
    for header in {family["helper"] for family in _TABLE["family"] if "helper" in family}
}


class MissingIntrinsic(CppCodemod):
    """A CUDA device function is used that HIP does not have.

    Where something is equivalent, the fix calls a macro that is the plain intrinsic on NVIDIA, so the PTX stays
    the same. Its name is not CUDA's, since that would collide on the day that ROCm adds the function.

    | Functions | On AMD |
    |---|---|
    | `__dp4a`, `__dp2a_lo`, `__dp2a_hi` | The architecture's dot-product instruction, if it has one |
    | `__vadd4`, `__vsubss4`, `__vcmpeq2` and every other `__v*2` and `__v*4` | The same arithmetic |
    | `__vimax3_s32`, `__viaddmin_s16x2_relu` and the other DPX functions | The same arithmetic |
    | `__ldca`, `__stwb` | A plain access |
    | `__ldcs`, `__ldlu`, `__stcs` | A non-temporal access |
    | `__ldcg`, `__ldcv`, `__stcg`, `__stwt` | A coherent access: a plain load could return stale data |
    | `atomicAdd_block` and the rest of its scope, `atomicInc_system`, `atomicDec_system` | An atomic of that scope |
    | `__trap`, `__brkpt`, `__nanosleep`, `__isShared`, `__isLocal` | The matching builtin |
    | `umin`, `llmax` and the like, `__nv_bswap32`, `__fns` (ROCm 5.7 lacks it) | The same arithmetic |

    Directed rounding (`__fadd_rd`), address conversions (`__cvta_generic_to_shared`), numbered barriers, clusters
    and profiler counters are reported with advice. A name that the project defines for AMD is left alone.
    """

    name = "missing-intrinsic"
    group = "intrinsics"
    needless_with_toolkit = True
    lacks = "device functions"
    # A few beginnings are quicker to look for than every name.
    triggers = tuple(sorted({(name[:6] if name.startswith("__") else name).encode() for name in FAMILIES}))
    diagnostics = tuple(f"use of undeclared identifier '{name}'" for name in FAMILIES)
    commit = """Supply the intrinsics that HIP lacks

    On NVIDIA each macro is the plain intrinsic. On AMD it is the same arithmetic, or the matching access or builtin.
    """
    examples = (
        Example(
            "__device__ int dot(const int* a, int b) { return __dp4a(__ldcs(a), b, 0); }",
            "__device__ int dot(const int* a, int b) { return PORTFIX_DP4A(PORTFIX_LDCS(a), b, 0); }",
        ),
        Example("__device__ float upper(float a, float b) { return __fadd_ru(a, b); }"),
        Example.clean("""
            #ifdef __HIP__
            #define __trap() abort()
            #endif
            __device__ void fail() { __trap(); }
        """),
    )

    @classmethod
    def stand_ins(cls) -> Iterator[StandIn]:
        """As templates, which give way to any overload of the project's or of a later ROCm."""
        for word, family in FAMILIES.items():
            if "helper" in family and "since" not in family:
                call = f"{macro_for(word)}(a...)"
                text = f"template <class... A> __host__ __device__ auto {word}(A... a) -> decltype({call}) {{\n"
                yield StandIn((word,), f"{text}  return {call};\n}}\n", HELPERS[family["helper"]])

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for word in _words_in(file):
            for name in file.mentions(word):
                if _is_lacking(word, name, file) and _means_cudas(word, name, file):
                    yield from self._report(word, name, file)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for word in filter(_is_distinctive, _words_in(file)):
            is_defined = file.macros_named(word) or file.names.visible(word) or file.is_supplied(word)
            if not (is_defined or shims.is_supplied_from_outside(word, file)):
                yield from (token for token in file.words(word) if _is_lacking(word, token, file))

    def _report(self, word: str, name: Node, file: CppFile) -> Iterator[Finding]:
        family, written = FAMILIES[word], syntax.qualified_name(name)
        assert written is not None
        message = f"Older ROCm releases have no `{word}`" if "since" in family else f"HIP has no `{word}`"
        if "helper" not in family:
            yield self.finding(name, message, advice=family["advice"])
            return
        macro = macro_for(word)
        fix = Fix.safe(Edit.replace(written.last, macro), title=f"Use `{macro}`", needs=[HELPERS[family["helper"]]])
        if file.resolve(name).symbols:
            fix = fix.unsafe_if(f"on AMD the helper also takes the place of the project's own overloads of `{word}`")
        if word not in _TABLE["half-loads"] or not _loads_half(name, file):
            yield from () if file.is_supplied(word) else [self.finding(name, message, fix=fix)]
        elif word == "__ldcg":
            message = "HIP's `__ldcg` is a plain load, which may return stale data"
            yield self.finding(name, message, fix=fix, severity=Severity.WARNING)


def _words_in(file: CppFile) -> list[str]:
    def search() -> list[str]:
        present = file.source.words_with(*map(str.encode, FAMILIES))
        return [word for word in FAMILIES if word in present and file.holds_in_code(word.encode())]

    return file.memo("missing intrinsics", search)


def _is_distinctive(word: str) -> bool:
    """`umin` is also what people call the least `u`."""
    return "_" in word


def _is_lacking(word: str, where: Spanned, file: CppFile) -> bool:
    """Whether a release that is aimed at, and that compiles a place, lacks a function."""
    since = FAMILIES[word].get("since")
    return since is None or file.is_live(where, file.on_rocm(RocmRange.seen(f"<{since}"))).possible


def _means_cudas(word: str, name: Node, file: CppFile) -> bool:
    written = syntax.qualified_name(name)
    if written is None or written.parts != (word,) or written.last.type != "identifier" or file.macros_at(word, name):
        return False
    if name.parent is None or name.parent.type == "function_declarator":
        return False
    if not _is_distinctive(word):
        call = syntax.call_of(name)
        is_gpu_code = file.is_cuda or file.is_hip or file.runs_on_device(name)
        if not (call and len(syntax.arguments(call)) == 2 and is_gpu_code):
            return False
    meaning = file.resolve(name)
    is_external = all(map(shims.extends_cuda, meaning.symbols)) if meaning.symbols else word in meaning.external
    return is_external and not shims.is_supplied_from_outside(word, file)


def _loads_half(name: Node, file: CppFile) -> bool:
    call = syntax.call_of(name)
    operands = syntax.arguments(call) if call else []
    pointer = file.type_of(operands[0]) if operands else None
    return pointer is not None and pointer.name in ("__half", "__half2")
