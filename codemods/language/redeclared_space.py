from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Kind, Match, Node, field, syntax

from ..migration import MIGRATED

_SPACES = ("__host__", "__device__")
_FRIENDS = "(friend_declaration (declaration) @friend)"


class _Head(NamedTuple):
    """A function's declaration or definition."""

    file: CppFile
    node: Node

    @property
    def whole(self) -> Node:
        return syntax.enclosing(self.node, "friend_declaration") or self.node

    @property
    def spaces(self) -> set[str]:
        return self.file.specifiers(self.whole).intersection(_SPACES)


class RedeclaredSpace(CppCodemod):
    """A function's declaration and its definition differ in `__host__` or `__device__`.

    nvcc gives the function every one of these words that it was ever declared with. To clang they are part of the
    signature, so it sees two functions. The fix writes the missing words, which changes nothing for nvcc.
    """

    name = "redeclared-space"
    group = "language"
    needs_migration = True
    triggers = (b"__device__", b"__global__")
    diagnostics = (
        "__host__ __device__ function 'area' cannot overload __host__ function 'area'",
        "out-of-line definition of 'area' does not match any declaration in 'Square'",
    )
    reports_unparsed = False
    query = "(function_definition) @function"
    commit = """Declare and define functions with the same execution space

    nvcc merged the two already.
    """
    examples = (
        Example(
            "struct Square { int area(); };\n__device__ int Square::area() { return 1; }",
            "struct Square { __device__ int area(); };\n__device__ int Square::area() { return 1; }",
            beside=MIGRATED,
        ),
        Example("int area(float);\n__device__ int area(int side) { return side; }", is_clean=True, beside=MIGRATED),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        function = match["function"]
        name = syntax.function_name(function)
        if not name or name.template_arguments or syntax.enclosing(function, "field_declaration_list"):
            return
        heads = [_Head(file, function), *_declarations(function, name, file)]
        wanted = set[str]().union(*(head.spaces for head in heads))
        if "__device__" not in wanted or any(head.file.macro_around(head.node) for head in heads):
            return
        if edits := [_adding(wanted - head.spaces, head) for head in heads if head.spaces != wanted]:
            fix = Fix.safe(*edits, title=f"Write `{_spelled(wanted)}` in each place")
            yield self.finding(name.last, f"`{name}` is declared and defined with different execution spaces", fix=fix)


def _declarations(function: Node, name: syntax.QualifiedName, file: CppFile) -> list[_Head]:
    """Those of the same function that are sure to be compiled with it."""
    is_qualified = len(name.parts) > 1
    signature = _signature(function, is_qualified)
    others = [head for head in _namesakes(function, name, file) if head.node != function]
    same = [head for head in others if _signature(head.node, is_qualified) == signature]
    if is_qualified and len(same) > 1:  # Overloads that differ in their templates alone.
        return []
    return [head for head in same if _is_lone_declaration(head.node) and _is_compiled_with(head, function, file)]


def _namesakes(function: Node, name: syntax.QualifiedName, file: CppFile) -> list[_Head]:
    """The functions of the same name in the same scope, this one among them."""
    is_qualified = len(name.parts) > 1
    meaning = file.names.lookup(name.parts, function if is_qualified else function.children[-1])
    symbols = [item for item in meaning.symbols if item.kind is Kind.FUNCTION]
    friends = []
    if not is_qualified:
        own = [item.namespace for item in symbols if item.declaration == function]
        symbols = [item for item in symbols if item.namespace in own]
        friends = file.memo(_friends, lambda: _friends(file)).get(name.parts[0], [])
    return [_Head(file.home_of(item), item.declaration) for item in symbols] + friends


def _is_lone_declaration(node: Node) -> bool:
    return node.type != "function_definition" and len(node.children_by_field_name("declarator")) == 1


def _is_compiled_with(head: _Head, function: Node, file: CppFile) -> bool:
    return bool(head.file.is_live(head.node)) or (head.file is file and file.in_same_branch(head.node, function))


def _friends(file: CppFile) -> dict[str, list[_Head]]:
    found = defaultdict(list)
    for home in (file, *file.headers):
        if not home.source.has_word("friend"):
            continue
        for match in home.trees.matches(_FRIENDS, ()):
            if name := syntax.function_name(match["friend"]):
                found[str(name)].append(_Head(home, match["friend"]))
    return found


def _signature(function: Node, is_qualified: bool) -> list[str]:
    """As it is spelled. Inside its class, a member may spell its result and its template otherwise than outside."""
    declarator = syntax.function_declarator(function)
    parts = [_type_of(item) for item in syntax.parameters(function) if syntax.spelling(item) != "void"]
    if declarator:
        parts += (syntax.spelling(item) for item in declarator.children if "qualifier" in item.type)
    if not is_qualified:
        around = (field(function, "type"), field(syntax.enclosing(function, "template_declaration"), "parameters"))
        parts += (syntax.spelling(item) for item in around if item)
    return ["".join(part.split()) for part in parts]


def _type_of(parameter: Node) -> str:
    """Its spelling, less its name and its default."""
    text, start = parameter.text or b"", parameter.start_byte
    if declarator := field(parameter, "declarator"):
        text = text[: declarator.end_byte - start]
        name = syntax.declared_name(declarator)
        if name.type == "identifier":
            text = text[: name.start_byte - start] + text[name.end_byte - start :]
    return text.partition(b"=")[0].decode(errors="replace")


def _adding(words: set[str], head: _Head) -> Edit:
    file = head.file
    first = next(child for child in head.whole.children if child.type != "attribute_declaration")
    spelled = (item for item in file.qualifiers if item.name in _SPACES and not file.macro_around(item))
    if not file.is_header or any(file.in_same_branch(item, first) for item in spelled):
        return Edit.before(first, f"{_spelled(words)} ").in_file(file.path)
    # A host compiler may read this header, and does not know the words.
    guarded = f"#ifdef __HIP__\n{_spelled(words)}\n#endif\n"
    line = file.source.line_at(first.start_byte)
    begins_line = not file.source.text[line.start_byte : first.start_byte].strip()
    edit = Edit.before(line, guarded) if begins_line else Edit.before(first, f"\n{guarded}")
    return edit.in_file(file.path)


def _spelled(words: set[str]) -> str:
    return " ".join(word for word in _SPACES if word in words)
