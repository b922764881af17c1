from __future__ import annotations

from collections.abc import Iterator, Sequence

from portfix.api import Example, Finding, Fix, PythonCodemod, PythonFile, Severity, cst
from portfix.platforms.target import Vendor
from portfix.toolkit.nvcc import nvcc_options

from ..analyses.pytorch.option_flow import TRIGGERS, Options, has_own_vendor_test, is_reached, options_on_amd
from ..analyses.pytorch.option_lists import Form, OptionList, text_of
from ..analyses.pytorch.vendor_choice import CannotRewriteError, Chooser, Run, vendor_test
from ..analyses.pytorch.version_branches import version_branches

_FAST_MATH = ("--use_fast_math",)
_SHARED_NAME = "fast_math_flags"
_OWN_NAME = "vendor_flags"
_TITLE = "Choose the options by vendor"
_Cases = dict[OptionList, list[nvcc_options.Group]]


class NvccOnlyOption(PythonCodemod):
    """A PyTorch extension is built with options that only nvcc knows.

    On ROCm, PyTorch hands the `nvcc` list of `CUDAExtension`, and `extra_cuda_cflags` of `load` and `load_inline`, to
    hipcc with nothing taken out. The options are followed back through the variables and functions of one file. The
    fix chooses by `torch.version.hip`: NVIDIA gets the list that it had, and AMD the equivalents, if there are any.

    `--use_fast_math` becomes three narrow options and never `-ffast-math`, which deletes `isnan(x)` and
    `x == -INFINITY`. For the same reason, what `-Xcompiler` says about generating code goes behind `-Xarch_host`.
    `-gencode` and `-arch` are dropped, as PyTorch names AMD's GPUs itself. The finding is a warning if hipcc only
    warns, and there is none if the build already has options of its own for AMD.
    """

    name = "nvcc-only-option"
    group = "pytorch"
    needless_with_toolkit = True
    triggers = TRIGGERS
    diagnostics = ("unknown argument: '--use_fast_math'", "unknown argument: '--expt-relaxed-constexpr'")
    commit = """Give hipcc options that it knows

    NVIDIA gets the list that it had. AMD gets the equivalents, where there are any.
    """
    examples = (
        Example(
            """
            import torch
            from torch.utils.cpp_extension import CUDAExtension

            flags = ["-O3", "--fmad=false"]
            flags += ["-gencode", "arch=compute_80,code=sm_80"]
            scan = CUDAExtension("scan", ["scan.cu"], extra_compile_args={"nvcc": flags})
            """,
            """
            import torch
            from torch.utils.cpp_extension import CUDAExtension

            flags = ["-O3", *(["-ffp-contract=off"] if torch.version.hip else ["--fmad=false"])]
            if not torch.version.hip:
                flags += ["-gencode", "arch=compute_80,code=sm_80"]
            scan = CUDAExtension("scan", ["scan.cu"], extra_compile_args={"nvcc": flags})
            """,
        ),
        Example.clean(
            """
            import torch
            from torch.utils.cpp_extension import load

            flags = ["-O3", "--use_fast_math"]
            if torch.version.hip:
                flags.remove("--use_fast_math")
            scan = load("scan", ["scan.cu"], extra_cuda_cflags=flags)
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        cases: _Cases = {}
        for given in options_on_amd(file):
            for options in given.lists:
                groups = nvcc_options.translate([item.text for item in options.items])
                bad = [item for item in groups if not item.is_portable and item.arguments[0] not in given.removed]
                if all(group.is_tolerated for group in bad) and _is_built_on_amd(file, given):
                    continue
                if file.enclosing(options.node, cst.If) in version_branches(file):
                    continue
                if bad and not self.is_suppressed(options.items[bad[0].start].span, file):
                    cases[options] = max(bad, cases.get(options, []), key=len)
        shared = _shared_fix(file, cases)
        for options, groups in cases.items():
            names = dict.fromkeys(f"`{_name(group)}`" for group in groups)
            notes = dict.fromkeys(group.note for group in groups if group.note and group.hip is not None)
            is_tolerated = all(group.is_tolerated for group in groups)
            message = f"hipcc does not {'understand' if is_tolerated else 'take'} nvcc's {', '.join(names)}"
            try:
                fix, advice = shared.get(options) or _own_fix(file, options, groups), ""
            except CannotRewriteError as reason:
                fix, advice = None, f"Pass it only if `torch.version.hip` is None. There is no fix, as {reason}"
            yield self.finding(
                options.items[groups[0].start].span,
                message + "".join(f" ({note})" for note in notes),
                fix=fix,
                advice=advice,
                severity=Severity.WARNING if is_tolerated else Severity.ERROR,
            )
        yield from self._in_conditional_items(file)

    def _in_conditional_items(self, file: PythonFile) -> Iterator[Finding]:
        """`"-G" if debug else "-O3"`: the choice would have to be made between lists."""
        items = {item.node: None for given in options_on_amd(file) for each in given.lists for item in each.items}
        for choice in items:
            for branch in (choice.body, choice.orelse) if isinstance(choice, cst.IfExp) else ():
                (group,) = nvcc_options.translate([text_of(file, branch)])
                if not group.is_portable and not group.is_tolerated and is_reached(file, branch):
                    advice = "Pass it only if `torch.version.hip` is None. There is no fix, as it is one of two choices"
                    yield self.finding(file.span(branch), f"hipcc does not take nvcc's `{_name(group)}`", advice=advice)


def _is_built_on_amd(file: PythonFile, given: Options) -> bool:
    items = (item for options in given.lists for item in options.items)
    own = (item for item in items if item.text.startswith(("-D", "-U", "--offload-arch")))
    return has_own_vendor_test(file) or any(not file.is_live(item.node, Vendor.NVIDIA).possible for item in own)


def _name(group: nvcc_options.Group) -> str:
    return group.arguments[0].replace(nvcc_options.UNKNOWN, "...").partition("=")[0]


def _own_fix(file: PythonFile, options: OptionList, groups: Sequence[nvcc_options.Group]) -> Fix:
    test = vendor_test(file, options.node)
    edits = Chooser(file, test.code).edits(options, _runs(file, options, groups))
    doubts = dict.fromkeys(group.doubt for group in groups if group.doubt)
    if all(group.is_tolerated for group in groups) and any(_name(group) == "-use_fast_math" for group in groups):
        doubts["hipcc has ignored the option so far, so AMD's results may change"] = None
    if (
        isinstance(call := options.node, cst.Call)
        and options.form is Form.INSERT
        and file.code(call.args[0].value) != "0"
    ):
        doubts["AMD's list has another length, so the index may mean another place in it"] = None
    return Fix.safe(*test.edits, *edits, title=_TITLE).unsafe_if("; ".join(doubts)).unsafe_if(test.doubt)


def _shared_fix(file: PythonFile, cases: _Cases) -> dict[OptionList, Fix]:
    """The three options for fast math are too long for the middle of a list, so they get a variable."""
    users = [
        options
        for options, groups in cases.items()
        if options.form is Form.SEQUENCE
        and any(group.arguments == _FAST_MATH for group in groups)
        and not any(group.doubt or group.hip is None for group in groups)
        and not any(other.node in (options.node, *file.ancestors(options.node)) for other in cases if other != options)
    ]
    if len(users) < 3:
        users = [options for options in users if not _is_replaced_whole(options, cases[options])]
    if not users:
        return {}
    first = min(users, key=lambda options: file.span(options.node))
    above = next(line for line in file.module.body if line in file.ancestors(first.node))
    try:
        name, runs = _named_runs(file, {options: cases[options] for options in users})
        if any(item.value == name for item in file.nodes(cst.Name)):
            return {}
        named = next(run for run in runs[first] if run.variable)
        test = vendor_test(file, above)
        chooser = Chooser(file, test.code)
        nvidia = [first.quoted(item.text) for item in named.items]
        edits = [*test.edits, chooser.definition(name, named.amd, nvidia, above)]
        edits += (edit for options in users for edit in chooser.edits(options, runs[options]))
    except CannotRewriteError:
        return {}
    return {} if test.doubt else dict.fromkeys(users, Fix.safe(*edits, title=_TITLE))


def _is_replaced_whole(options: OptionList, groups: Sequence[nvcc_options.Group]) -> bool:
    """Then the choice is between two lists, and reads well as it is."""
    node = options.node
    return isinstance(node, cst.List) and sum(len(group.arguments) for group in groups) == len(node.elements)


def _named_runs(file: PythonFile, cases: _Cases) -> tuple[str, dict[OptionList, list[Run]]]:
    """With just one list, the variable takes in the neighbours too, if they are plain strings without comments."""
    (options, groups), *others = cases.items()
    runs = _runs(file, options, groups)
    run, *repeats = (run for run in runs if any((item.text,) == _FAST_MATH for item in run.items))
    is_plain = all(isinstance(item.node, cst.SimpleString) for item in run.items) and "#" not in file.text(run.span)
    if is_plain and len(run.items) > 1 and not others and not repeats:
        return _OWN_NAME, {options: [item._replace(variable=_OWN_NAME) if item is run else item for item in runs]}
    return _SHARED_NAME, {options: _runs(file, options, groups, _SHARED_NAME) for options, groups in cases.items()}


def _runs(
    file: PythonFile, options: OptionList, groups: Sequence[nvcc_options.Group], fast_math: str | None = None
) -> list[Run]:
    runs: list[Run] = []
    for group in groups:
        items = options.items[group.start : group.end]
        run = Run(items, _amd_codes(file, options, group), fast_math if group.arguments == _FAST_MATH else None)
        if runs and not (run.variable or runs[-1].variable) and runs[-1].items[-1] == options.items[group.start - 1]:
            earlier = runs.pop()
            is_repeat = list(earlier.amd[-len(run.amd) :]) == run.amd
            run = Run((*earlier.items, *items), earlier.amd if is_repeat else [*earlier.amd, *run.amd])
        runs.append(run)
    return runs


def _amd_codes(file: PythonFile, options: OptionList, group: nvcc_options.Group) -> list[str]:
    if group.hip is None:
        raise CannotRewriteError(group.note)
    written = {item.text: file.text(item.span) for item in options.items[group.start : group.end]}
    if any(nvcc_options.UNKNOWN in text and text not in written for text in group.hip):
        raise CannotRewriteError(f"the value of `{_name(group)}` is computed")
    return [written.get(text) or (text if options.form is Form.WORDS else options.quoted(text)) for text in group.hip]
