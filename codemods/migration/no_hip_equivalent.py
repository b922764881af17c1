import re
from collections.abc import Iterator, Mapping
from typing import Any

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, Spanned, syntax
from portfix.toolkit import cuda
from portfix.toolkit.dialect import REFUSAL, is_refused

from ..analyses.cuda_names import first_use, outside_includes, possible_names
from ..tables import table
from . import MIGRATED


class NoHipEquivalent(CppCodemod):
    """A migrated tree uses a name or a header of CUDA's that HIP has nothing in place of.

    Tensor cores, libcu++, asynchronous copies, NVIDIA's own libraries, and each function, type or constant for
    which ROCm's headers hold no match. A name is reported once in each file. With `--rocm`, so is a name that
    only later releases have.
    """

    name = "no-hip-equivalent"
    group = "migration"
    needs_migration = True
    triggers = (b"cu", b"CU", b"nv", b"NV", b"Nv", b"mma", b"npp", b"optix", b"cg", b"cooperative", b"__pipeline")
    diagnostics = ("'mma.h' file not found",)
    reports_unparsed = False
    examples = (
        Example("#include <mma.h>\ncudaGraphConditionalHandle loop;", beside=MIGRATED),
        Example("#ifndef __HIP__\n#include <mma.h>\n#endif", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        yield from self._listed_causes(file)
        for word in possible_names(file):
            yield from self._refused(word, file)
            yield from self._unmapped(word, file)

    def _refused(self, word: str, file: CppFile) -> Iterator[Finding]:
        if not (is_refused(word) and file.compat and file.compat.has_dialect):
            return
        if use := next(file.words(word), None):
            advice = "Use texture objects, and arrays that the runtime made"
            yield self.finding(use, f"`{word}`: {REFUSAL}", advice=advice, lacks="driver textures")

    def _unmapped(self, word: str, file: CppFile) -> Iterator[Finding]:
        name = cuda.lookup(word)
        if name is None or word in cuda.adapted() or name.is_spare_status:
            return
        use = None if name.hip else first_use(word, file)
        if use:
            advice = "Use what HIP offers under `#ifdef __HIP__`, or keep the code out of the AMD build"
            yield self.finding(use, f"HIP has no `{word}`", advice=advice, lacks=f"unmapped APIs ({name.family})")
        elif name.last_release_without and not file.amd.target.includes(f">={name.since}"):
            message = f"ROCm {name.last_release_without} has no `{name.hip}`"
            if use := next(file.words(word), None):
                yield self.finding(use, message, advice=f"Move to ROCm {name.since}", lacks="APIs of a later ROCm")

    def _listed_causes(self, file: CppFile) -> Iterator[Finding]:
        for cause in table("lacking")["cause"]:
            if cause.get("only_as_hip") and file.compat and file.compat.has_dialect:
                continue
            for where, what in _places_of(cause, file):
                yield self.finding(where, f"HIP has no `{what}`", advice=cause["advice"], lacks=cause["title"])


def _places_of(cause: Mapping[str, Any], file: CppFile) -> Iterator[tuple[Spanned, str]]:
    """The includes of a cause's headers, and the first use of each of its names."""
    for include in outside_includes(file, re.compile(cause.get("headers", "")).fullmatch):
        yield include.argument, include.name
    for word in cause.get("words", ()):
        if use := first_use(word, file):
            yield use, word
    for word in cause.get("members", ()):
        if file.is_supplied(word):
            continue
        uses = [name for name in file.mentions(word) if _is_of_cooperative_groups(name, word, file)]
        if uses:
            yield uses[0], f"cooperative_groups::{word}"


def _is_of_cooperative_groups(name: Node, word: str, file: CppFile) -> bool:
    written = syntax.qualified_name(name)
    if written and written.parts == ("cg", word):
        return True
    return file.refers_to(name, f"cooperative_groups::{word}").possible
