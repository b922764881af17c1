"""Which of a Python file's conditions hold, and which of its code runs, on each vendor's GPUs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import reduce
from operator import and_, or_

from portfix.core.model import Truth
from portfix.languages.python import cst
from portfix.languages.python.names import NamedModule
from portfix.platforms.target import Vendor

_EXTENSION = "torch.utils.cpp_extension"
_SET_ONLY_ON = {
    **dict.fromkeys(("torch.version.hip", "torch.version.rocm", "cupy.cuda.runtime.is_hip"), Vendor.AMD),
    **{f"{_EXTENSION}.{name}": Vendor.AMD for name in ("ROCM_HOME", "HIP_HOME", "ROCM_VERSION", "IS_HIP_EXTENSION")},
    **dict.fromkeys(("torch.version.cuda", f"{_EXTENSION}.CUDA_HOME"), Vendor.NVIDIA),
}
_FLAG = re.compile(
    r"(?:\w+_)??(?:is|use|using|with|has|on|build)_?(?P<vendor>hip|rocm|amd|nvidia)(?:_(?P<detail>\w+))?"
    r"|(?P<first>hip|rocm)_(?:build|version|home|enabled|available)"
    r"|(?:is|on)_(?P<short>cuda|nv)(?:_(?:gpu|platform|backend|build))?"
)
_NO_DETAIL = re.compile(r"gpu|platform|backend|build|available|enabled|(py)?torch|extension|system|env|device|runtime")
_VENDOR_WORDS = {"hip": Vendor.AMD, "rocm": Vendor.AMD, "amd": Vendor.AMD, "nvidia": Vendor.NVIDIA}
_OTHER_DEVICES = ("xpu", "npu", "hpu", "mps", "xla", "tpu", "musa", "mlu", "intel")
_EXITS = ("exit", "quit", "sys.exit", "os._exit", "skip", "pytest.skip", "self.skipTest")
_LACKS_TOOLKIT = r"not [\w.]*CUDA_HOME|[\w.]*CUDA_HOME is None"
_ASKS_ABOUT_CUDA = re.compile(r"cuda_(version|home|path|lib|toolkit)|nvcc_(?!args|flags|options)|nvidia")
_DEEPEST = 12
_DEEPEST_CALL = 5


def truth(file: NamedModule, test: cst.BaseExpression, on: Vendor, depth: int = 0) -> Truth:
    if depth > _DEEPEST:
        return Truth.MAYBE
    return file.memo(("truth", test, on, depth), lambda: _truth(file, test, on, depth))


def _truth(file: NamedModule, test: cst.BaseExpression, on: Vendor, depth: int) -> Truth:
    def of(part: cst.BaseExpression) -> Truth:
        return truth(file, part, on, depth + 1)

    match test:
        case cst.UnaryOperation(operator=cst.Not()):
            return ~of(test.expression)
        case cst.BooleanOperation():
            left, right = of(test.left), of(test.right)
            return left & right if isinstance(test.operator, cst.And) else left | right
        case cst.IfExp():
            holds, first, second = of(test.test), of(test.body), of(test.orelse)
            return (holds & first) | (~holds & second) | (first & second)
        case cst.NamedExpr():
            return of(test.value)
        case cst.Name(value="True" | "False" | "None"):
            return Truth.of(test.value == "True")
        case cst.SimpleString():
            return Truth.of(bool(test.raw_value))
        case cst.Comparison(comparisons=[single]):
            return _compared(file, test.left, single, on)
        case cst.Call(func=cst.Name(value="bool"), args=[argument]):
            return of(argument.value)
        case cst.Call(func=cst.Name(value="isinstance"), args=[value, cst.Arg(value=cst.Name(value="str"))]):
            return ~_is_none(file, value.value, on) if setting(file, value.value) else Truth.MAYBE
        case cst.Call(func=cst.Name(value="hasattr"), args=[owner, _]) if file.refers_to(owner.value, "torch.version"):
            return Truth.YES
    return _truth_of_value(file, test, on, depth)


def _truth_of_value(file: NamedModule, test: cst.BaseExpression, on: Vendor, depth: int) -> Truth:
    """Of a variable, an attribute or a call: by what it holds if that is known, and else by its name."""
    if name := setting(file, test):
        return Truth.of(_SET_ONLY_ON[name] is on)
    values = _values(file, test, on, depth)
    answers = {truth(file, value, on, depth + 1) if value else Truth.MAYBE for value in values}
    if len(answers) == 1 and Truth.MAYBE not in answers:
        return answers.pop()
    return _going_by_name(test, on)


def setting(file: NamedModule, node: cst.BaseExpression) -> str | None:
    """The full name of what an expression reads, if PyTorch sets that for one vendor only."""
    node = file.names.latest(node)
    names = file.names.qualified(node)
    match node:
        case cst.Call(func=cst.Name(value="getattr"), args=[owner, name, *_]):
            names = {f"{base}.{file.names.string(name.value)}" for base in file.names.qualified(owner.value)}
        case cst.Name() if any(_replaces_import(file, item) for item in file.names.bindings(node)):
            return None
    return min(names & _SET_ONLY_ON.keys(), default=None)


def _replaces_import(file: NamedModule, binding: cst.CSTNode) -> bool:
    value = file.names.assigned(binding)
    return value is not None and not _is_word(value, "None") and not file.enclosing(binding, cst.ExceptHandler)


def _is_word(node: cst.CSTNode, word: str) -> bool:
    return isinstance(node, cst.Name) and node.value == word


def _is_none(file: NamedModule, node: cst.BaseExpression, on: Vendor) -> Truth:
    if name := setting(file, node):
        return Truth.of(_SET_ONLY_ON[name] is not on)
    value = file.names.latest(node)
    if isinstance(value, cst.BooleanOperation) and isinstance(value.operator, cst.Or):
        names = [setting(file, item) for item in (value.left, value.right)]
        if all(names):
            return Truth.of(all(_SET_ONLY_ON[name] is not on for name in names if name))
    return ~_going_by_name(node, on) if isinstance(node, cst.Name) else Truth.MAYBE


def _compared(file: NamedModule, left: cst.BaseExpression, comparison: cst.ComparisonTarget, on: Vendor) -> Truth:
    right = comparison.comparator
    match comparison.operator:
        case cst.Is() | cst.Equal() | cst.IsNot() | cst.NotEqual():
            is_reversed = _is_word(left, "None") or isinstance(left, cst.SimpleString)
            holds = _equals(file, right, left, on) if is_reversed else _equals(file, left, right, on)
        case cst.In() | cst.NotIn() if isinstance(right, cst.Tuple | cst.List | cst.Set):
            holds = reduce(or_, (_equals(file, left, item.value, on) for item in right.elements), Truth.NO)
        case cst.In() | cst.NotIn() if isinstance(left, cst.SimpleString):  # Part of a device's name, or of a version.
            owner = _VENDOR_WORDS.get((file.names.string(left) or "").lower())
            holds = Truth.of(owner is on) if owner else Truth.MAYBE
        case _:
            return Truth.MAYBE
    return holds if isinstance(comparison.operator, cst.Is | cst.Equal | cst.In) else ~holds


def _equals(file: NamedModule, subject: cst.BaseExpression, constant: cst.BaseExpression, on: Vendor) -> Truth:
    if _is_word(constant, "None"):
        return _is_none(file, subject, on)
    word = (file.names.string(constant) or "").lower()
    if word in _VENDOR_WORDS:
        return Truth.of(_VENDOR_WORDS[word] is on)
    if word == "cuda" and re.search(r"backend\b", file.code(file.names.value(subject))):  # Triton's target.
        return Truth.of(on is Vendor.NVIDIA)
    is_unset = bool(word) and setting(file, subject) is not None and _is_none(file, subject, on)
    return Truth.NO if word in _OTHER_DEVICES or is_unset else Truth.MAYBE


def _values(file: NamedModule, test: cst.BaseExpression, on: Vendor, depth: int) -> list[cst.BaseExpression | None]:
    """What a variable may hold, or a function of this file may return."""
    if isinstance(test, cst.Name):
        values: list[cst.BaseExpression | None] = []
        bindings = file.names.bindings(test)
        for binding in bindings:
            is_reached = _is_reached_in_scope(file, binding, on, depth) if len(bindings) > 1 else Truth.YES
            if is_reached and file.names.runs_before(_outermost_if(file, binding), test):
                values.clear()  # `flag = False`, and then `if torch.version.hip: flag = True`.
            if is_reached.possible:
                values.append(file.names.assigned(binding))
        return values
    if isinstance(test, cst.Call) and not test.args and (function := file.names.function(test.func)):
        return file.names.returned(function)
    return []


def _outermost_if(file: NamedModule, node: cst.CSTNode) -> cst.CSTNode:
    """The statement that a node is in, or the outermost of the `if` statements right round that."""
    top = node
    for parent in file.ancestors(node):
        if isinstance(parent, cst.If | cst.SimpleStatementLine):
            top = parent
        elif isinstance(parent, cst.BaseCompoundStatement):
            break
    return top


def _is_reached_in_scope(file: NamedModule, node: cst.CSTNode, on: Vendor, depth: int) -> Truth:
    """Going only by the `if` statements right round it."""
    reached, top = Truth.YES, _outermost_if(file, node)
    while node is not top and (parent := file.parent(node)):
        if isinstance(parent, cst.If) and node is not parent.test:
            holds = truth(file, parent.test, on, depth + 1)
            reached &= holds if node is parent.body else ~holds
        node = parent
    return reached


def _going_by_name(test: cst.BaseExpression, on: Vendor) -> Truth:
    """`is_rocm()`, `IS_HIP` and the like are taken at their word. A tensor's `is_cuda` holds on AMD too."""
    flag = _FLAG.fullmatch(_last_name(test).lower().strip("_"))
    if flag is None or re.search(r"(^|_)(not?|skip|disable)_", flag[0]):
        return Truth.MAYBE
    if flag["short"]:
        is_of_a_tensor = isinstance(test, cst.Attribute) or _is_word(test, "is_cuda") or _is_word(test, "on_cuda")
        return Truth.MAYBE if is_of_a_tensor else Truth.of(on is Vendor.NVIDIA)
    if flag["detail"] and re.search(r"(^|_)or_", flag["detail"]):
        return Truth.MAYBE
    if _VENDOR_WORDS[flag["vendor"] or flag["first"]] is not on:
        return Truth.NO
    # `is_hip_mi300` holds on some of a vendor's GPUs only.
    return Truth.YES if not flag["detail"] or _NO_DETAIL.fullmatch(flag["detail"]) else Truth.MAYBE


