from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Kind,
    Match,
    Node,
    Symbol,
    contains,
    field,
    syntax,
)
from portfix.languages.cpp.semantics.symbols import CLASSES

from ..analyses.shapes import base_classes
from ..migration import MIGRATED

_BASE = "template <int N> struct Base { int size() const; };\n"


class DependentBaseMember(CppCodemod):
    """A class template uses a member of a dependent base without `this->`.

    nvcc looks into a base such as `Base<N>` when the template is instantiated. clang follows the standard, and does
    not.
    """

    name = "dependent-base-member"
    group = "language"
    needs_migration = True
    triggers = (b"template",)
    diagnostics = ("explicit qualification required to use member 'size' from dependent base class",)
    reports_unparsed = False
    query = "(function_definition) @function"
    commit = """Name the members of dependent bases through this

    nvcc finds the same members.
    """
    examples = (
        Example(
            _BASE + "template <int N> struct Heap : Base<N> { int last() const { return size() - 1; } };\n"
            "int last(Heap<4> heap) { return heap.last(); }",
            _BASE + "template <int N> struct Heap : Base<N> { int last() const { return this->size() - 1; } };\n"
            "int last(Heap<4> heap) { return heap.last(); }",
            beside=MIGRATED,
        ),
        Example(
            _BASE + "struct Heap : Base<4> { int last() const { return size() - 1; } };", is_clean=True, beside=MIGRATED
        ),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        function = match["function"]
        body, owner = field(function, "body"), _owner(function, file)
        bases = list(_dependent_bases(owner, file)) if owner else []
        if not (body and owner and bases) or {"static", "friend"} & file.specifiers(function):
            return
        for name in syntax.descendants(body, "identifier"):
            word = syntax.spelling(name)
            members = [item for base in bases for item in file.home_of(owner).names.members(base, word).symbols]
            if members and _is_unqualified_use(name) and _is_hidden(name, members, owner, file):
                fix = Fix.safe(Edit.before(name, "this->"), title="Add `this->`")
                yield self.finding(name, f"clang does not look for `{word}` in a dependent base", fix=fix)


def _owner(function: Node, file: CppFile) -> Symbol | None:
    """The class of a member function, wherever that is defined."""
    if not syntax.enclosing(function, "template_declaration"):
        return None
    around = syntax.enclosing(function, *CLASSES)
    parts = _class_name(function, around)
    if not parts:
        return None
    found = file.names.lookup(parts, function).symbols
    defined = [item for item in found if item.kind is Kind.CLASS and field(item.declaration, "body")]
    if around:
        return next((item for item in defined if item.declaration == around), None)
    return defined[0] if len(defined) == 1 else None


def _class_name(function: Node, around: Node | None) -> tuple[str, ...]:
    if name := syntax.qualified_name(field(around, "name")):
        return name.parts
    written = syntax.function_name(function)
    return written.parts[:-1] if written else ()


def _dependent_bases(owner: Symbol, file: CppFile) -> Iterator[Symbol]:
    names = file.home_of(owner).names
    for base in base_classes(owner.declaration):
        words = syntax.descendants(base, "identifier", "type_identifier")
        mentioned = (item for word in words for item in names.resolve(word).symbols)
        if any(item.kind in (Kind.TEMPLATE_TYPE, Kind.TEMPLATE_VALUE) for item in mentioned):
            yield from (item for item in names.resolve(base).symbols if item.kind is Kind.CLASS)


def _is_unqualified_use(name: Node) -> bool:
    return syntax.is_use(name) and syntax.whole_name(name) == name


def _is_hidden(name: Node, members: list[Symbol], owner: Symbol, file: CppFile) -> bool:
    """Whether only the base has the name, as a function or a variable of each object."""
    if not all(map(_is_of_each_object, members)):
        return False
    for symbol in file.resolve(name).symbols:
        is_owners = symbol.file is owner.file and contains(owner.declaration, symbol.node)
        if is_owners or symbol not in members:
            return False
    brought = syntax.descendants(owner.declaration, "using_declaration")
    return not any(syntax.spelling(item).rstrip(";").endswith(f"::{syntax.spelling(name)}") for item in brought)


def _is_of_each_object(member: Symbol) -> bool:
    return member.kind in (Kind.FUNCTION, Kind.VARIABLE) and "static" not in member.file.specifiers(member.declaration)
