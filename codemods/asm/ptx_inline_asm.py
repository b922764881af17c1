from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Span
from portfix.languages.cpp.parsing import asm

from ..analyses.ptx.idioms import IDIOMS
from ..analyses.ptx.instructions import advice_for, ptx_mnemonics
from ..analyses.ptx.translation import UntranslatableError, translate
from ..analyses.ptx.vendor_branch import live_statements, with_amd_branch
from ..analyses.warps.ptx import warp_feature
from ..helpers import AMD_OR_PTX, PTX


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
                advice = cause + advice_for(hardest)
                yield self.finding(where, _message(hardest), advice=advice)
            else:
                fix = Fix.safe(*edits, title="Add a branch for AMD", needs=[PTX, AMD_OR_PTX])
                yield self.finding(where, _message(mnemonics[0]), fix=fix)


def _message(mnemonic: str) -> str:
    return f"the PTX instruction `{mnemonic.replace(asm.UNREADABLE, '*')}` does not exist on AMD"
