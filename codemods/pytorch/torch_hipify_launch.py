import re
from collections.abc import Iterator
from itertools import chain, count

from portfix.api import LAUNCH_TRIGGERS, CppCodemod, CppFile, Edit, Example, Finding, Fix, Launch, Node, Span, syntax

# hipify takes for the kernel the run of these characters that ends at the chevrons, or at the template's arguments.
_READ_WHOLE = re.compile(r"[\w():#]+\s*(<.*>)?", re.DOTALL)
_EXTENSION = {"setup.py": "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('k', ['kernel.cu'])"}


class TorchHipifyLaunch(CppCodemod):
    """PyTorch's hipify garbles a launch whose kernel or configuration is not plain.

    It rewrites `kernel<<<...>>>` as text, and takes the last word before the chevrons for the kernel. So
    `table[i]<<<...>>>`, `plan.kernel<<<...>>>` and `(*pointer)<<<...>>>` no longer compile, and nor does a launch
    with no space before its kernel. Between the chevrons it trips over `dim3{x, y}` and over `1 << n`. The fix gives
    such a part a name first, or adds the space.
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
        taken: set[str] = set()
        for launch in file.launches:
            kernel = launch.kernel
            if kernel is None or not file.is_live(launch).possible:
                continue
            if garbled := list(_garbled(launch, kernel, file)):
                fix = _named_first(garbled, kernel, file, taken)
                advice = "Put it into a variable, and use that in the launch"
                yield self.finding(
                    garbled[0][0], "PyTorch's hipify garbles this part of a launch", fix=fix, advice=advice
                )
            elif _touches_code_before(kernel, file):
                fix = Fix.safe(Edit.before(kernel, " "), title="Put a space before it")
                yield self.finding(kernel, "PyTorch's hipify takes the code before this for a part of it", fix=fix)


def _garbled(launch: Launch, kernel: Node, file: CppFile) -> Iterator[tuple[Node, str]]:
    """Each with the name of its role."""
    if kernel.type not in syntax.NAMES and not _READ_WHOLE.fullmatch(file.text(kernel)):
        yield kernel, "kernel"
    for argument, role in zip(launch.arguments, ("grid", "block", "shared_bytes", "stream"), strict=False):
        if _is_split_wrongly(argument, file):
            yield argument, role


def _is_split_wrongly(argument: Node, file: CppFile) -> bool:
    """hipify splits at each comma outside parentheses, and takes any `<` for a bracket."""
    parentheses = angles = 0
    for token in file.tokens(argument):
        parentheses += (token.text == "(") - (token.text == ")")
        if token.text == "," and not parentheses:
            return True
        if token.text != "->":
            angles = max(0, angles + token.text.count("<") - token.text.count(">"))
    return angles > 0


def _unused_name(role: str, file: CppFile, taken: set[str]) -> str:
    for name in chain((role, f"launch_{role}"), (f"{role}{number}" for number in count(2))):
        if name not in taken and not any(file.words(name)) and not file.macros_named(name):
            break
    taken.add(name)
    return name


def _touches_code_before(kernel: Node, file: CppFile) -> bool:
    return file.source.text.endswith((b"{", b"}", b";", b")", b":"), 0, kernel.start_byte)


def _named_first(garbled: list[tuple[Node, str]], kernel: Node, file: CppFile, taken: set[str]) -> Fix | None:
    inner = syntax.unparenthesized(kernel)
    if inner != kernel and inner.type in syntax.NAMES:  # A variable could not hold a template that is to be deduced.
        return Fix.safe(Edit.replace(kernel, file.text(inner)), title="Drop the parentheses")
    configured = syntax.call_of(kernel)
    call = syntax.call_of(configured) if configured else None
    if call is None or call.parent is None or call.parent.type != "expression_statement":
        return None
    indent = file.text(Span(file.source.line_at(call.start_byte).start_byte, call.start_byte))
    has_own_lines = not indent.strip() and _may_declare_before(call.parent, file)
    separator = f"\n{indent}" if has_own_lines else " "
    declarations, launch, copied_to = "", "", call.start_byte
    for part, role in garbled:
        name = _unused_name(role, file, taken)
        kind = "dim3" if role in ("grid", "block") else "auto"
        declarations += f"const {kind} {name} = {file.text(syntax.unparenthesized(part))};{separator}"
        launch += file.text(Span(copied_to, part.start_byte)) + name
        copied_to = part.end_byte
    head = Span(call.start_byte, copied_to)
    if has_own_lines:
        return Fix.safe(Edit.replace(head, declarations + launch), title="Name it first")
    edits = Edit.replace(head, f"do {{ {declarations}{launch}"), Edit.after(call, "; } while (0)")
    return Fix.safe(*edits, title="Name it first")


def _may_declare_before(statement: Node, file: CppFile) -> bool:
    """A jump may not pass a declaration, and in a macro it would be seen by the code round its use."""
    block = statement.parent
    if block is None or block.type != "compound_statement" or file.macro_around(statement):
        return False
    return not any(child.type in ("labeled_statement", "case_statement") for child in block.named_children)
