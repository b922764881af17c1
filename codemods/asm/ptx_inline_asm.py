from collections.abc import Iterator
from pathlib import Path

from portfix.api import AsmStatement, CppCodemod, CppFile, Example, Finding, Fix, Span, Truth, asm, load_table

from ..helpers import AMD_OR_PTX, PTX
from ..warp.warp_ptx import warp_feature
from .ptx import C_TYPES, UntranslatableError, translate
from .ptx_idioms import IDIOMS
from .vendor_branch import live_statements, with_amd_branch

_TABLE = load_table(Path(__file__).parent / "data" / "ptx.toml")
_NAMES = frozenset(_TABLE["names"].split())
_BY_HAND = "Write it in C++ under `#ifdef __HIP__`, and keep the PTX in the `#else`"


class PtxInlineAsm(CppCodemod):
    """Inline PTX is compiled for AMD.

    It fails only in the assembler, and only where the function is used, so a syntax check passes.

    An idiom with an exact equivalent gets an AMD branch, and NVIDIA keeps its PTX: `lop3`, `prmt`, `bfe`,
    `bfi`, `bfind`, `shf`, integer `mul`, `mov` packing, global `ld` and `st` with their cache hints and memory
    orders, `membar`, `bar.sync 0` and `trap`. For the rest, such as `mma`, `ldmatrix`, `cp.async`, `wgmma` and
    TMA, the finding says what AMD offers instead. PTX about lanes is left to `logical-warp`.
    """

    name = "ptx-inline-asm"
    group = "asm"
    lacks = "inline PTX"
    triggers = (b"asm",)
    diagnostics = (
        "invalid instruction",
        "invalid input constraint 'l' in asm",
        "invalid output constraint '=f' in asm",
    )
    reports_unparsed = False  # The statements are read from tokens.
    commit = """Give inline PTX a branch for AMD

    NVIDIA keeps its PTX. The other branch does what the instruction does.
    """
    examples = (
        Example(
            """
            __device__ unsigned nibble(unsigned word, unsigned at) {
              asm("bfe.u32 %0, %0, %1, 4;" : "+r"(word) : "r"(at));
              return word;
            }
            """,
            """
            __device__ unsigned nibble(unsigned word, unsigned at) {
            #ifdef __HIP__
              word = portfix::ptx::bfe<unsigned>(word, at, 4);
            #else
              asm("bfe.u32 %0, %0, %1, 4;" : "+r"(word) : "r"(at));
            #endif
              return word;
            }
            """,
        ),
        Example('__device__ void wait() { asm volatile("cp.async.wait_group 0;"); }'),
        Example.clean('__device__ void wait() { asm volatile("s_waitcnt vmcnt(0)" ::: "memory"); }'),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for statement in live_statements(file):
            mnemonics = ptx_mnemonics(statement, file)
            if not mnemonics or warp_feature(statement, file):
                continue
            where = Span(statement.start_byte, statement.opening)
            try:
                edits = with_amd_branch(statement, translate(statement, file, IDIOMS), file)
            except UntranslatableError as error:
                hardest = next(
                    (item for item in mnemonics if item.partition(".")[0] not in (*IDIOMS, "setp")), mnemonics[0]
                )
                cause = f"portfix cannot translate {error}. " if hardest.partition(".")[0] in IDIOMS else ""
                advice = cause + _instead(hardest)
                yield self.finding(where, _message(hardest), advice=advice)
            else:
                fix = Fix.safe(*edits, title="Add a branch for AMD", needs=[PTX, AMD_OR_PTX])
                yield self.finding(where, _message(mnemonics[0]), fix=fix)


def ptx_mnemonics(statement: AsmStatement, file: CppFile) -> list[str]:
    """Empty for AMD's assembly, and for the host's. Those that only set up predicates come last."""
    mnemonics = [item.mnemonic for item in asm.instructions(asm.template_text(file, statement))]
    found = [item for item in mnemonics if item in _TABLE["bare"] or ("." in item and item.partition(".")[0] in _NAMES)]
    node = file.trees.node_at(statement) if found else None
    on_device = file.runs_on_device(node) if node else Truth.NO
    # Some processors have dotted instructions too, but not PTX's types.
    is_typed = any(item.rpartition(".")[2] in C_TYPES for item in found)
    is_ptx = on_device or (on_device.possible and (is_typed or file.is_cuda))
    return sorted(found, key=lambda item: item.startswith("setp")) if is_ptx else []


def _message(mnemonic: str) -> str:
    return f"the PTX instruction `{mnemonic.replace(asm.UNREADABLE, '*')}` does not exist on AMD"


def _instead(mnemonic: str) -> str:
    if same := _TABLE["same-result"].get(mnemonic):
        return f"Use {same}"
    if close := _TABLE["close-result"].get(mnemonic):
        return f"Use {close}, whose last bits may differ"
    offers: dict[str, str] = _TABLE["instead"]
    key = max((key for key in offers if f"{mnemonic}.".startswith(f"{key}.")), key=len, default=None)
    if key:
        return offers[key]
    kept = [f"`.{part}` {effect}" for part in mnemonic.split(".") if (effect := _TABLE["suffixes"].get(part))]
    return f"{_BY_HAND}. Mind that {' and '.join(kept)}" if kept else _BY_HAND
