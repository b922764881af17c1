from __future__ import annotations

from collections.abc import Iterator, Sequence

from portfix.api import Example, Finding, Fix, PythonCodemod, PythonFile, Severity, Vendor, cst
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
    finds_cuda_only = True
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
        cases = self._cases(file)
        shared = _shared_fix(file, cases)
        for options, groups in cases.items():
            try:
                fix, advice = shared.get(options) or _own_fix(file, options, groups), ""
            except CannotRewriteError as reason:
                fix, advice = None, f"Pass it only if `torch.version.hip` is None. There is no fix, as {reason}"
            severity = Severity.WARNING if _are_tolerated(groups) else Severity.ERROR
            place = options.items[groups[0].start].span
            yield self.finding(place, _message(groups), fix=fix, advice=advice, severity=severity)
        yield from self._in_conditional_items(file)

    def _cases(self, file: PythonFile) -> _Cases:
        """Each list to report, with its options that are nvcc's own. Of several calls that get it, the worst counts."""
        cases: _Cases = {}
        for given in options_on_amd(file):
            for options in given.lists:
                bad = _not_portable(options, given)
                if not bad or (_are_tolerated(bad) and _is_built_on_amd(file, given)):
                    continue
                if file.enclosing(options.node, cst.If) in version_branches(file):
                    continue
                if not self.is_suppressed(options.items[bad[0].start].span, file):
                    cases[options] = max(bad, cases.get(options, []), key=len)
        return cases

    def _in_conditional_items(self, file: PythonFile) -> Iterator[Finding]:
        """`"-G" if debug else "-O3"`: the choice would have to be made between lists."""
        nodes = [item.node for given in options_on_amd(file) for item, _ in given.items]
        choices = dict.fromkeys(node for node in nodes if isinstance(node, cst.IfExp))
        for choice in choices:
            for branch in (choice.body, choice.orelse):
                (group,) = nvcc_options.translate([text_of(file, branch)])
                if not group.is_portable and not group.is_tolerated and is_reached(file, branch):
                    advice = "Pass it only if `torch.version.hip` is None. There is no fix, as it is one of two choices"
                    yield self.finding(file.span(branch), f"hipcc does not take nvcc's `{_name(group)}`", advice=advice)


def _not_portable(options: OptionList, given: Options) -> list[nvcc_options.Group]:
    groups = nvcc_options.translate([item.text for item in options.items])
    return [group for group in groups if not group.is_portable and group.arguments[0] not in given.removed]


def _are_tolerated(groups: Sequence[nvcc_options.Group]) -> bool:
    return all(group.is_tolerated for group in groups)


def _is_built_on_amd(file: PythonFile, given: Options) -> bool:
    own = (item for item, _ in given.items if item.text.startswith(("-D", "-U", "--offload-arch")))
    return has_own_vendor_test(file) or any(not file.is_live(item.node, Vendor.NVIDIA).possible for item in own)


def _message(groups: Sequence[nvcc_options.Group]) -> str:
    verb = "understand" if _are_tolerated(groups) else "take"
    names = dict.fromkeys(f"`{_name(group)}`" for group in groups)
    notes = dict.fromkeys(f"({group.note})" for group in groups if group.note and group.hip is not None)
    return " ".join([f"hipcc does not {verb} nvcc's {', '.join(names)}", *notes])


def _name(group: nvcc_options.Group) -> str:
    return group.arguments[0].replace(nvcc_options.UNKNOWN, "...").partition("=")[0]


def _own_fix(file: PythonFile, options: OptionList, groups: Sequence[nvcc_options.Group]) -> Fix:
    test = vendor_test(file, options.node)
    edits = Chooser(file, test.code).edits(options, _runs(file, options, groups))
    doubts = dict.fromkeys(group.doubt for group in groups if group.doubt)
    if _are_tolerated(groups) and any(_name(group) == "-use_fast_math" for group in groups):
        doubts["hipcc has ignored the option so far, so AMD's results may change"] = None
    node = options.node
    if options.form is Form.INSERT and isinstance(node, cst.Call) and file.code(node.args[0].value) != "0":
        doubts["AMD's list has another length, so the index may mean another place in it"] = None
    return Fix.safe(*test.edits, *edits, title=_TITLE).unsafe_if("; ".join(doubts)).unsafe_if(test.doubt)


def _shared_fix(file: PythonFile, cases: _Cases) -> dict[OptionList, Fix]:
    """The three options for fast math are too long for the middle of a list, so they get a variable."""
    users = {options: groups for options, groups in cases.items() if _can_use_variable(file, options, cases)}
    if len(users) < 3:
        users = {options: groups for options, groups in users.items() if not _is_replaced_whole(file, options, groups)}
    if not users:
        return {}
    try:
        fix = _fix_with_variable(file, users)
    except CannotRewriteError:
        return {}
    return dict.fromkeys(users, fix) if fix else {}


