import re
from collections.abc import Iterator
from dataclasses import replace

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity, Token, syntax

from ..tables import table

_WORD = re.compile(rb"__builtin_amdgcn_(?:wmma|mfma)_\w+|__hip_fp8\w+")


class GpuSpecific(CppCodemod):
    """A builtin or an fp8 type is used for every GPU, and some of them lack it.

    MFMA is gfx9's, and gfx12 has other WMMA builtins than gfx11. gfx942 converts only the `fnuz` formats of fp8, and
    gfx950 and gfx12 only the others. A use is reported where no `#if` keeps it from such a GPU. A builtin in a template
    or a header is left alone, since it fails only where it is called. Without `--arch`, the finding is a warning.
    """

    name = "gpu-specific"
    group = "intrinsics"
    triggers = (b"__builtin_amdgcn_wmma", b"__builtin_amdgcn_mfma", b"__hip_fp8")
    diagnostics = ("needs target feature mai-insts",)
    reports_unparsed = False
    examples = (
        Example("__global__ void widen(__hip_fp8_e4m3* in, float* out) { *out = float(*in); }"),
        Example.clean("#ifdef __gfx950__\n__global__ void widen(__hip_fp8_e4m3* in) {}\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if file.is_header or not file.holds_in_code(b"__global__"):
            return
        for word in sorted({item.decode() for item in _WORD.findall(file.outline.code)}):
            for feature in table("gpu_features")["feature"]:
                if re.fullmatch(feature["names"], word):
                    yield from self._first_failure(word, feature["lacking"], feature["advice"], file)

    def _first_failure(self, word: str, lacking: list[str], advice: str, file: CppFile) -> Iterator[Finding]:
        chosen = file.amd.target.architectures
        severity = Severity.ERROR if chosen else Severity.WARNING
        for gpu in lacking:
            if chosen and gpu not in chosen:
                continue
            for use in file.words(word):
                if _is_compiled_for(gpu, use, file):
                    yield self.finding(use, f"{gpu} lacks `{word}`", advice=advice, severity=severity)
                    return


def _is_compiled_for(gpu: str, use: Token, file: CppFile) -> bool:
    platform = replace(file.amd, target=replace(file.amd.target, architectures=frozenset({gpu}))).in_pass(True)
    if file.macro_around(use) or not file.is_live(use, platform):
        return False
    node = file.trees.node_at(use)
    return node is not None and syntax.enclosing(node, "template_declaration") is None
