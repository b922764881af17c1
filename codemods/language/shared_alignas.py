from collections.abc import Iterator
from itertools import pairwise

from portfix.api import CppCodemod, CppFile, Example, Finding, Fix, Option, Qualifier, Spanned, lexer

from ..analyses.alignment.declaration import AlignedDeclaration, Place, alignas_after_shared, is_alignas
from ..analyses.alignment.macros import with_project_macro
from ..analyses.alignment.moves import behind_each_name, moved, to_front
from ..helpers import ALIGN

STYLE = Option(
    "alignment-style",
    ("move", "macro"),
    '`"move"`, the default, uses a macro of the project\'s if one fits, and otherwise moves `alignas`. '
    '`"macro"` always uses the generated `PORTFIX_SHARED_ALIGNED`.',
)
_MESSAGE = "clang rejects `alignas` at this place in a `{}` declaration"
_ADVICE = "Put `alignas` at the very front of the declaration, or write `__align__` instead"


class SharedAlignas(CppCodemod):
    """`alignas` stands where clang rejects it in a `__shared__` declaration.

    nvcc takes `__shared__ alignas(16) T x[N]`; the clang of ROCm 7.1 and older does not. After `static`,
    `extern`, `volatile` or the type, no ROCm takes it.

    If the project has a macro that declares aligned shared memory, the fix uses it, or adds a sibling for
    the new type beside it. Otherwise it moves `alignas` to the front, which every compiler accepts with
    the same alignment. nvcc ignores an `alignas` after the type, so moving that one changes the layout
    and is unsafe. `__align__(16)` is fine anywhere.
    """

    name = "shared-alignas"
    group = "language"
    triggers = (b"alignas", b"__shared__")
    in_sight = ("alignas",)
    diagnostics = ("'alignas' attribute cannot be applied to types", "an attribute list cannot appear here")
    options = (STYLE,)
    query = "(declaration) @declaration"
    commit = """Align __shared__ arrays in a way that clang accepts

    Only the place or the spelling of the attribute changes. The alignment that it asks for is the same on both
    vendors.
    """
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
        seen: set[Qualifier] = set()
        for match in file.trees.matches(self.query, self.triggers):
            site = AlignedDeclaration.read(match["declaration"], file)
            if site and all(file.in_same_branch(item, site.declarators[-1]) for item in site.alignments):
                seen.update(site.alignments)
                yield from self._check_declaration(site, file)
        for space, alignment in alignas_after_shared(file):
            if alignment not in seen and self.settings.target.may_have("<7.2"):
                yield from self._check_fragment(space, alignment, file)

    def _check_declaration(self, site: AlignedDeclaration, file: CppFile) -> Iterator[Finding]:
        if rejected := site.rejected(is_old_clang=self.settings.target.may_have("<7.2")):
            is_ignored = any(site.place(item) is Place.ON_THE_TYPE for item in rejected)
            doubt = "nvcc ignores `alignas` here, so the layout changes on NVIDIA too" if is_ignored else None
            yield self.finding(
                rejected[0], _MESSAGE.format(site.space.name), fix=self._fix(site, file).unsafe_if(doubt)
            )

    def _check_fragment(self, space: Qualifier, alignment: Qualifier, file: CppFile) -> Iterator[Finding]:
        """The two words without a whole declaration: in a macro, in an `#if`, or before an anonymous union."""
        fix = None
        if _comes_first(space, file) and file.in_same_branch(space, alignment):
            edits = to_front(file.text(alignment), [alignment], space.start_byte, file)
            fix = Fix.safe(*edits, title="Move `alignas` to the front")
        yield self.finding(alignment, _MESSAGE.format(space.name), fix=fix, advice="" if fix else _ADVICE)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for before, item in pairwise(file.qualifiers):
            is_same_statement = b";" not in file.outline.code[before.end_byte : item.start_byte]
            if is_alignas(item) and "__shared__" in before.words and is_same_statement:
                yield item

    def _fix(self, site: AlignedDeclaration, file: CppFile) -> Fix:
        if not file.in_same_branch(site.extent, site.declarators[-1]):
            return behind_each_name(site, file)
        if self.option(STYLE) != "macro":
            return with_project_macro(site, file) or moved(site, file)
        only = site.alignments[0]
        if len(site.alignments) > 1 or (only.name, site.space.name) != ("alignas", "__shared__") or site.is_partial:
            return moved(site, file)
        macro = "PORTFIX_SHARED_ALIGNED" + file.text(only).removeprefix("alignas").lstrip()
        edits = to_front(macro, [only, site.space], site.front, file)
        return Fix.safe(*edits, title="Use `PORTFIX_SHARED_ALIGNED`", needs=[ALIGN])


def _comes_first(word: Qualifier, file: CppFile) -> bool:
    """Whether it begins a macro's body or a statement."""
    if macro := file.macro_around(word):
        return word.start_byte == macro.body.start_byte
    before = lexer.skip_space_backwards(file.trees.code, word.start_byte)
    return file.trees.code[before - 1 : before] in b";{}"
