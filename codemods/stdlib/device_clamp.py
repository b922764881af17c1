import re
from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    CppProject,
    Edit,
    Example,
    Finding,
    Fix,
    Kind,
    Match,
    Node,
    RocmRange,
    Severity,
    Source,
    Span,
    Spanned,
    Token,
    Truth,
    editing,
    field,
    lexer,
    syntax,
)

from ..helpers import CLAMP

_STANDARD = ("std::clamp", "std::ranges::clamp")
_WAY_TO_STD = re.compile(rb"std\b\s*+(?!::\s*+(?!clamp|ranges|template)\w)")
_AS_PARAMETER = re.compile(rb"[(,] ?\w+ clamp[,)]\Z")
_LONGEST_INLINE = 80


class DeviceClamp(CppCodemod):
    """`std::clamp` is used in device code.

    libstdc++ 14 and 15 assert inside it through a host function, which the clang of ROCm 6 rejects on
    the device, even in a constant expression.

    With plain operands the fix writes the comparisons out. Otherwise it calls `portfix::clamp`, which has
    the same signatures, evaluates each operand once and is `constexpr`. Both let a NaN pass through.
    `min(max(...))` and `fminf(fmaxf(...))` are no substitutes: they turn a NaN into a bound, and may
    change the type.
    """

    name = "device-clamp"
    group = "stdlib"
    needless_with_toolkit = True
    rocm = RocmRange.seen("<7")
    triggers = (b"clamp",)
    diagnostics = ("reference to __host__ function '__glibcxx_assert_fail' in __host__ __device__ function",)
    query = '([(identifier) (type_identifier)] @name (#eq? @name "clamp"))'
    commit = """Avoid std::clamp in device code

    The replacement makes the same comparisons, evaluates each operand with a side effect once, and lets a NaN through
    as `std::clamp` does.
    """
    examples = (
        Example(
            "__device__ float limit(float v, float hi) { return std::clamp(v, 0.f, hi); }",
            "__device__ float limit(float v, float hi) { return v < 0.f ? 0.f : (hi < v ? hi : v); }",
        ),
        Example(
            "__device__ long next(int* n) { return std::clamp<long>(++*n, 1, 99); }",
            "__device__ long next(int* n) { return portfix::clamp<long>(++*n, 1, 99); }",
        ),
        Example.clean("int on_the_host(int v) { return std::clamp(v, 0, 255); }"),
    )

    @staticmethod
    def may_find(source: Source, project: CppProject) -> bool:
        """OpenGL's headers, which are huge, have a parameter of that name."""
        ends = (word.end_byte + 1 for word in lexer.find_word(source.text, "clamp"))
        return not all(_AS_PARAMETER.search(source.text, max(0, end - 40), end) for end in ends)

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if any(self._possible_uses(file)) and any(map(_opens_std, (file, *file.headers))):
            yield from super().check_file(file)

    @staticmethod
    def _possible_uses(file: CppFile) -> Iterator[Token]:
        """A parameter or a member is often named so too, and is no reason to parse."""
        code = file.outline.code
        for word in lexer.find_word(code, "clamp"):
            before, after = lexer.skip_space_backwards(code, word.start_byte), lexer.skip_space(code, word.end_byte)
            if (
                code.endswith((b"::", b"("), 0, before)
                or code.startswith((b"(", b"<"), after)
                or file.macro_around(word)
            ):
                yield word

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        name = syntax.whole_name(match["name"])
        is_declared = name.parent and name.parent.type == "function_declarator" and name.type != "qualified_identifier"
        if name.parent is None or name.parent.type == "using_declaration" or is_declared:
            return
        is_standard = file.refers_to(name, *_STANDARD)
        if is_standard is Truth.NO or (on_device := file.runs_on_device(name)) is Truth.NO:
            return
        call = syntax.call_of(name)
        if is_standard is Truth.MAYBE:
            if on_device and call and not _has_own_overload_for(call, name, file):
                advice = "The project has a `clamp` too. If `std::clamp` is the one called, write the comparisons out"
                yield self.finding(
                    name, "`clamp` may be `std::clamp`, in device code", advice=advice, severity=Severity.WARNING
                )
        elif call and len(syntax.arguments(call)) > 4:
            advice = "Apply the projection yourself, and write the comparisons out"
            yield self.finding(name, "`std::ranges::clamp` is called in device code", advice=advice)
        elif on_device:
            yield self.finding(name, "`std::clamp` is used in device code", fix=_fix(name, call, file))
        else:
            message = "`std::clamp` is used in code that may run on the device"
            fix = _fix(name, call, file).unsafe_if("no use in device code was found, so it may not be needed")
            yield self.finding(name, message, fix=fix, severity=Severity.WARNING)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        for word in file.words("clamp") if _opens_std(file) else ():
            before = file.tokens(Span(max(0, word.start_byte - 200), word.start_byte))
            if [token.text for token in before[-2:]] == ["std", "::"]:
                node = file.trees.node_at(word)
                if node is None or file.runs_on_device(node).possible:
                    yield word


