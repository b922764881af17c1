import re
from collections.abc import Iterator

from portfix.api import LAUNCH_TRIGGERS, CppCodemod, CppFile, Edit, Example, Finding, Fix, Node, Span, syntax

# hipify takes for the kernel the run of these characters that ends at the chevrons, or at the template's arguments.
_READ_WHOLE = re.compile(r"[\w():#]+\s*(<.*>)?", re.DOTALL)
_EXTENSION = {"setup.py": "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('k', ['kernel.cu'])"}


class TorchHipifyLaunch(CppCodemod):
    """PyTorch's hipify garbles a launch whose kernel is not a plain name.

    It rewrites `kernel<<<...>>>` as text, and takes the last word before the chevrons for the kernel. So
    `table[i]<<<...>>>`, `plan.kernel<<<...>>>` and `(*pointer)<<<...>>>` no longer compile, and nor does a launch
    with no space before its kernel. The fix gives the kernel a name first, or adds the space.
    """

    name = "torch-hipify-launch"
    group = "pytorch"
    triggers = LAUNCH_TRIGGERS
    reports_unparsed = False
    checks_strings = False
    commit = """Write launches that PyTorch's hipify can follow

    The same kernel is launched, with the same arguments.
    """
    examples = (
        Example(
            "void run(int* v, int bits) {\n  by_width[bits]<<<1, 32>>>(v);\n}",
            "void run(int* v, int bits) {\n  const auto kernel = by_width[bits];\n  kernel<<<1, 32>>>(v);\n}",
            beside=_EXTENSION,
        ),
        Example.clean("void run(int* v, int bits) { by_width[bits]<<<1, 32>>>(v); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not file.is_hipified_by_torch:
            return
        names = (name for name in _names() if name not in file.outline.words_in_code() and not file.macros_named(name))
        for launch in file.launches:
            kernel = launch.kernel
            if kernel is None or not file.is_live(launch).possible:
                continue
            if kernel.type not in syntax.NAMES and not _READ_WHOLE.fullmatch(file.text(kernel)):
                message = "PyTorch's hipify takes only the end of this expression for the kernel"
                advice = "Put the kernel into a variable, and launch that"
                yield self.finding(kernel, message, fix=_named(kernel, next(names), file), advice=advice)
            elif _touches_code_before(kernel, file):
                fix = Fix.safe(Edit.before(kernel, " "), title="Put a space before it")
                yield self.finding(kernel, "PyTorch's hipify takes the code before this for a part of it", fix=fix)


def _names() -> Iterator[str]:
    yield "kernel"
    yield "chosen_kernel"
    yield from (f"kernel{number}" for number in range(2, 10_000))


def _touches_code_before(kernel: Node, file: CppFile) -> bool:
    return file.source.text.endswith((b"{", b"}", b";", b")", b":"), 0, kernel.start_byte)


def _named(kernel: Node, name: str, file: CppFile) -> Fix | None:
    inner = syntax.unparenthesized(kernel)
    if inner.type in syntax.NAMES:  # A variable could not hold a template whose arguments are still to be deduced.
        return Fix.safe(Edit.replace(kernel, file.text(inner)), title="Drop the parentheses")
    configured = syntax.call_of(kernel)
    call = syntax.call_of(configured) if configured else None
    statement = call.parent if call else None
    if call is None or statement is None or statement.type != "expression_statement":
        return None
    declaration = f"const auto {name} = {file.text(inner)};"
    indent = file.text(Span(file.source.line_at(call.start_byte).start_byte, call.start_byte))
    if not indent.strip() and _may_declare_before(statement, file):
        return Fix.safe(Edit.replace(kernel, f"{declaration}\n{indent}{name}"), title="Name the kernel first")
    edits = Edit.replace(kernel, f"do {{ {declaration} {name}"), Edit.after(call, "; } while (0)")
    return Fix.safe(*edits, title="Name the kernel first")


def _may_declare_before(statement: Node, file: CppFile) -> bool:
    """A jump may not pass a declaration, and in a macro it would be seen by the code round its use."""
    block = statement.parent
    if block is None or block.type != "compound_statement" or file.macro_around(statement):
        return False
    return not any(child.type in ("labeled_statement", "case_statement") for child in block.named_children)
