"""What the vector rules share."""

import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppProject, CppType, Finding, Node, Source, lexer, syntax

COMPONENTS = "xyzw"
_SCALARS = (
    *(sign + name for name in ("char", "short", "int", "longlong", "long") for sign in ("", "u")),
    "float",
    "double",
)
_VECTOR = rb"(?:%s)[1-4]" % "|".join(_SCALARS).encode()
_WORDS = frozenset(
    f"{prefix}{scalar}{size}".encode() for prefix in ("", "make_") for scalar in _SCALARS for size in "1234"
) | {b"HIP_vector_type"}
_STEMS = tuple(word for word in _WORDS if not word.startswith((b"make_", b"u")))
_ALIASES = (
    re.compile(rb"typedef\s+(?:const\s+)?%s\s+(\w+)" % _VECTOR),
    re.compile(rb"using\s+(\w+)\s*=\s*(?:const\s+)?%s\b" % _VECTOR),
    re.compile(rb"define[ \t]+(\w+)[ \t]+%s\b" % _VECTOR),
    re.compile(rb"struct\s+(\w+)\s*\{[^{}]*?\b%s\s" % _VECTOR),
)
LISTS = "(initializer_list) @list"
CASTS = """[
    (cast_expression) (argument_list . (_) .) (function_declarator)
    (binary_expression left: (parenthesized_expression (identifier)))
] @node"""
_CAPTURES = {LISTS: "list", CASTS: "node"}


class VectorCodemod(CppCodemod):
    """A rule that has nothing to find where no vector is in sight."""

    @staticmethod
    def may_find(source: Source, project: CppProject) -> bool:
        return _may_use_one(source, project)


class ConstructionCodemod(VectorCodemod):
    """A rule about how vectors are built. `LISTS` and `CASTS` run as one query, so that each tree is walked once."""

    reports_unparsed = False

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not may_use_vectors(file):
            return
        if self.query not in _CAPTURES:
            yield from super().check_file(file)
            return
        for match in file.trees.matches(LISTS + CASTS, self.triggers):
            if _CAPTURES[self.query] in match:
                yield from self.check(match, file)


def _may_use_one(source: Source, project: CppProject) -> bool:
    """On any platform, which needs no preprocessing."""

    def aliases(header: Source) -> set[str]:
        return _aliases(project.file(header.path)) if _spells_one(header, project) else set()

    def search() -> bool:
        in_reach = project.graph.gathered(source.path, aliases, project.memo(_aliases, dict))
        return bool(in_reach) and not in_reach.isdisjoint(source.words_with(*map(str.encode, in_reach)))

    return project.memo((_may_use_one, source.path), lambda: _spells_one(source, project) or search())


def spells_a_vector(file: CppFile) -> bool:
    return _spells_one(file.source, file.project)


def _spells_one(source: Source, project: CppProject) -> bool:
    def search() -> bool:
        words = _WORDS.intersection(map(str.encode, source.words_with(*_STEMS)))
        outline = project.graph.outline(source.path) if words else None
        return outline is not None and any(any(lexer.find_word(outline.code, word.decode())) for word in words)

    return project.memo((_spells_one, source.path), search)


def may_name_a_vector(name: Node, file: CppFile) -> bool:
    """Asking the type of a name would parse every header that declares it."""
    written = syntax.qualified_name(name)
    words = file.spellings(written.parts[-1]) if written else {"decltype"}
    return "decltype" in words or not _WORDS.isdisjoint(map(str.encode, words))


def may_use_vectors(file: CppFile) -> bool:
    """Whether a file names a vector type, or a header's alias or holder of one. If not, it need not be parsed."""

    def search() -> bool:
        if not _may_use_one(file.source, file.project):
            return False
        names = {name for header in file.headers for name in _aliases(header)}
        return any(any(lexer.find_word(file.outline.code, name)) for name in names)

    return file.memo(may_use_vectors, lambda: spells_a_vector(file) or search())


def _aliases(file: CppFile) -> set[str]:
    def search() -> set[str]:
        return {name.decode() for pattern in _ALIASES for name in pattern.findall(file.outline.code)}

    return file.memo(_aliases, search) if spells_a_vector(file) else set()


def size_of(found: CppType | None) -> int:
    """The number of components; 0 for what is no vector."""
    return found.vector[1] if found and found.vector and not found.is_dependent else 0


def is_scalar(value: Node, file: CppFile) -> bool:
    found = file.type_of(value)
    return found.is_arithmetic if found else file.values.integer(value) is not None


def is_zero(value: Node, file: CppFile) -> bool:
    value = syntax.unparenthesized(value)
    if cast := syntax.cast_parts(value):
        return is_zero(cast[1], file)
    if value.type == "number_literal" and re.fullmatch(r"[0.]+[fFlL]?", syntax.spelling(value)):
        return True
    definitions = file.values.definitions(value) if value.type == "identifier" else []
    if definitions and all(body and body.type == "number_literal" and is_zero(body, at) for at, body in definitions):
        return True
    return file.values.integer(value) == 0


def is_direct(listed: Node) -> bool:
    """Whether braces follow a name or a type with no `=`, and so may call an explicit constructor."""
    parent, before = listed.parent, listed.prev_sibling
    owners = ("init_declarator", "field_declaration", "compound_literal_expression", "field_initializer")
    return parent is not None and parent.type in owners and before is not None and before.type != "="


def lone_argument(declarator: Node) -> Node | None:
    """The `x` of a local `T v(x);`, which the grammar takes for the type of a function's parameter."""
    taken = syntax.field(declarator, "parameters") if declarator.type == "function_declarator" else None
    if taken is None or taken.named_child_count != 1 or not syntax.enclosing(declarator, "compound_statement"):
        return None
    parameter = taken.named_children[0]
    return parameter.named_children[0] if parameter.named_child_count == 1 else None
