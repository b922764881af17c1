import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, Span, syntax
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
            name = cuda.lookup(word)
            if is_refused(word) and file.compat and file.compat.has_dialect:
                for first in list(file.words(word))[:1]:
                    advice = "Use texture objects, and arrays that the runtime made"
                    yield self.finding(first, f"`{word}`: {REFUSAL}", advice=advice, lacks="driver textures")
            if name is None or word in cuda.adapted() or name.is_spare_status:
                continue
            if not name.hip and (use := first_use(word, file)):
                advice = "Use what HIP offers under `#ifdef __HIP__`, or keep the code out of the AMD build"
                yield self.finding(use, f"HIP has no `{word}`", advice=advice, lacks=f"unmapped APIs ({name.family})")
            elif (older := name.last_release_without) and not file.amd.target.includes(f">={name.since}"):
                for use in list(file.words(word))[:1]:
                    message, advice = (
                        f"ROCm {older} has no `{name.hip}`",
                        f"Move to ROCm {name.since}",
                    )
                    yield self.finding(use, message, advice=advice, lacks="APIs of a later ROCm")

    def _listed_causes(self, file: CppFile) -> Iterator[Finding]:
        for cause in table("lacking")["cause"]:
            places: list[tuple[tuple[int, int], str]] = [
                (include.argument, include.name)
                for include in outside_includes(file, re.compile(cause.get("headers", "")).fullmatch)
            ]
            places += [(use[:2], word) for word in cause.get("words", ()) if (use := first_use(word, file))]
            for word in cause.get("members", ()):
                mentions = () if file.is_supplied(word) else file.mentions(word)
                uses = (name for name in mentions if _is_of_cooperative_groups(name, word, file))
                places += [(use.byte_range, f"cooperative_groups::{word}") for use in list(uses)[:1]]
            for where, what in places:
                yield self.finding(Span(*where), f"HIP has no `{what}`", advice=cause["advice"], lacks=cause["title"])


def _is_of_cooperative_groups(name: Node, word: str, file: CppFile) -> bool:
    written = syntax.qualified_name(name)
    return file.refers_to(name, f"cooperative_groups::{word}").possible or bool(
        written and written.parts == ("cg", word)
    )
