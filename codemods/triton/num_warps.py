from __future__ import annotations

from collections.abc import Iterator

from portfix.api import Edit, Example, Finding, Fix, PythonCodemod, PythonFile, Severity, cst, ensure_import

from ..analyses.triton.warp_counts import MOST_WARPS, Count, counts, is_about_the_limit, is_config, requests


class TritonNumWarps(PythonCodemod):
    """A Triton kernel may be launched with more than 16 warps.

    A block has at most 1024 threads, which is 16 warps where each has 64 lanes. With `num_warps=32` the launch
    raises `OutOfResources`. Triton's autotuner passes over a candidate that raises it, so one among others is
    only a warning: it is compiled in vain, and older releases fail on it.

    The fix gives AMD 16 warps, or leaves the number out of a list of candidates. It is unsafe if the number is
    used for something else as well, or if the module does not import PyTorch yet. Code that limits the number
    by the vendor or by the size of a warp is left alone.
    """

    name = "triton-num-warps"
    group = "triton"
    wave_sizes = (64,)
    triggers = (b"triton", b"](", b"] (")
    in_sight = ("num_warps", "Config")
    diagnostics = ("out of resource: threads",)
    commit = """Launch at most 16 warps on AMD

    NVIDIA keeps its number of warps.
    """
    examples = (
        Example(
            """
            import torch
            import triton

            softmax[grid](x, BLOCK=32768, num_warps=32)
            configs = [triton.Config({}, num_warps=count) for count in [8, 16, 32]]
            """,
            """
            import torch
            import triton

            softmax[grid](x, BLOCK=32768, num_warps=16 if torch.version.hip else 32)
            configs = [triton.Config({}, num_warps=count) for count in ([8, 16] if torch.version.hip else [8, 16, 32])]
            """,
        ),
        Example.clean(
            """
            import triton

            configs = [triton.Config({}, num_warps=count) for count in [8, 16, 32] if count * warp_size <= 1024]
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        found: dict[cst.Integer, Finding] = {}
        asked = list(requests(file))
        for request in asked:
            call = file.enclosing(request, cst.Call)
            is_launch = call is not None and isinstance(call.func, cst.Subscript)
            if not is_launch and not file.may_have(rb"\btriton\b"):
                continue
            config = call if call and is_config(file, call) else None
            if config and _prunes_configs(file):
                continue
            every = counts(file, request)
            for count in every:
                if count.literal.evaluated_value > MOST_WARPS and (is_launch or count.literal not in found):
                    has_rivals = config is not None and _has_rivals(file, config, every)
                    found[count.literal] = self._finding(file, count, asked, has_rivals)
        yield from found.values()

    def _finding(self, file: PythonFile, count: Count, asked: list[cst.BaseExpression], has_rivals: bool) -> Finding:
        number = count.literal.evaluated_value
        message = f"{number} warps of 64 lanes are {number * 64} threads, and a block can have 1024"
        severity = Severity.WARNING if has_rivals else None
        return self.finding(file.span(count.literal), message, fix=_fix(file, count, asked), severity=severity)


def _prunes_configs(file: PythonFile) -> bool:
    reads = (node for node in file.nodes(cst.Attribute) if node.attr.value == "num_warps")
    tests = filter(None, (file.enclosing(node, cst.Comparison) for node in reads))
    return any(is_about_the_limit(file, test) or file.is_amd_only(test) for test in tests)


def _has_rivals(file: PythonFile, config: cst.Call, every: list[Count]) -> bool:
    holder = file.parent(file.parent(config) or config)
    if isinstance(holder, cst.List | cst.Tuple):
        in_same_list = [request for request in requests(file) if holder in file.ancestors(request)]
        every = [count for request in in_same_list for count in counts(file, request)]
    return any(item.literal.evaluated_value <= MOST_WARPS for item in every)


def _fix(file: PythonFile, count: Count, asked: list[cst.BaseExpression]) -> Fix:
    torch, imports = ensure_import(file, "torch", count.literal)
    node, on_amd, title = _replacement(file, count)
    span = file.outer_span(node)
    choice = f"{on_amd} if {torch}.version.hip else {file.text(span)}"
    if isinstance(file.parent(node), cst.CompFor | cst.IfExp):
        choice = f"({choice})"
    fix = Fix.safe(*imports, Edit.replace(span, choice), title=title)
    if _has_other_use(file, count, asked):
        fix = fix.unsafe_if("the number is used for something else too")
    if not file.may_have(rb"\btorch\b"):
        fix = fix.unsafe_if("the module may be meant to work without PyTorch")
    if file.may_have(rb"\bgluon\b"):
        fix = fix.unsafe_if("a Gluon kernel's layouts must match its warps")
    return fix


def _replacement(file: PythonFile, count: Count) -> tuple[cst.BaseExpression, str, str]:
    """What AMD gets other code for, that code, and the title of the fix."""
    whole = count.candidates
    kept = _low_candidates(file, whole) if whole else []
    if not whole or not kept:
        return count.literal, str(MOST_WARPS), f"Use {MOST_WARPS} warps on AMD"
    if isinstance(whole, cst.List):
        code = f"[{', '.join(kept)}]"
    elif len(kept) == 1:
        code = f"({kept[0]},)"
    else:
        code = f"({', '.join(kept)})"
    return whole, code, "Leave it out on AMD"


def _has_other_use(file: PythonFile, count: Count, asked: list[cst.BaseExpression]) -> bool:
    known = {*asked, *count.variables}
    uses = (use for name in count.variables for use in file.names.uses(name))
    return any(use not in known and not _is_passed_on(file, use) for use in uses)


def _is_passed_on(file: PythonFile, use: cst.Name) -> bool:
    """The call of the function that gives the number, or `ctx.num_warps = ...` for the backward pass."""
    match file.parent(use):
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Attribute(attr=name))]):
            return name.value.lower() == "num_warps"
    return isinstance(file.parent(use), cst.Call)


def _low_candidates(file: PythonFile, whole: cst.List | cst.Tuple) -> list[str]:
    """Empty unless it is a plain list of numbers on one line."""
    numbers = [item.value for item in whole.elements if isinstance(item.value, cst.Integer)]
    is_plain = len(numbers) == len(whole.elements) and "\n" not in file.code(whole)
    is_enclosed = isinstance(whole, cst.List) or bool(whole.lpar)
    return [item.value for item in numbers if item.evaluated_value <= MOST_WARPS] if is_plain and is_enclosed else []