def _last_name(node: cst.BaseExpression) -> str:
    """`b`, for `b`, `a.b` and `a.b()`; empty for anything else."""
    if isinstance(node, cst.Call):
        node = node.func
    if isinstance(node, cst.Attribute):
        node = node.attr
    return node.value if isinstance(node, cst.Name) else ""


def is_live(file: NamedModule, node: cst.CSTNode, on: Vendor, calls: tuple[cst.FunctionDef, ...] = ()) -> Truth:
    live, child = Truth.YES, node
    for parent in file.ancestors(node):
        live &= is_entered(file, parent, child, on)
        if isinstance(parent, cst.FunctionDef) and child is parent.body and parent not in calls:
            live &= _is_called(file, parent, on, calls)
        if not live.possible:
            break
        child = parent
    return live


def is_entered(file: NamedModule, parent: cst.CSTNode, child: cst.CSTNode, on: Vendor) -> Truth:
    match parent:
        case cst.If() | cst.IfExp() if child is not parent.test:
            holds = truth(file, parent.test, on)
            return holds if child is parent.body else ~holds
        case cst.BooleanOperation() if child is parent.right:
            holds = truth(file, parent.left, on)
            return holds if isinstance(parent.operator, cst.And) else ~holds
        case cst.While() if child is parent.body:
            return truth(file, parent.test, on)
        case cst.Assert() if child is parent.msg:
            return ~truth(file, parent.test, on)
        case cst.ListComp() | cst.SetComp() | cst.GeneratorExp() | cst.DictComp() if child is not parent.for_in:
            return _all(truth(file, item.test, on) for item in parent.for_in.ifs)
        case cst.Module() | cst.IndentedBlock() | cst.SimpleStatementSuite() | cst.SimpleStatementLine() if (
            child in parent.body
        ):
            earlier = parent.body[: parent.body.index(child)]
            return _all(is_passed(file, item, on) for item in earlier)
        case cst.FunctionDef() | cst.ClassDef() if child is parent.body:
            return _all(~_skips(file, item.decorator, on) for item in parent.decorators)
    return Truth.YES


