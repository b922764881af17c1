from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.api import (
    Example,
    Finding,
    Fix,
    PythonCodemod,
    PythonFile,
    Severity,
    Truth,
    conditions,
    cst,
    ensure_import,
)

from ..analyses.pytorch.capabilities import Capability, outcome
from ..analyses.pytorch.gates import asks_for_vendor
from ..analyses.pytorch.tuning import is_tuning
from ..tables import table

_TABLE = table("capabilities")
_NVIDIA_ONLY = rb"(?m)^(import|from) (%b)\b" % "|".join(map(re.escape, _TABLE["nvidia_only_packages"])).encode()
_EXEMPT_FILE = re.compile(rf"^test_|_test$|^conftest$|(^|_)({'|'.join(_TABLE['nvidia_only_words'])})(_|$)")


class DeviceCapability(PythonCodemod):
    """A test of the compute capability takes an AMD GPU for one of NVIDIA's latest.

    On ROCm, `torch.cuda.get_device_capability()` and the `major` and `minor` of the device's properties are
    digits of the architecture's name: (9, 0) on gfx90a, (11, 0) on gfx1100. So `>= (9, 0)` picks the code for
    Hopper, and `>= (8, 9)` promises FP8 on GPUs that have none.

    Only a test that singles out NVIDIA's GPUs from 8.9 on, and lets an AMD GPU in with them, is reported.
    `>= (8, 0)`, which mostly stands for bfloat16, and `== (7, 5)` are not. Nor is one that only picks numbers
    such as tile sizes, or prints, or is in a file of tests, or in a module that is for NVIDIA alone by
    its name (`gemm_sm90.py`) or its imports (`cutlass`).

    The fix gives AMD the answer of the earlier GPUs. It is unsafe, as the newer path may work there. A test
    whose other side raises gets no fix.
    """

    name = "device-capability"
    group = "pytorch"
    severity = Severity.WARNING
    triggers = (b"get_device_capability", b"get_device_properties")
    commit = """Keep AMD GPUs off the paths for NVIDIA's latest

    The test is unchanged where `torch.version.hip` is None, which it is on NVIDIA.
    """
    examples = (
        Example(
            """
            import torch

            major, minor = torch.cuda.get_device_capability()
            attention = with_tma if major >= 9 else portable
            """,
            """
            import torch

            major, minor = torch.cuda.get_device_capability()
            attention = with_tma if torch.version.hip is None and major >= 9 else portable
            """,
        ),
        Example.clean(
            """
            import torch

            dtype = torch.bfloat16 if torch.cuda.get_device_capability() >= (8, 0) else torch.float16
            block = 128 if torch.cuda.get_device_capability() >= (9, 0) else 64
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        if _EXEMPT_FILE.search(file.path.stem.lower()) or file.may_have(_NVIDIA_ONLY):
            return
        architectures = sorted(self.settings.target.architectures) or _TABLE["architectures"]
        for test in _tests(file):
            earlier = {outcome(file, test, Capability(*item)) for item in _TABLE["earlier"]}
            later = {outcome(file, test, Capability(*item)) for item in _TABLE["later"]}
            if len(earlier) > 1 or later <= earlier:
                continue
            mistaken = (name for name in architectures if outcome(file, test, Capability.of_amd(name)) not in earlier)
            name = next(mistaken, None)
            if name and _matters(file, test):
                yield self._finding(file, test, name, holds_on_earlier=True in earlier)

    def _finding(
        self, file: PythonFile, test: cst.BaseExpression, architecture: str, holds_on_earlier: bool
    ) -> Finding:
        capability = tuple(Capability.of_amd(architecture))
        message = f"{architecture} reports the capability {capability}, and passes for a recent NVIDIA GPU here"
        if any(item.fails_if is holds_on_earlier for item in conditions.decisions(file, test)):
            advice = "If what follows needs NVIDIA's hardware, refuse `torch.version.hip` too. No fix turns AMD away"
            return self.finding(file.span(test), message, advice=advice)
        torch, imports = ensure_import(file, "torch", test)
        guard, operator = ("is not None", "or") if holds_on_earlier else ("is None", "and")
        fix = Fix.unsafe(
            *imports,
            *conditions.joined(file, test, f"{torch}.version.hip {guard}", operator),
            title="Give AMD the path of the earlier GPUs",
            because="the newer path may work on AMD too",
        )
        return self.finding(file.span(test), message, fix=fix)


def _tests(file: PythonFile) -> list[cst.BaseExpression]:
    """Each comparison of the capability. `major == 8 and minor >= 9` is one test."""
    comparisons = (node for node in file.nodes(cst.Comparison) if _rests_on_capability(file, node))
    return list(dict.fromkeys(_whole_test(file, node) for node in comparisons))


def _rests_on_capability(file: PythonFile, test: cst.BaseExpression) -> bool:
    return outcome(file, test, Capability(0, 0)) is not None


def _whole_test(file: PythonFile, test: cst.BaseExpression) -> cst.BaseExpression:
    for parent in file.ancestors(test):
        if not isinstance(parent, cst.BooleanOperation) or not _rests_on_capability(file, parent):
            break
        test = parent
    return test


def _matters(file: PythonFile, test: cst.BaseExpression) -> bool:
    if not file.is_live(test).possible or file.is_amd_only(test) or _is_joined_to_vendor_test(file, test):
        return False
    decisions = conditions.decisions(file, test)
    decides_in_place = any(item.owner in file.ancestors(test) for item in decisions)
    if not decides_in_place and file.enclosing(test, cst.FunctionDef) is None:
        return True  # Other modules may import the answer.
    if _is_unused(file, test):
        return False
    return not decisions or not all(_is_harmless(file, item) for item in decisions)


def _is_joined_to_vendor_test(file: PythonFile, test: cst.BaseExpression) -> bool:
    for parent in file.ancestors(test):
        if not isinstance(parent, cst.BooleanOperation | cst.UnaryOperation):
            break
        if file.truth(parent) is not Truth.MAYBE or asks_for_vendor(file, parent):
            return True
    return False


def _is_unused(file: PythonFile, test: cst.BaseExpression) -> bool:
    match file.parent(test):
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name() as name)]):
            return not file.names.uses(name)
    return False


def _is_harmless(file: PythonFile, decision: conditions.Decision) -> bool:
    if not file.is_live(decision.owner).possible or any(asks_for_vendor(file, item) for item in decision.others):
        return True
    return decision.fails_if is None and all(is_tuning(file, item) for item in (*decision.if_true, *decision.if_false))