def _can_use_variable(file: PythonFile, options: OptionList, cases: _Cases) -> bool:
    groups = cases[options]
    if options.form is not Form.SEQUENCE or not any(group.arguments == _FAST_MATH for group in groups):
        return False
    if any(group.doubt or group.hip is None for group in groups):
        return False
    around = {options.node, *file.ancestors(options.node)}
    return not any(other.node in around for other in cases if other != options)


def _fix_with_variable(file: PythonFile, users: _Cases) -> Fix | None:
    """None if the name is taken, or if the fix would be unsafe. Raises `CannotRewriteError`."""
    name, runs = _named_runs(file, users)
    if any(item.value == name for item in file.nodes(cst.Name)):
        return None
    first = min(users, key=lambda options: file.span(options.node))
    above = next(line for line in file.module.body if line in file.ancestors(first.node))
    test = vendor_test(file, above)
    if test.doubt:
        return None
    chooser = Chooser(file, test.code)
    named = next(run for run in runs[first] if run.variable)
    nvidia = [first.quoted(item.text) for item in named.items]
    edits = [*test.edits, chooser.definition(name, named.amd, nvidia, above)]
    for options in users:
        edits += chooser.edits(options, runs[options])
    return Fix.safe(*edits, title=_TITLE)


def _is_replaced_whole(file: PythonFile, options: OptionList, groups: Sequence[nvcc_options.Group]) -> bool:
    """Then the choice is between two lists, and reads well, unless it would tear one line of a call into many."""
    node = options.node
    if isinstance(file.parent(node), cst.Arg) and "\n" not in file.code(node) and len(groups) > 1:
        return False
    return isinstance(node, cst.List) and sum(len(group.arguments) for group in groups) == len(node.elements)


def _named_runs(file: PythonFile, cases: _Cases) -> tuple[str, dict[OptionList, list[Run]]]:
    """The variable takes in the neighbours too, if they are plain strings, and the same in all lists."""
    runs = {options: _bridged(file, options, _runs(file, options, groups)) for options, groups in cases.items()}
    named = [run for own in runs.values() for run in own if any((item.text,) == _FAST_MATH for item in run.items)]
    if len(named) == len(cases) and _can_share_a_variable(file, named):
        return _OWN_NAME, {
            options: [run._replace(variable=_OWN_NAME) if run in named else run for run in own]
            for options, own in runs.items()
        }
    return _SHARED_NAME, {options: _runs(file, options, groups, _SHARED_NAME) for options, groups in cases.items()}


def _can_share_a_variable(file: PythonFile, runs: Sequence[Run]) -> bool:
    texts, *others = {tuple(item.text for item in run.items) for run in runs}
    return not others and len(texts) > 1 and all(_is_plain(file, run) for run in runs)


def _is_plain(file: PythonFile, run: Run) -> bool:
    return all(isinstance(item.node, cst.SimpleString) for item in run.items) and "#" not in file.text(run.span)


def _bridged(file: PythonFile, options: OptionList, runs: Sequence[Run]) -> list[Run]:
    """On one line, runs that only an option such as `-O3` keeps apart become one, in which both vendors have it."""
    bridged = list(runs[:1])
    for run in runs[1:]:
        earlier = bridged[-1]
        between = options.items[options.items.index(earlier.items[-1]) + 1 : options.items.index(run.items[0])]
        amd = [*earlier.amd, *(options.quoted(item.text) for item in between), *run.amd]
        whole = Run((*earlier.items, *between, *run.items), amd)
        is_short_gap = len(between) == 1 and between[0].text.startswith(("-O", "-std="))
        if is_short_gap and _is_plain(file, whole) and "\n" not in file.text(whole.span):
            bridged[-1] = whole
        else:
            bridged.append(run)
    return bridged


def _runs(
    file: PythonFile, options: OptionList, groups: Sequence[nvcc_options.Group], fast_math: str | None = None
) -> list[Run]:
    runs: list[Run] = []
    for group in groups:
        items = options.items[group.start : group.end]
        run = Run(items, _amd_codes(file, options, group), fast_math if group.arguments == _FAST_MATH else None)
        touches_last_run = runs and runs[-1].items[-1] == options.items[group.start - 1]
        if touches_last_run and not run.variable and not runs[-1].variable:
            run = _merged(runs.pop(), run)
        runs.append(run)
    return runs


def _merged(earlier: Run, later: Run) -> Run:
    is_repeat = list(earlier.amd[-len(later.amd) :]) == later.amd
    return Run((*earlier.items, *later.items), earlier.amd if is_repeat else [*earlier.amd, *later.amd])


def _amd_codes(file: PythonFile, options: OptionList, group: nvcc_options.Group) -> list[str]:
    if group.hip is None:
        raise CannotRewriteError(group.note)
    written = {item.text: file.text(item.span) for item in options.items[group.start : group.end]}
    if any(nvcc_options.UNKNOWN in text and text not in written for text in group.hip):
        raise CannotRewriteError(f"the value of `{_name(group)}` is computed")
    return [written.get(text) or (text if options.form is Form.WORDS else options.quoted(text)) for text in group.hip]