def _opens_std(file: CppFile) -> bool:
    """Whether a file names `std::clamp`, or opens or renames its namespace. If none does, a `clamp` is another one."""
    return file.project.memo((_opens_std, file.path), lambda: _WAY_TO_STD.search(file.outline.code) is not None)


def _fix(name: Node, call: Node | None, file: CppFile) -> Fix:
    written = syntax.qualified_name(name)
    assert written is not None
    inline = _written_out(call, file) if call and not written.template_arguments else None
    if call and inline:
        return Fix.safe(Edit.replace(call, editing.fitted(inline, call, file)), title="Write the comparisons out")
    renamed = Edit(name.start_byte, written.last.end_byte, "portfix::clamp")
    return Fix.safe(renamed, title="Call `portfix::clamp`, which has no assertion", needs=[CLAMP])


def _written_out(call: Node, file: CppFile) -> str | None:
    operands = syntax.arguments(call)
    if len(operands) != 3 or not all(_is_plain(item, file) for item in operands):
        return None
    # The call gives a `const T&`, which `&` and `decltype` can tell from the comparisons.
    user = syntax.with_parentheses(call).parent
    if file.has_comments(call) or "\n" in file.text(call) or (user and user.type in ("pointer_expression", "decltype")):
        return None
    value, low, high = map(file.text, operands)
    inline = f"{value} < {low} ? {low} : ({high} < {value} ? {high} : {value})"
    return inline if len(inline) <= _LONGEST_INLINE else None


def _is_plain(operand: Node, file: CppFile) -> bool:
    """Whether it is a number, or a variable that may be read twice."""
    found = file.type_of(operand)
    if found is None or found.is_volatile or not (found.is_arithmetic or found.is_dependent):
        return False
    if operand.type == "unary_expression" and syntax.operator(operand) == "-":
        return found.promoted == file.type_of(field(operand, "argument")) and _is_plain(operand.named_children[0], file)
    if operand.type == "number_literal":
        # nvcc warns of an unsigned value that is compared with zero.
        return not (found.is_unsigned and file.values.integer(operand) == 0)
    symbols = file.resolve(operand).symbols if operand.type == "identifier" and not file.expansions(operand) else ()
    return bool(symbols) and all(item.kind in (Kind.VARIABLE, Kind.PARAMETER, Kind.TEMPLATE_VALUE) for item in symbols)


def _has_own_overload_for(call: Node, name: Node, file: CppFile) -> bool:
    """Unless the types are known and all of the project's overloads take others, its own one is assumed to win."""
    given = [file.type_of(argument) for argument in syntax.arguments(call)]
    overloads = [symbol.file.types.parameters(symbol.declaration) for symbol in file.resolve(name).symbols]
    if None in given or len(set(given)) > 1:
        return True
    return any(taken == given or any(item is None or item.is_dependent for item in taken) for taken in overloads)
