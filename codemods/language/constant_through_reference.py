from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Kind, Match, Symbol, syntax

from ..migration import MIGRATED

_CODE = "struct Grid { static constexpr int cells = 4; };\nvoid f(Grid& grid) { constexpr int n = %scells; }"


class ConstantThroughReference(CppCodemod):
    """A static member is read through a reference, where a constant is needed.

    nvcc takes `grid.cells` as a constant although `grid` is a reference, and clang does not. The fix names the member
    by its class.
    """

    name = "constant-through-reference"
    group = "language"
    needs_migration = True
    triggers = (b"constexpr", b"static_assert")
    diagnostics = ("constexpr variable 'n' must be initialized by a constant expression",)
    reports_unparsed = False
    query = '(field_expression argument: (identifier) @owner "." field: (field_identifier) @member) @access'
    commit = """Name static members by their class in constant expressions

    It is the same member.
    """
    examples = (
        Example(_CODE % "grid.", _CODE % "std::decay<decltype(grid)>::type::", beside=MIGRATED),
        Example(_CODE % "Grid::", is_clean=True, beside=MIGRATED),
        Example(
            "struct Tile { int n; };\nconstexpr Tile big{4};\nvoid f() { const Tile& t = big; constexpr int n = t.n; }",
            is_clean=True,
            beside=MIGRATED,
        ),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        access, owner = match["access"], match["owner"]
        if not file.values.must_be_constant(access) or syntax.enclosing(access, "sizeof_expression", "decltype"):
            return
        symbols = file.resolve(owner).symbols
        if len(symbols) == 1 and _is_run_time_reference(symbols[0], file) and _is_static(match, file):
            edit = Edit(
                owner.start_byte, match["member"].start_byte, f"std::decay<decltype({symbols[0].name})>::type::"
            )
            fix = Fix.safe(edit, title="Name it by its class")
            yield self.finding(access, f"`{symbols[0].name}` is a reference, so this is no constant to clang", fix=fix)


def _is_static(match: Match, file: CppFile) -> bool:
    """Another member can be a constant too, where the reference is to one. It has no name in its class."""
    kind = file.type_of(match["owner"])
    if kind is None or kind.definition is None:
        return False
    members = file.names.members(kind.definition, file.text(match["member"])).symbols
    return bool(members) and all("static" in item.file.specifiers(item.declaration) for item in members)


def _is_run_time_reference(symbol: Symbol, file: CppFile) -> bool:
    is_local = symbol.namespace is None and symbol.kind in (Kind.VARIABLE, Kind.PARAMETER)
    is_reference = symbol.node.parent is not None and symbol.node.parent.type == "reference_declarator"
    return is_local and is_reference and "constexpr" not in file.home_of(symbol).specifiers(symbol.declaration)
