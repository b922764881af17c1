from __future__ import annotations

from collections.abc import Iterator

from portfix.api import Edit, Example, Finding, Fix, PythonCodemod, PythonFile, Severity, cst
from portfix.languages.python.imports import ensure_import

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
            is_tuned = call is not None and is_config(file, call)
            if not (is_launch or file.may_have(rb"\btriton\b")) or (is_tuned and _prunes_configs(file)):
                continue
            every = counts(file, request)
            for count in every:
                if (number := count.literal.evaluated_value) > MOST_WARPS and (is_launch or count.literal not in found):
                    has_rivals = is_tuned and call is not None and _has_rivals(file, call, every)
                    found[count.literal] = self.finding(
                        file.span(count.literal),
                        f"{number} warps of 64 lanes are {number * 64} threads, and a block can have 1024",
                        fix=_fix(file, count, asked),
                        severity=Severity.WARNING if has_rivals else None,
                    )
        yield from found.values()


def _prunes_configs(file: PythonFile) -> bool:
    reads = (node for node in file.nodes(cst.Attribute) if node.attr.value == "num_warps")
    tests = filter(None, (file.enclosing(node, cst.Comparison) for node in reads))
    return any(is_about_the_limit(file, test) or file.is_amd_only(test) for test in tests)


def _has_rivals(file: PythonFile, config: cst.Call, every: list[Count]) -> bool:
    holder = file.parent(file.parent(config) or config)
    if isinstance(holder, cst.List | cst.Tuple):
        every = [
            item for request in requests(file) if holder in file.ancestors(request) for item in counts(file, request)
        ]
    return any(item.literal.evaluated_value <= MOST_WARPS for item in every)


def _fix(file: PythonFile, count: Count, asked: list[cst.BaseExpression]) -> Fix:
    torch, imports = ensure_import(file, "torch", count.literal)
    node: cst.BaseExpression = count.literal
    on_amd, title = str(MOST_WARPS), f"Use {MOST_WARPS} warps on AMD"
    if (whole := count.candidates) and (kept := _low_candidates(file, whole)):
        node, on_amd, title = whole, f"[{', '.join(kept)}]", "Leave it out on AMD"
        if isinstance(whole, cst.Tuple):
            on_amd = f"({', '.join(kept)}{',' * (len(kept) == 1)})"
    parent = file.parent(node)
    is_tight = isinstance(parent, cst.CompFor | cst.IfExp)
    span = file.outer_span(node)
    choice = f"{on_amd} if {torch}.version.hip else {file.text(span)}"
    fix = Fix.safe(*imports, Edit.replace(span, f"({choice})" if is_tight else choice), title=title)
    known = {*asked, *count.variables}
    uses = (use for name in count.variables for use in file.names.uses(name))
    is_shared = any(use not in known and not _is_passed_on(file, use) for use in uses)
    return (
        fix.unsafe_if("the number is used for something else too" if is_shared else None)
        .unsafe_if("the module may be meant to work without PyTorch" if not file.may_have(rb"\btorch\b") else None)
        .unsafe_if("a Gluon kernel's layouts must match its warps" if file.may_have(rb"\bgluon\b") else None)
    )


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
