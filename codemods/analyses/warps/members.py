"""Where the member of a local object gets its value from, if that is a single place."""

from portfix.api import Kind, Node, Symbol, field, syntax

from .calls import Frame, Place, entered_by, origin


def object_of(member: Place) -> Place | None:
    """The object on which the method was called that names a member."""
    call = member.frame.call
    owner = field(field(call.node, "function"), "argument") if call else None
    return call.at(owner) if call and owner else None


def member_source(member: str, owner: Place | None, members: Place | None = None) -> Place | None:
    """`members` is the body of the class, for where the object is not known."""
    variable = origin(owner) if owner else None
    symbol = _own_variable(variable) if variable else None
    if variable is None or symbol is None:
        return _set_by_its_class(member, members, []) if members else None
    changes = variable.file.values.assignments(symbol)
    own = [change for change in changes if syntax.spelling(change.named_children[0]).endswith(f".{member}")]
    if not own:
        members = members or _class_of(symbol, variable)
        return _initial_value(member, members, symbol, variable) if members else None
    return variable.at(own[0].named_children[-1]) if len(own) == 1 and syntax.operator(own[0]) == "=" else None


def _own_variable(name: Place) -> Symbol | None:
    symbol = name.symbol
    return symbol if symbol and symbol.kind is Kind.VARIABLE and symbol.file is name.file else None


def _initial_value(member: str, members: Place, symbol: Symbol, variable: Place) -> Place | None:
    constructors = entered_by(variable.at(symbol.declaration))
    if not constructors and symbol.value and symbol.value.type == "initializer_list":
        listed = dict(zip(_names_in(members.node), symbol.value.named_children, strict=False))
        return variable.at(listed[member]) if member in listed else None
    return _set_by_its_class(member, members, constructors)


def _class_of(variable: Symbol, use: Place) -> Place | None:
    written = field(variable.declaration, "type")
    found = use.at(written).symbol if written else None
    body = field(found.declaration, "body") if found and found.kind is Kind.CLASS else None
    return Place(body, Frame(body, use.file.home_of(found))) if found and body else None


def _names_in(members: Node) -> list[str]:
    declarations = [member for member in members.named_children if member.type == "field_declaration"]
    declarators = [part for member in declarations for part in member.children_by_field_name("declarator")]
    return [syntax.spelling(syntax.declared_name(part)) for part in declarators if part.type != "function_declarator"]


def _set_by_its_class(member: str, members: Place, constructors: list[Frame]) -> Place | None:
    sources = []
    for use in members.file.mentions(member, members.node):
        source = _given_at(use)
        if source:
            sources.append(source)
    if len(sources) != 1:
        return None
    function = members.file.function_around(sources[0]) or sources[0]
    running = [frame for frame in constructors if frame.function == function]
    return Place(sources[0], running[0] if running else Frame(function, members.file))


def _given_at(member: Node) -> Node | None:
    user = member.parent
    if user and user.type == "field_expression":  # `this->member`
        member, user = user, user.parent
    if user and user.type == "field_initializer":
        return syntax.first_child(user.named_children[-1])
    if user and user.type == "assignment_expression" and field(user, "left") == member:
        return field(user, "right")
    return field(user, "default_value") if user and user.type == "field_declaration" else None