def is_passed(file: NamedModule, statement: cst.CSTNode, on: Vendor) -> Truth:
    """Whether the statement after this one is reached. Only a test of the vendor makes that less than sure."""
    return file.memo(("is passed", statement, on), lambda: _is_passed(file, statement, on))


def _is_passed(file: NamedModule, statement: cst.CSTNode, on: Vendor) -> Truth:
    match statement:
        case cst.SimpleStatementLine() | cst.SimpleStatementSuite() | cst.IndentedBlock():
            return _all(is_passed(file, item, on) for item in statement.body)
        case cst.Return() | cst.Raise() | cst.Continue() | cst.Break():
            return Truth.NO
        case cst.Expr(value=cst.Call(func=callee)):
            return Truth.of(cst.helpers.get_full_name_for_node(callee) not in _EXITS)
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value="pytestmark"))], value=value):
            marks = [item.value for item in value.elements] if isinstance(value, cst.List | cst.Tuple) else [value]
            return Truth.of(not any(_skips(file, mark, on) for mark in marks))
        case cst.Assert():
            return Truth.of(truth(file, statement.test, on).possible)
        case cst.Else():
            return is_passed(file, statement.body, on)
        case cst.If():
            return _is_branch_passed(file, statement, on)
    return Truth.YES


def _is_branch_passed(file: NamedModule, branch: cst.If, on: Vendor) -> Truth:
    if_true = is_passed(file, branch.body, on)
    if_false = is_passed(file, branch.orelse, on) if branch.orelse else Truth.YES
    if if_true and if_false:
        return Truth.YES
    # An exit for want of `CUDA_HOME` has a finding of its own, which must not hide those after it.
    if _raises(branch) and re.fullmatch(_LACKS_TOOLKIT, file.code(branch.test)):
        return Truth.YES
    holds = truth(file, branch.test, on)
    return Truth.of(((holds & if_true) | (~holds & if_false)).possible)


