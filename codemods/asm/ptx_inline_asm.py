from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Span, asm
from portfix.ptx.parser import PtxError
from portfix.ptx.recognition import advice_for, fallback, is_for_nvidia, mnemonics
from portfix.ptx.translation import UnknownInstructionError
from portfix.ptx.vendor_branch import live_statements, with_amd_branch
from portfix.ptx.warp import warp_feature

from ..helpers import AMD_OR_PTX, PTX


class PtxInlineAsm(CppCodemod):
    """Inline PTX is compiled for AMD.

    It fails only in the assembler, and only where the function is used, so a syntax check passes.

    The statement is translated instruction by instruction into a branch for AMD, and NVIDIA keeps its PTX. That covers
    integer, bit, carry, float, half and video arithmetic, `cvt`, comparisons, loads, stores, atomics, fences,
    `cp.async`, `ldmatrix`, `mma.sync`, `wmma`, textures and surfaces, with registers, guards, labels, `"C"`
    operands and the parameters of macros; [PTX and tensor cores](../ptx.md) has the list. Every other `asm` statement
    in device code is reported, unless it is AMD's own. For `wgmma`, TMA and the like, the finding says what AMD offers
    instead, and whether the project has a fallback. PTX about lanes is left to `logical-warp`.
    """

    name = "ptx-inline-asm"
    group = "asm"
    finds_cuda_only = True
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
              word = portfix::ptx::bfe_("u32"_ptx, word, at, 4);
            #else
              asm("bfe.u32 %0, %0, %1, 4;" : "+r"(word) : "r"(at));
            #endif
              return word;
            }
            """,
        ),
        Example('__device__ void wait() { asm volatile("wgmma.wait_group.sync.aligned 0;"); }'),
        Example.clean('__device__ void wait() { asm volatile("s_waitcnt vmcnt(0)" ::: "memory"); }'),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for statement in live_statements(file):
            if is_for_nvidia(statement, file) and not warp_feature(statement, file):
                yield self._finding_for(statement, next(iter(mnemonics(statement, file)), ""), file)

    def _finding_for(self, statement: asm.AsmStatement, mnemonic: str, file: CppFile) -> Finding:
        where = Span(statement.start_byte, statement.opening)
        try:
            edits = with_amd_branch(statement, file)
        except UnknownInstructionError as error:
            unknown = str(error)
            return self.finding(where, _message(unknown), advice=advice_for(unknown) + fallback(statement, file))
        except PtxError as error:
            advice = f"portfix cannot translate {error}. {advice_for(str(error))}{fallback(statement, file)}"
            return self.finding(where, _message(mnemonic, "has no translation for AMD in this form"), advice=advice)
        fix = Fix.safe(*edits, title="Add a branch for AMD", needs=[PTX, AMD_OR_PTX])
        return self.finding(where, _message(mnemonic), fix=fix)


def _message(mnemonic: str, fault: str = "does not exist on AMD") -> str:
    if not mnemonic[:1].isalpha() or mnemonic.endswith(":"):
        return "this `asm` statement is written for NVIDIA's GPUs"
    return f"the PTX instruction `{mnemonic.replace(asm.UNREADABLE, '*')}` {fault}"
