import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, CppProject, Example, Finding, Node, Source, Token, field, lexer, syntax

from .extremum import OPPOSITE, WORDS, Body, promised_by

_STEMS = (b"max", b"min", b"Max", b"Min", b"MAX", b"MIN")
_AFTER_A_DEFINED_NAME = re.compile(rb"\s*(?:[(<{:]|final|=\s*\[)")
_MAY_FOLLOW_A_DEFINED_NAME = re.compile(rb"\s*+(?:[(<{:/\\]|final|=\s*+[\[/\\])")
_BEFORE_A_DEFINITION = re.compile(rb"(?:[\w>&*](?<!return)|\w::)\Z")
_OPENS_A_BODY = re.compile(rb"\s*(?:const\b|noexcept\b|->[^;{}]*|\s)*\{")
_LONGEST_BODY = 4096


class MaxComputesMin(CppCodemod):
    """A function, functor or macro that is named `max` picks the smaller operand, or the reverse.

    Ports add such polyfills for the half and bfloat16 functions that HIP lacks, and write the second by copying
    the first. No compiler notices, and the tests on NVIDIA never run that branch. A softmax that subtracts the
    minimum overflows, and every output becomes NaN.

    There is no fix, since either the name or the body may be the mistake.
    """

    name = "max-computes-min"
    group = "stdlib"
    triggers = _STEMS
    reports_unparsed = False  # Nearly every `max` is right, so one that did not parse is no cause for alarm.
    examples = (
        Example("__device__ half max_half(half a, half b) { return __float2half(fminf(a, b)); }"),
        Example("#define MIN(a, b) ((a) > (b) ? (a) : (b))"),
        Example.clean("__device__ float clamp_max(float x, float limit) { return fminf(x, limit); }"),
    )

    @staticmethod
    def may_find(source: Source, project: CppProject) -> bool:
        words = (word for name in _promising_names(source, project) for word in lexer.find_word(source.text, name))
        return any(_MAY_FOLLOW_A_DEFINED_NAME.match(source.text, word.end_byte) for word in words)

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for name, body in _polyfills(file):
            promised = promised_by(name) or ""
            choices = list(body.choices())
            for choice in choices:
                # Where both are computed, a flag or a sign may decide; but not between components or `#if` branches.
                is_balanced = any(
                    other.direction == promised
                    and file.in_same_branch(choice.node, other.node)
                    and _components(choice.node) == _components(other.node)
                    for other in choices
                )
                if choice.direction == OPPOSITE[promised] and not is_balanced:
                    advice = f"Make it compute the {promised}imum, or rename it if the {choice.direction}imum is meant"
                    yield self.finding(choice.node, f"`{name}` computes the {choice.direction}imum", advice=advice)


def _promising_names(source: Source, project: CppProject) -> list[str]:
    return project.memo(
        (_promising_names, source.path), lambda: sorted(filter(promised_by, source.words_with(*_STEMS)))
    )


def _components(choice: Node) -> set[str]:
    whole = syntax.call_of(choice) or choice
    return set(map(syntax.spelling, syntax.descendants(whole, "field_identifier"))) & set("xyzw")


def _polyfills(file: CppFile) -> Iterator[tuple[str, Body]]:
    for macro in file.outline.macros:
        is_candidate = macro.parameters and len(macro.parameters) == 2 and promised_by(macro.name)
        if is_candidate and file.is_live(macro).possible and (root := file.expression_at(macro.body)):
            yield macro.name, Body(file, root, list(macro.parameters or ()))
    for word in _defined_names(file):
        node = file.trees.node_at(word)
        for function in _functions_named(syntax.whole_name(node)) if node else ():
            declared = (syntax.declarator_chain(field(item, "declarator")) for item in syntax.parameters(function))
            operands = [syntax.spelling(chain[-1]) if chain else "" for chain in declared]
            if len(operands) == 2 and (body := field(function, "body")):
                yield file.text(word), Body(file, body, operands)


def _defined_names(file: CppFile) -> Iterator[Token]:
    """A look at the neighbouring tokens, which saves parsing the many files that only call `max`."""
    code = file.outline.code
    names = _promising_names(file.source, file.project)
    for word in (word for name in names for word in lexer.find_word(code, name)):
        if not _AFTER_A_DEFINED_NAME.match(code, word.end_byte):
            continue
        before, after = lexer.skip_space_backwards(code, word.start_byte), lexer.skip_space(code, word.end_byte)
        if not _BEFORE_A_DEFINITION.search(code, max(0, before - 8), before):
            continue
        if code[after] != ord("=") and not code.endswith((b"struct", b"class"), 0, before):
            closing = lexer.closing_bracket(code, after, after + 1024)
            if closing is None or not _OPENS_A_BODY.match(code, closing + 1) or not _may_be_two(code[after:closing]):
                continue
        if _may_pick_the_opposite(word, code) and file.outline.is_code(word.start_byte) and file.is_live(word).possible:
            yield word


def _may_be_two(parameters: bytes) -> bool:
    """Commas between brackets of their own do not count."""
    outer = re.sub(rb"<[^<>()=]*>", b"", parameters)
    return outer.count(b",") == 1 or (b"," in outer and bool(re.search(rb"[<{#]|\(.*\(", outer, re.DOTALL)))


def _may_pick_the_opposite(name: Token, code: bytes) -> bool:
    """That takes a test, or the call of an opposite."""
    opening = code.find(b"{", name.end_byte)
    closing = lexer.closing_bracket(code, opening, opening + _LONGEST_BODY) if opening >= 0 else None
    head = code[name.end_byte : opening]
    if closing is None or any(head.count(left) != head.count(right) for left, right in (b"()", b"[]", b"<>")):
        return True
    words = {token.text for token in lexer.scan(code, code, opening, closing)}
    return not words.isdisjoint(("?", "if", "#")) or OPPOSITE[promised_by(name.text) or ""] in map(promised_by, words)


def _functions_named(name: Node) -> Iterator[Node]:
    parent = name.parent
    if parent is None:
        return
    if parent.type == "function_declarator":
        function = syntax.enclosing(parent, "function_definition")
        if function and syntax.function_declarator(function) == parent:
            yield function
    elif (value := field(parent, "value")) and value.type == "lambda_expression":
        yield value
    elif parent.type in ("struct_specifier", "class_specifier"):
        for method in syntax.descendants(parent, "function_definition"):
            is_own = syntax.enclosing(method, "struct_specifier", "class_specifier") == parent
            if is_own and str(syntax.function_name(method)) in WORDS["methods"]:
                yield method
