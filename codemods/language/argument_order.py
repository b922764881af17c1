from collections.abc import Iterator
from itertools import count

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Kind,
    Node,
    Severity,
    Span,
    contains,
    field,
    syntax,
)

from ..analyses.effects import Effects, callees, effects_of, is_reference
from ..analyses.evaluation_order import Conflict, conflict_in, is_a_variable, is_use_of_a_macro, takes_plain_values

_STATEMENTS = ("expression_statement", "return_statement", "declaration")
_EVALUATE_ALL_THEIR_PARTS = (
    *("argument_list", "call_expression", "new_expression", "init_declarator", "initializer_list", "field_expression"),
    *("parenthesized_expression", "cast_expression", "unary_expression", "pointer_expression", "binary_expression"),
    *("assignment_expression", "subscript_expression", "subscript_argument_list", "compound_literal_expression"),
)
_ON_THE_GPU = "#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)"
_TITLE = "Evaluate them from right to left"
_ADVICE = "Compute the arguments in statements of their own, the rightmost first"


class ArgumentOrder(CppCodemod):
    """The arguments of a call in host code change what one another read.

    C++ leaves their order open. nvcc hands host code to g++, which on x86-64 goes from right to left, and clang goes
    from left to right. So `make_float3(rand(), rand(), rand())` is another point on AMD. That holds for functions,
    constructors, launches and the operators of classes. In braces and in device code both go from left to right.

    The fix computes the arguments beforehand, in g++'s order. The rule follows the project's functions and macros to
    see what they change, and knows the generators and streams of the C and C++ libraries.
    """

    name = "argument-order"
    group = "language"
    triggers = (b"(",)
    reports_unparsed = False
    checks_strings = False
    query = """
        (argument_list . (_) . (_)) @operands
        (argument_list . (parameter_pack_expansion) .) @operands
        (binary_expression operator: ["+" "-" "*" "/" "%" "^" "&" "|" "<" ">" "<=" ">=" "==" "!="]) @operands
        (declaration (function_declarator (parameter_list . (parameter_declaration !declarator)) @operands))
        (declaration (function_declarator (parameter_list . (parameter_declaration
            [(abstract_function_declarator) (abstract_array_declarator)])) @operands))
    """
    commit = """Evaluate arguments with side effects in a stated order

    It is the order that g++ chooses on x86-64, so NVIDIA's build computes what it did.
    """
    examples = (
        Example(
            """
            float2 random_point() {
              return make_float2(drand48(), drand48());
            }
            """,
            """
            float2 random_point() {
              auto&& argument_1 = drand48();
              return make_float2(drand48(), argument_1);
            }
            """,
        ),
        Example(
            "int2 pair(const int* v, int& i) { return v ? make_int2(v[i++], v[i++]) : int2(); }",
            "int2 pair(const int* v, int& i) "
            "{ return v ? [&] { auto&& argument_1 = v[i++]; return make_int2(v[i++], argument_1); }() : int2(); }",
        ),
        Example('void show(int i) { printf("%d %d", ++i, ++i); }'),
        Example.clean("float2 random_point() { return float2{float(drand48()), float(drand48())}; }"),
        Example.clean("__device__ int2 pair(const int* v, int& i) { return make_int2(v[i++], v[i++]); }"),
        Example.clean("int2 pair(const int* v, int& i, int& j) { return make_int2(v[i++], v[j++]); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not _is_read_by_nvcc(file):
            return
        names = (name for name in map("argument_{}".format, count(1)) if not file.source.has_word(name))
        reported: list[Node] = []
        for match in file.trees.matches(self.query, self.triggers):
            operands = match["operands"]
            # One inside another is found once that has been fixed.
            if any(contains(outer, operands) for outer in reported):
                continue
            conflict = conflict_in(operands, file)
            if conflict:
                reported.append(operands)
                fix = _Reordering(conflict, file, names).fix()
                message = "these change what one another read, and clang evaluates them in the opposite order to g++"
                severity = Severity.ERROR if file.runs_on_host(operands) else Severity.WARNING
                yield self.finding(operands, message, fix=fix, advice="" if fix else _ADVICE, severity=severity)


def _is_read_by_nvcc(file: CppFile) -> bool:
    if file.path.suffix in (".cu", ".cuh"):
        return True
    return file.is_header and file.is_included_from(".cu")


class _Reordering:
    """Gives every operand but the leftmost a variable. That one is then evaluated last, where it stands."""

    def __init__(self, conflict: Conflict, file: CppFile, names: Iterator[str]) -> None:
        self._whole, self._operands = conflict
        self._file = file
        self._names = {operand: next(names) for operand in reversed(conflict.operands[1:])}

    def fix(self) -> Fix | None:
        if not self._names or not all(map(self._can_be_named, self._operands)) or self._may_be_read_as_c():
            return None
        statement = self._statement()
        is_on_both_sides = self._file.runs_on_device(self._whole).possible
        if statement and is_on_both_sides:
            return self._for_the_host_alone(statement)
        if statement:
            return Fix.safe(Edit.replace(statement, self._reordered(statement)), title=_TITLE)
        if self._gives_a_value() and not is_on_both_sides and not self._is_expanded_outside_functions():
            return self._in_a_lambda()
        return None

    def _can_be_named(self, operand: Node) -> bool:
        inner = syntax.unparenthesized(operand)
        is_prefix = inner.type == "update_expression" and inner.children[0].type in ("++", "--")
        # Of two `++i`, g++ hands on the variable's last value twice.
        if is_prefix and sum(syntax.has_side_effects(other) for other in self._operands) > 1:
            return False
        if operand not in self._names:
            return True
        if inner.type in ("initializer_list", "parameter_pack_expansion"):
            return False
        return self._is_plain(operand) or not _may_point_into_a_temporary(operand)

    def _is_plain(self, operand: Node) -> bool:
        kind = self._file.type_of(operand)
        return kind is not None and bool(kind.is_arithmetic or kind.vector)

    def _may_be_read_as_c(self) -> bool:
        return self._file.is_included_from(".c")

    def _statement(self) -> Node | None:
        """The one round the operands, if they can be evaluated before all the rest of it."""
        moved = Effects()
        for operand in self._names:
            moved.add(effects_of(operand, self._file))
        part = self._whole
        for parent in syntax.ancestors(self._whole):
            others = [child for child in parent.named_children if child != part and not is_a_variable(child)]
            if any(moved.interferes_with(effects_of(other, self._file)) for other in others):
                return None
            if parent.type in _STATEMENTS:
                return parent if self._takes_statements_before(parent, part) else None
            if not self._always_evaluates_its_parts(parent):
                return None
            part = parent
        return None

    def _always_evaluates_its_parts(self, node: Node) -> bool:
        if node.type not in _EVALUATE_ALL_THEIR_PARTS or syntax.operator(node) in ("&&", "||", "and", "or"):
            return False
        return not is_use_of_a_macro(node, self._file)

    def _takes_statements_before(self, statement: Node, part: Node) -> bool:
        file = self._file
        if file.macro_around(statement) or file.function_around(statement) is None:
            return False
        if not file.in_same_branch(statement, self._whole) or file.qualifiers_of(statement):
            return False
        if statement.type != "declaration":
            return True
        is_in_a_head = statement.parent is not None and statement.parent.type in ("for_statement", "init_statement")
        is_run_once = bool(syntax.specifiers(statement) & {"static", "thread_local"})
        return part == field(statement, "declarator") and not is_in_a_head and not is_run_once and _is_whole(statement)

    def _reordered(self, statement: Node) -> str:
        source = self._file.source
        steps = [*self._declarations(), self._with_names(statement)]
        if statement.type != "declaration" and not self._stands_in_a_plain_block(statement):
            return f"{{ {' '.join(steps)} }}"
        separator = f"\n{source.indent_at(statement.start_byte)}" if self._begins_its_line(statement) else " "
        return separator.join(steps)

    def _stands_in_a_plain_block(self, statement: Node) -> bool:
        """No jump may pass a new variable, and a pragma has to keep its whole statement."""
        block, function = statement.parent, self._file.function_around(statement)
        if block is None or function is None or block.type != "compound_statement":
            return False
        previous = statement.prev_named_sibling
        gap = Span(previous.end_byte if previous else block.start_byte, statement.start_byte)
        follows_a_pragma = "pragma" in self._file.text(gap) or (
            previous is not None and previous.type == "preproc_call"
        )
        return not follows_a_pragma and not any(self._file.words("goto", function))

    def _begins_its_line(self, statement: Node) -> bool:
        line = self._file.source.line_at(statement.start_byte)
        return not self._file.text(Span(line.start_byte, statement.start_byte)).strip()

    def _for_the_host_alone(self, statement: Node) -> Fix:
        """On the GPU, nvcc goes from left to right too."""
        file = self._file
        indent = file.source.indent_at(statement.start_byte)
        lines = [_ON_THE_GPU, indent + file.text(statement), "#else", indent + self._reordered(statement), "#endif"]
        text, start = "\n".join(lines), statement.start_byte
        if self._begins_its_line(statement):
            start = file.source.line_at(start).start_byte
        else:
            text = f"\n{text}"
        rest = file.text(Span(statement.end_byte, file.source.line_at(statement.end_byte).end_byte))
        if rest.strip():
            text += "\n"
        return Fix.safe(Edit(start, statement.end_byte, text), title=f"{_TITLE} on the host")

    def _gives_a_value(self) -> bool:
        """A lambda would copy what a reference refers to."""
        if self._whole.type == "new_expression":
            return True
        if self._whole.type != "call_expression" or self._file.launch_of(self._whole):
            return False
        symbols = callees(self._whole, self._file)
        if not symbols:
            return self._is_plain(self._whole) or str(syntax.callee_name(self._whole)).endswith("printf")
        kinds = (Kind.FUNCTION, Kind.CLASS, Kind.TYPE_ALIAS)
        return all(symbol.kind in kinds and not is_reference(symbol.declarator) for symbol in symbols)

    def _is_expanded_outside_functions(self) -> bool:
        """There, a lambda may capture nothing."""
        macro = self._file.macro_around(self._whole)
        uses = self._file.mentions_in_project(macro.name) if macro else ()
        return any(not user.function_around(use) and not user.macro_around(use) for user, use in uses)

    def _in_a_lambda(self) -> Fix:
        is_local = self._file.function_around(self._whole) or self._file.macro_around(self._whole)
        steps = [*self._declarations(), f"return {self._with_names(self._whole)};"]
        text = f"[{'&' if is_local else ''}] {{ {' '.join(steps)} }}()"
        return Fix.safe(Edit.replace(self._whole, text), title=_TITLE)

    def _declarations(self) -> list[str]:
        """A variable is copied, since a later operand changes it."""
        declarations = []
        for operand, name in self._names.items():
            kind = "auto" if self._is_copied(operand) else "auto&&"
            declarations.append(f"{kind} {name} = {self._file.text(operand)};")
        return declarations

    def _is_copied(self, operand: Node) -> bool:
        return is_a_variable(operand) and not effects_of(operand, self._file).writes

    def _with_names(self, code: Node) -> str:
        """Its text. An object of a class stays a temporary if it was one, so that it can be moved."""
        text, end = "", code.start_byte
        for operand in self._operands[1:]:
            name = self._names[operand]
            is_plain = self._is_plain(operand) or takes_plain_values(self._whole, self._file)
            use = name if is_plain else f"static_cast<decltype({name})>({name})"
            text += self._file.text(Span(end, operand.start_byte)) + use
            end = operand.end_byte
        return text + self._file.text(Span(end, code.end_byte))


def _is_whole(declaration: Node) -> bool:
    """The declaration in a condition has no semicolon."""
    return declaration.children[-1].type == ";"


def _may_point_into_a_temporary(operand: Node) -> bool:
    """As `next_word().c_str()` does. The temporary would end with the new statement."""
    owners = (field(access, "argument") for access in syntax.descendants(operand, "field_expression"))
    return any(owner is not None and owner.type == "call_expression" for owner in owners)
