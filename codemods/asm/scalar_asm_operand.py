import re
from collections.abc import Iterator

from portfix.api import AsmOperand, AsmStatement, CppCodemod, CppFile, Example, Finding, Severity, asm

from ..analyses.scalar_registers import first_lane
from ..analyses.scalar_registers.uniformity import Spread, spread

_SCALAR_MEMORY = re.compile(r"s_(buffer_|scratch_)?(load|store|atomic|prefetch)|s_dcache_discard|s_atc_probe")


class ScalarAsmOperand(CppCodemod):
    """An `"s"` input of inline assembly is not provably the same in all lanes.

    `s_load_dword`, `s_store_dword` and their kin take only scalar registers. If the compiler cannot prove
    that a value is uniform, say a pointer read from arguments that were passed by reference, it ignores
    the constraint, puts the value into a vector register, and the assembler fails. Whether that happens
    depends on inlining, so code that builds today may fail with its next caller.

    The fix wraps the input in a function that reads each 32-bit word from the first lane: the project's
    own, such as `amd_wave_read_first_lane`, or else `portfix::read_first_lane`. The bare builtin would
    cut a pointer in half and round a float. Where the value visibly differs by lane, the fix is unsafe.
    For other scalar instructions only such a value is reported.
    """

    name = "scalar-asm-operand"
    group = "asm"
    triggers = (b'"s"',)
    diagnostics = ("invalid operand for instruction",)
    reports_unparsed = False  # Operands come from tokens, and one that does not parse is reported below.
    commit = """Make scalar asm operands uniform

    Where the value is the same in all lanes, as a scalar operand has to be, reading it from the first lane does not
    change it.
    """
    examples = (
        Example(
            """
            __device__ void signal(const Args& args, int value) {
              asm volatile("s_store_dword %0, %1, 0 glc" :: "s"(1), "s"(args.flag));
            }
            """,
            """
            __device__ void signal(const Args& args, int value) {
              asm volatile("s_store_dword %0, %1, 0 glc" :: "s"(1), "s"(portfix::read_first_lane(args.flag)));
            }
            """,
        ),
        Example.clean(
            """
            __global__ void poll(const int* flag, int seen) {
              asm volatile("s_load_dword %0, %1, %2 glc" : "=s"(seen) : "s"(flag), "s"(blockIdx.x * 4));
            }
            """
        ),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for statement in file.asm_statements:
            if file.is_live(statement).possible:
                for operand, mnemonic in _scalar_inputs(statement, file).items():
                    yield from self._check_operand(operand, mnemonic, file)

    def _check_operand(self, operand: AsmOperand, mnemonic: str, file: CppFile) -> Iterator[Finding]:
        value = file.expression_at(operand.expression)
        is_memory, is_hidden = _SCALAR_MEMORY.match(mnemonic), mnemonic.startswith(asm.UNREADABLE)
        if value is None:
            if is_memory:
                advice = "If it is not provably uniform, read each of its words with `__builtin_amdgcn_readfirstlane`"
                yield self.finding(operand, "this operand could not be parsed", advice=advice, severity=Severity.NOTE)
            return
        found = spread(value, file)
        shown = "a scalar instruction" if asm.UNREADABLE in mnemonic else f"`{mnemonic}`"
        if found is Spread.DIVERGENT:
            fix = first_lane.wrapped(value, file).unsafe_if(
                "the value differs by lane, and all lanes will use the first lane's"
            )
            yield self.finding(value, f"{shown} needs a value that is uniform, but this one differs by lane", fix=fix)
        elif found is Spread.UNKNOWN and is_memory:
            message = f"{shown} needs a value that the compiler can prove uniform"
            yield self.finding(value, message, fix=first_lane.wrapped(value, file))
        elif found is Spread.UNKNOWN and is_hidden:
            fix = first_lane.wrapped(value, file).unsafe_if("a macro hides the instruction, so this may not be needed")
            yield self.finding(
                value, "the compiler may fail to prove this value uniform", fix=fix, severity=Severity.WARNING
            )


def _scalar_inputs(statement: AsmStatement, file: CppFile) -> dict[AsmOperand, str]:
    """Each `"s"` input that must really be scalar, with the instruction that is strictest about it."""
    inputs: dict[AsmOperand, str] = {}
    if not any(item.constraint == "s" for item in statement.operands):
        return inputs
    for operand, mnemonic in _operand_uses(statement, file):
        if operand.constraint == "s" and (operand not in inputs or _SCALAR_MEMORY.match(mnemonic)):
            inputs[operand] = mnemonic
    return inputs


def _operand_uses(statement: AsmStatement, file: CppFile) -> Iterator[tuple[AsmOperand, str]]:
    """Each operand of the instructions that may need a scalar one, with the instruction that it serves."""
    instructions = asm.instructions(asm.template_text(file, statement))
    access = next((item.mnemonic for item in instructions if _SCALAR_MEMORY.match(item.mnemonic)), None)
    for instruction in instructions:
        mnemonic = instruction.mnemonic
        if not mnemonic.startswith(("s_", "buffer_", "tbuffer_", "global_", "scratch_", asm.UNREADABLE)):
            continue
        if access and mnemonic.startswith("s_") and not _SCALAR_MEMORY.match(mnemonic):
            mnemonic = access  # It prepares the address or the data.
        is_hidden_whole = mnemonic == asm.UNREADABLE and not instruction.operands
        operands = statement.operands if is_hidden_whole else map(statement.operand, instruction.references)
        for operand in operands:
            if operand:
                yield operand, mnemonic
