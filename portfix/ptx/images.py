"""The PTX for textures and surfaces, which works on those of the toolkit."""

from portfix.ptx.instructions import Translator, as_vector, call
from portfix.ptx.parser import Instruction, PtxError
from portfix.ptx.registers import Registers, braced
from portfix.ptx.table import without_hints


def _in_image(operand: str, kind: str, registers: Registers) -> str:
    """For `[handle, {x, y}]`."""
    if not registers.has_toolkit:
        raise PtxError("textures and surfaces in code that is built as HIP")
    handle, _, coordinates = operand.strip("[]").partition(",")
    return braced([registers.read(handle.strip(), "b64"), registers.read(as_vector(coordinates.strip()), kind)])


def _read_image(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    targets, place, *level = step.operands
    kind = step.types[-1] if step.name != "suld" else "s32"
    arguments = [_in_image(place, kind, registers), *(registers.read(text, kind) for text in level)]
    return registers.write_all(targets, call(f"{step.name}_", step.modifiers, *arguments))


def _write_image(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    place, values = step.operands
    arguments = [_in_image(place, "s32", registers), registers.read(as_vector(values), step.types[0])]
    return call("sust_", step.modifiers, *arguments)


TRANSLATORS: dict[str, Translator] = {"read_image": _read_image, "write_image": _write_image}
