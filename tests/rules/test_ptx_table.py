"""Each form in the table of PTX is one that ptxas takes, and its translation compiles."""

import re
import subprocess
from itertools import product

import pytest
from portfix_codemods.asm.ptx_inline_asm import PtxInlineAsm
from portfix_codemods.warp.logical_warp import LogicalWarp
from support.command import make_files, portfix
from support.compilers import hipcc, passing, tool
from support.toolkit import stand_in

from portfix.ptx import table
from portfix.ptx.forms import Shape
from portfix.testing import run

DECLARATIONS = ".reg .b8 c; .reg .b16 h; .reg .b32 r; .reg .b64 l; .reg .pred p; here:"
REGISTERS = ("r", "l", "h", "p", "c")
OTHER_LAST_OPERANDS = ("16", "128", "here")


def mnemonics(form):
    """With all the modifiers that may be left out, and with none."""
    yield ".".join([form.name, *(slot.choices[0] for slot in form.slots)])
    yield ".".join([form.name, *(slot.choices[0] for slot in form.slots if not slot.is_optional)])


def spellings(shape, usual, others):
    if shape is Shape.ADDRESS:
        return ["[l]"]
    if shape is Shape.IN_IMAGE:
        return [f"[l, {place}]" for place in spellings(Shape.VECTOR, "r", ())]
    if shape is Shape.VECTOR:
        return ["{" + ", ".join([usual] * count) + "}" for count in (1, 2, 4, 8)]
    if shape is Shape.SINGLE_OR_PAIR:
        return ["r|p", "p|p", "r", "p"]
    return [usual, *others]


def operand_lists(shapes, has_result):
    """The table does not say how wide operands are. Only the result and the last differ from the rest."""
    is_a_product = shapes.count(Shape.VECTOR) == 4
    for usual in ("r", "l") if is_a_product else REGISTERS:
        choices = [spellings(shape, usual, ()) for shape in shapes]
        if shapes:
            choices[-1] = spellings(shapes[-1], usual, ("r", "p", *OTHER_LAST_OPERANDS))
        if is_a_product and len(shapes) > 4:
            choices[-2:] = ["r"], ["0"]  # A sparse one's metadata, and which lanes give it.
        if has_result:
            choices[0] = spellings(shapes[0], usual, REGISTERS)
        yield from map(", ".join, product(*choices))


def attempts(form):
    """For each mnemonic and number of operands, the instructions of which ptxas may take one."""
    counts = range(form.fewest_operands, len(form.operands) + 1)
    for mnemonic, count in product(dict.fromkeys(mnemonics(form)), counts):
        lists = dict.fromkeys(operand_lists(form.operands[:count], form.has_result))
        yield [f"{mnemonic} {operands};" for operands in lists]


def taken_by_ptxas(instructions, folder):
    head = f".version 8.8 .target sm_100a .address_size 64 .entry k() {{ {DECLARATIONS}"
    path = make_files(folder, {"uses.ptx": "\n".join([head, *instructions, "}\n"])}) / "uses.ptx"
    log = subprocess.run([tool("ptxas"), "-arch=sm_100a", path], cwd=folder, capture_output=True, text=True).stderr
    assert "aborted due to errors" in log, log
    assert not re.search(r"line \d+; fatal", log), log
    refused = {int(line) for line in re.findall(r"line (\d+); error", log)}
    return {text for line, text in enumerate(instructions, 2) if line not in refused}


def uses_of(forms, folder):
    """By the text of each form."""
    tried = [(form, group) for form in forms for group in attempts(form)]
    taken = taken_by_ptxas([text for _, group in tried for text in group], folder)
    uses = {form.text: [] for form in forms}
    for form, group in tried:
        uses[form.text] += [text for text in group if text in taken][:1]
    return uses


def kernel_with(instructions):
    statements = "".join(f'  asm volatile("{{ {DECLARATIONS} {text} }}");\n' for text in instructions)
    return f"__global__ void k() {{\n{statements}}}\n"


def translated_and_compiled(instructions, folder):
    code = f"#include <hip/hip_runtime.h>\n{kernel_with(instructions)}"
    outcome = run([PtxInlineAsm, LogicalWarp], {"k.cu": code})
    # The row of a video instruction also has the combinations that are refused for what NVIDIA's GPUs make of them.
    assert [finding for finding in outcome.left if "PTX's manual" not in finding.advice] == []
    make_files(folder, outcome.files)
    return hipcc("hipcc-7.2", folder / "k.cu", mode=("--cuda-device-only", "-fsyntax-only"))


def test_every_form_is_ptx_and_has_its_function(tmp_path):
    forms = [entry.form for entries in table.entries().values() for entry in entries]
    uses = uses_of(forms, tmp_path)
    assert [form for form, found in uses.items() if not found] == []
    on_images = [text for form in forms if Shape.IN_IMAGE in form.operands for text in uses.pop(form.text)]
    passing(translated_and_compiled([text for found in uses.values() for text in found], tmp_path))
    # Only the toolkit has their textures and surfaces.
    migrated = make_files(tmp_path / "images", {"k.cu": kernel_with(on_images)})
    assert portfix("migrate", "--external", cwd=migrated).status == 0
    passing(stand_in(migrated, "-ptx", "k.cu", archs=["gfx942"]))


@pytest.fixture
def add_row(monkeypatch):
    def add(forms):
        (entry,) = table.read_row({"forms": forms})
        monkeypatch.setitem(table.entries(), entry.form.name, [entry])
        return entry.form

    return add


def test_a_row_without_its_function_is_noticed(tmp_path, add_row):
    (uses,) = uses_of([add_row("fns.b32 d, mask, base, offset")], tmp_path).values()
    assert uses == ["fns.b32 r, r, r, r;"]
    assert "no member named 'fns_'" in translated_and_compiled(uses, tmp_path).log


def test_a_form_that_ptx_lacks_is_noticed(tmp_path, add_row):
    assert uses_of([add_row("popc.b16 d, a")], tmp_path) == {"popc.b16 d, a": []}
