"""The C++ for PTX's instructions. Most are one call of the helper's function that has the instruction's name."""

from collections.abc import Callable, Iterable, Sequence

from portfix.ptx import parser
from portfix.ptx.parser import Instruction, PtxError
from portfix.ptx.registers import Registers, braced, local_name
from portfix.ptx.table import without_hints

Translator = Callable[[Instruction, Registers], str]
"""Gives one C++ statement, without its semicolon, for an instruction that has one of its row's forms."""

_FENCES = {"cta": "__threadfence_block()", "sys": "__threadfence_system()"}
_VECTOR_LENGTHS = {"v2": 2, "v4": 4, "v8": 8}


def call(function: str, modifiers: Iterable[str], *arguments: str) -> str:
    form = f'"{".".join(modifiers)}"_ptx'
    return f"portfix::ptx::{function}({', '.join((form, *arguments))})"


def _own_call(step: Instruction, sources: Sequence[str], registers: Registers) -> str:
    return call(f"{step.name}_", step.modifiers, *_read(step, sources, registers))


def _read(step: Instruction, sources: Sequence[str], registers: Registers) -> list[str]:
    return [registers.read(text, _type_of_constants(step)) for text in sources]


def _type_of_constants(step: Instruction) -> str:
    if "wide" in step.modifiers:
        return "b64"
    if not step.types:
        return "b32"
    if step.name in ("cvt", "set"):  # Their first type is only the result's.
        return step.types[-1]
    return step.types[0]


def as_vector(operand: str) -> str:
    return braced([operand.strip("{}")])


def _one_result(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    target, *sources = step.operands
    if "|" in target:
        return registers.write(target, call(f"{step.name}_both", step.modifiers, *_read(step, sources, registers)))
    return registers.write(target, _own_call(step, sources, registers))


def _several_results(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    target, *sources = step.operands
    return registers.write_all(target, _own_call(step, sources, registers))


def _no_result(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    return _own_call(step, step.operands, registers)


def _move(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    target, source = step.operands
    if source.lstrip("%") in registers.special:
        return registers.write_native(target, registers.read(source))
    count = len(parser.elements(target))
    if count > 1:
        return registers.write(target, call("mov_", step.modifiers, registers.read(source, step.types[0]), str(count)))
    if "," not in source:  # A vector of one needs no packing.
        source = source.strip("{} ")
    return registers.write(target, _own_call(step, [source], registers))


def _load(step: Instruction, registers: Registers) -> str:
    _check_length(step, step.operands[0])
    return _one_result(_as_volatile_as_its_statement(step, registers)._replace(name="ld"), registers)


def _store(step: Instruction, registers: Registers) -> str:
    address, value, *policy = step.operands
    _check_length(step, value)
    step = step._replace(operands=(address, as_vector(value), *policy))
    return _no_result(_as_volatile_as_its_statement(step, registers), registers)


def _check_length(step: Instruction, data: str) -> None:
    length = max(_VECTOR_LENGTHS.get(word, 1) for word in step.modifiers)
    if data.count(",") + 1 != length:
        raise PtxError(f"`{data}` in `{step.mnemonic}`")


def _as_volatile_as_its_statement(step: Instruction, registers: Registers) -> Instruction:
    """An `asm volatile` happens each time it is reached, which a loop that polls relies on."""
    if registers.is_volatile and {"nc", "volatile", "relaxed", "acquire", "release"}.isdisjoint(step.modifiers):
        return step._replace(modifiers=("volatile", *step.modifiers))
    return step


def _copy(step: Instruction, registers: Registers) -> str:
    to, source, size, *limits = without_hints(step).operands
    count = registers.read(size)
    arguments = [registers.read(to), registers.read(source)]
    for limit in limits:
        if registers.constraint(limit.lstrip("!")) == "pred":  # It says whether to ignore the source.
            arguments.append(f"{registers.read_as(limit, 'bool')} ? 0 : {count}")
        else:
            arguments.append(registers.read(limit))
    return call(f"cp_async<{count}>", ["shared", "global"], *arguments)


def _policy(step: Instruction, registers: Registers) -> str:
    """Only hints read it."""
    return registers.write(step.operands[0], "0")


def _matrix_product(step: Instruction, registers: Registers) -> str:
    return _several_results(step._replace(operands=tuple(map(as_vector, step.operands))), registers)


def _fragment(step: Instruction, registers: Registers) -> str:
    """`wmma.load`, `wmma.store` and `wmma.mma` have a function each."""
    action, *modifiers = without_hints(step).modifiers
    if action not in ("load", "store", "mma"):
        raise PtxError(f"`{step.mnemonic}`")
    if action == "store":
        address, values, *stride = step.operands
        return call("wmma_store", modifiers, *_read(step, [address, as_vector(values), *stride], registers))
    targets, *sources = step.operands
    if action == "mma":
        sources = list(map(as_vector, sources))
        if len(step.types) == 2:  # Operands of halves go without saying.
            modifiers = [word for word in modifiers if word not in step.types]
            modifiers += [step.types[0], "f16", "f16", step.types[1]]
    return registers.write_all(targets, call(f"wmma_{action}", modifiers, *_read(step, sources, registers)))


def _barrier(step: Instruction, registers: Registers) -> str:
    """Whatever its number, a barrier for the whole block is the one that AMD has."""
    if "red" in step.modifiers:
        target, _, vote = without_hints(step).operands
        modifiers = [word for word in step.modifiers if word not in ("red", "cta", "aligned")]
        return registers.write(target, call("bar_red", modifiers, registers.read(vote)))
    if len(step.operands) == 1:
        return "__syncthreads()"
    kind = "arrive" if "arrive" in step.modifiers else "sync"
    return call("bar_count", [kind], *map(registers.read, step.operands))


def _fence(step: Instruction, _: Registers) -> str:
    for scope, code in _FENCES.items():
        if scope in step.modifiers:
            return code
    return "__threadfence()"


def _jump(step: Instruction, _: Registers) -> str:
    return f"goto {local_name(step.operands[0])}"


TRANSLATORS: dict[str, Translator] = {
    "one_result": _one_result,
    "several_results": _several_results,
    "no_result": _no_result,
    "move": _move,
    "load": _load,
    "store": _store,
    "copy": _copy,
    "policy": _policy,
    "matrix_product": _matrix_product,
    "fragment": _fragment,
    "barrier": _barrier,
    "fence": _fence,
    "jump": _jump,
}
