from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Match,
    Option,
    Qualifier,
    Span,
    Spanned,
    editing,
)

from ..helpers import ALIGN
from .aligned_declaration import AlignedDeclaration, Place, is_alignas
from .alignment_macros import with_project_macro

STYLE = Option(
    "alignment-style",
    ("move", "macro"),
    '`"move"`, the default, uses a macro of the project\'s if one fits, and otherwise moves `alignas`. '
    '`"macro"` always uses the generated `PORTFIX_SHARED_ALIGNED`.',
)


class SharedAlignas(CppCodemod):
    """`alignas` stands where clang rejects it in a `__shared__` declaration.

    nvcc takes `__shared__ alignas(16) T x[N]`; the clang of ROCm 6.4 and older does not. After `static`,
    `extern`, `volatile` or the type, no ROCm takes it.

    If the project has a macro that declares aligned shared memory, the fix uses it, or adds a sibling for
    the new type beside it. Otherwise it moves `alignas` to the front, which every compiler accepts with
    the same alignment. nvcc ignores an `alignas` after the type, so moving that one changes the layout
    and is unsafe. `__align__(16)` is fine anywhere.
    """

    name = "shared-alignas"
    group = "language"
    triggers = (b"alignas", b"ALIGN")
    diagnostics = ("'alignas' attribute cannot be applied to types", "an attribute list cannot appear here")
    options = (STYLE,)
    query = "(declaration) @declaration"
    examples = (
        Example(
            "__global__ void stage() { __shared__ alignas(16) int4 rows[64]; }",
            "__global__ void stage() { alignas(16) __shared__ int4 rows[64]; }",
        ),
        Example(
            "__global__ void stage() { __shared__ alignas(16) int4 rows[64]; }",
            "__global__ void stage() { PORTFIX_SHARED_ALIGNED(16) int4 rows[64]; }",
            settings={"alignment-style": "macro"},
        ),
        Example.clean("__global__ void stage() { __shared__ __align__(16) int4 rows[64]; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        # Most files with such a trigger need not be parsed.
        if any(map(is_alignas, file.qualifiers)):
            yield from super().check_file(file)

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        site = AlignedDeclaration.read(match["declaration"], file)
        if site is None or not (rejected := site.rejected(before_rocm_7=self.settings.target.includes("<7"))):
            return
        is_ignored = any(site.place(item) is Place.ON_THE_TYPE for item in rejected)
        doubt = "nvcc ignores `alignas` here, so the layout changes on NVIDIA too" if is_ignored else None
        fix = self._fix(site, file).unsafe_if(doubt)
        yield self.finding(
            rejected[0], f"clang rejects `alignas` at this place in a `{site.space.name}` declaration", fix=fix
        )

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for before, item in zip(file.qualifiers, file.qualifiers[1:], strict=False):
            is_same_statement = b";" not in file.outline.code[before.end_byte : item.start_byte]
            if is_alignas(item) and "__shared__" in before.words and is_same_statement:
                yield item

    def _fix(self, site: AlignedDeclaration, file: CppFile) -> Fix:
        if self.option(STYLE) != "macro":
            return with_project_macro(site, file) or _moved(site, file)
        only = site.alignments[0]
        if len(site.alignments) > 1 or (only.name, site.space.name) != ("alignas", "__shared__") or site.is_partial:
            return _moved(site, file)
        macro = "PORTFIX_SHARED_ALIGNED" + file.text(only).removeprefix("alignas").lstrip()
        edits = _to_front(macro, [only, site.space], site.front, file)
        return Fix.safe(*edits, title="Use `PORTFIX_SHARED_ALIGNED`", needs=[ALIGN])


def _moved(site: AlignedDeclaration, file: CppFile) -> Fix:
    edits: list[Edit] = []
    for_all = []
    for item in site.alignments:
        if name := site.own_declarator_name(item):
            edits += Edit.after(name, f" {file.text(item)}"), editing.removal(item, file)
        elif site.place(item) not in (Place.FRONT, Place.AFTER_THE_NAME):
            for_all.append(item)
    if for_all:
        edits += _to_front(" ".join(map(file.text, for_all)), for_all, site.front, file)
    return Fix.safe(*edits, title=f"Move `alignas` {'to the front' if for_all else 'behind the name'}")


def _to_front(text: str, old: list[Qualifier], front: int, file: CppFile) -> list[Edit]:
    first = next((item for item in old if item.start_byte == front), None)
    opening = Edit.replace(first, text) if first else Edit.before(Span(front, front), f"{text} ")
    return [opening, *(editing.removal(item, file) for item in old if item is not first)]
