"""Where a lane mask flows."""

from portfix.api import CppFile, CppType, Edit, Node, Symbol, field, syntax

from ..shapes import call_with_argument, is_auto, parameter_type

_WIDE_FORMS = {
    "__popc": "__popcll",
    "__ffs": "__ffsll",
    "__builtin_popcount": "__builtin_popcountll",
    "__builtin_ctz": "__builtin_ctzll",
}
_NARROW_ONLY = ("__clz", "__brev", "__builtin_clz")
_TESTS = ("condition_clause", "for_statement", "do_statement")


class MaskFlow:
    """Follows a 64-bit lane mask to all its uses, and gathers the edits that keep it whole."""

    def __init__(self, file: CppFile) -> None:
        self._file = file
        self._followed: set[Symbol] = set()
        self.edits: list[Edit] = []
        self.is_truncated = False
        self.is_complete = True

    def follow(self, value: Node) -> None:
        value = syntax.with_parentheses(value)
        user = value.parent
        if user is None or _only_tests(user, value):
            return
        call = call_with_argument(value)
        if user.type in ("return_statement", "cast_expression") or (user.parent and syntax.cast_parts(user.parent)):
            self._converted(self._file.expected_type(value))
        elif call and syntax.callee_name(call):
            self._in_call(call, value)
        elif user.type in ("init_declarator", "assignment_expression"):
            self._in_assignment(user, value)
        elif user.type == "binary_expression" and syntax.operator(user) in ("&", "|", "^", "-", "==", "!="):
            self._in_operation(user, value)
        else:
            self.is_complete = False

    def _in_assignment(self, assignment: Node, value: Node) -> None:
        if value == field(assignment, "left"):
            self._other_operand(assignment.named_children[-1])
        else:
            self._into_variable(syntax.declared_name(assignment.named_children[0]))

    def _in_operation(self, operation: Node, value: Node) -> None:
        self._other_operand(next(side for side in operation.named_children if side != value))
        if syntax.operator(operation) not in ("==", "!="):
            self.follow(operation)

    def _in_call(self, call: Node, value: Node) -> None:
        callee, name = call.named_children[0], str(syntax.callee_name(call))
        if name in (*_WIDE_FORMS, *_NARROW_ONLY):
            self.is_truncated = True
        if name in _WIDE_FORMS:
            self.edits.append(Edit.replace(callee, _WIDE_FORMS[name]))
        elif name not in _WIDE_FORMS.values():
            self.is_complete = False
        if functions := self._file.resolve(callee).symbols:
            place = syntax.arguments(call).index(value)
            taken = [parameter_type(function, place, self._file) for function in functions]
            # Of overloads, or of the alternatives of an `#if`, a wide one may be meant.
            if all(map(_is_narrow, taken)):
                self._converted(taken[0])

    def _into_variable(self, name: Node) -> None:
        found, symbols = self._file.type_of(name), self._file.resolve(name).symbols
        is_local = len(symbols) == 1 and symbols[0].declaration.type == "declaration" and symbols[0].namespace is None
        if not is_local:
            self._converted(found)
            return
        symbol = symbols[0]
        if _is_narrow(found):
            self.is_truncated = True
        if symbol in self._followed or (found and found.is_a("bool")):
            return
        self._followed.add(symbol)
        if _is_narrow(found):
            self._widen(symbol.declaration)
        for use in self._file.values.uses(symbol):
            self.follow(use)

    def _widen(self, declaration: Node) -> None:
        specifier = field(declaration, "type")
        if specifier is None or is_auto(declaration):
            return
        self.edits.append(Edit.replace(specifier, "unsigned long long"))
        if len(declaration.children_by_field_name("declarator")) != 1:
            self.is_complete = False

    def _other_operand(self, operand: Node) -> None:
        """What a mask is combined with has to be 64 bits wide too. `1u << lane` can be made so."""
        for part in syntax.descendants(operand, "binary_expression"):
            if syntax.operator(part) == "<<" and syntax.spelling(part.named_children[0]).lower() in ("1", "1u"):
                self.edits.append(Edit.replace(part.named_children[0], "1ull"))
                return
        found, names = self._file.type_of(operand), syntax.descendants(operand, "identifier")
        is_own = any(symbol in self._followed for name in names for symbol in self._file.resolve(name).symbols)
        is_ballot = "__ballot" in syntax.spelling(operand)
        is_wide = found is not None and found.bits == 64
        self.is_complete &= is_wide or is_own or is_ballot or self._file.values.integer(operand) in (0, 1)

    def _converted(self, found: CppType | None) -> None:
        if _is_narrow(found):
            self.is_truncated, self.is_complete = True, False


def _only_tests(user: Node, value: Node) -> bool:
    if user.type == "conditional_expression":
        return value == field(user, "condition")
    return user.type in _TESTS or syntax.operator(user) in ("!", "&&", "||")


def _is_narrow(found: CppType | None) -> bool:
    return found is not None and found.is_integer and not found.is_a("bool") and found.bits != 64
