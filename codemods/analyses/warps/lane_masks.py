"""Where a lane mask flows."""

from portfix.api import CppFile, Edit, Node, field, syntax
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.symbols import Symbol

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
        symbol = syntax.operator(user) if user else ""
        if user is None or user.type in _TESTS or symbol in ("!", "&&", "||"):
            return
        is_converted = user.type in ("return_statement", "cast_expression") or (
            user.parent and syntax.cast_parts(user.parent)
        )
        if is_converted:
            self._converted(self._file.expected_type(value))
        elif user.type == "argument_list" and user.parent and (name := syntax.callee_name(user.parent)):
            self._in_call(user.parent, str(name))
            place = user.named_children.index(value)
            for callee in self._file.resolve(user.parent.named_children[0]).symbols[:1]:
                self._converted(next(iter(self._file.types.taken_by(callee)[place:]), None))
        elif user.type == "init_declarator" or (user.type == "assignment_expression" and value != field(user, "left")):
            self._into_variable(syntax.declarator_chain(user.named_children[0])[-1])
        elif user.type == "assignment_expression":
            self._other_operand(user.named_children[-1])
        elif user.type == "binary_expression" and symbol in ("&", "|", "^", "-", "==", "!="):
            self._other_operand(next(side for side in user.named_children if side != value))
            if symbol not in ("==", "!="):
                self.follow(user)
        elif not (user.type == "conditional_expression" and value == field(user, "condition")):
            self.is_complete = False

    def _in_call(self, call: Node, name: str) -> None:
        self.is_truncated |= name in (*_WIDE_FORMS, *_NARROW_ONLY)
        if name in _WIDE_FORMS:
            self.edits.append(Edit.replace(call.named_children[0], _WIDE_FORMS[name]))
        elif name not in _WIDE_FORMS.values():
            self.is_complete = False

    def _into_variable(self, name: Node) -> None:
        found, symbols = self._file.type_of(name), self._file.resolve(name).symbols
        is_narrow = found is not None and found.is_integer and not found.is_a("bool") and found.bits != 64
        self.is_truncated |= is_narrow
        symbol = symbols[0] if len(symbols) == 1 and symbols[0].declaration.type == "declaration" else None
        if symbol is None or symbol.namespace is not None:
            self.is_complete &= not is_narrow
        elif symbol not in self._followed and not (found and found.is_a("bool")):
            self._followed.add(symbol)
            specifier = field(symbol.declaration, "type")
            if is_narrow and specifier and specifier.type != "placeholder_type_specifier":
                self.is_complete &= len(symbol.declaration.children_by_field_name("declarator")) == 1
                self.edits.append(Edit.replace(specifier, "unsigned long long"))
            for use in self._file.values.uses(symbol):
                self.follow(use)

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
        if found and found.is_integer and not found.is_a("bool") and found.bits != 64:
            self.is_truncated, self.is_complete = True, False