def _all(truths: Iterable[Truth]) -> Truth:
    return reduce(and_, truths, Truth.YES)


def _raises(branch: cst.If) -> bool:
    last = branch.body.body[-1]
    return isinstance(last.body[-1] if isinstance(last, cst.SimpleStatementLine) else last, cst.Raise)


def _skips(file: NamedModule, decorator: cst.BaseExpression, on: Vendor) -> Truth:
    callee = decorator.func if isinstance(decorator, cst.Call) else decorator
    name = (cst.helpers.get_full_name_for_node(callee) or "").rpartition(".")[2].lower().replace("_", "")
    if name in ("skipifrocm", "skipifhip", "skipcudaifrocm"):
        return Truth.of(on is Vendor.AMD)
    if name in ("skipif", "skipunless") and isinstance(decorator, cst.Call) and decorator.args:
        holds = truth(file, decorator.args[0].value, on)
        return Truth.of(bool(holds if name == "skipif" else ~holds))
    return Truth.NO


def _is_called(file: NamedModule, function: cst.FunctionDef, on: Vendor, calls: tuple[cst.FunctionDef, ...]) -> Truth:
    """A function that this file calls only for the other vendor is taken to be for that vendor."""

    def compute() -> Truth:
        if isinstance(file.names.scope(function), cst.metadata.ClassScope):
            mentions: list[cst.CSTNode] = list(_uses_of_method(file, function))
        else:
            mentions = list(file.names.uses(function.name))
        uses = [use for use in mentions if function not in file.ancestors(use)]
        reached = (is_live(file, use, on, (*calls, function)) for use in uses)
        if on is Vendor.AMD and file.settings.is_ported and _ASKS_ABOUT_CUDA.search(function.name.value):
            return Truth.of(any(reached))  # Its callers in a port know what it is for.
        return Truth.of(not uses or any(live.possible for live in reached))

    return file.memo(("is called", function, on, calls), compute) if len(calls) < _DEEPEST_CALL else Truth.YES


def _uses_of_method(file: NamedModule, method: cst.FunctionDef) -> list[cst.Attribute]:
    """None for one that Python or a framework calls, or that the code gets from anything but `self`."""
    uses = [item for item in file.nodes(cst.Attribute) if item.attr.value == method.name.value]
    is_hook = method.name.value.startswith("__") or method.name.value in ("forward", "backward", "run")
    return uses if not is_hook and all(_is_word(item.value, "self") for item in uses) else []
