"""Whether the error of a launch is read: in its function, in a function that it calls, or by every caller."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from portfix.api import CppFile, Kind, Node, Span, Spanned, Token, field, syntax

_GIVES_THE_ERROR = re.compile(r"[a-z]+(GetLastError|PeekAtLastError|(Device|Stream|Event|Thread|Ctx)Synchronize)")
# For checks whose definition is out of sight, such as PyTorch's C10_CUDA_KERNEL_LAUNCH_CHECK.
_CHECKS_A_LAUNCH = re.compile(r"last\w*err|(launch|kernel|sync)\w*check|check\w*(launch|kernel|sync)", re.IGNORECASE)
_CHECKS_SOMETHING = re.compile(r"check|assert|error", re.IGNORECASE)
_BEFORE_A_STATEMENT = frozenset({";", "{", "}", ")", "else", "do"})
_DEEPEST_CALL = 3
_DEEPEST_CALLER = 6


def _outermost(where: Spanned, file: CppFile, *kinds: str) -> Node | None:
    node = file.trees.node_at(where)
    if node is None:
        return None
    around = [item for item in syntax.ancestors(node) if item.type in kinds]
    return around[-1] if around else None


def code_after(where: Spanned, file: CppFile) -> Span | None:
    """What may run after a place, to the end of its function or macro. A macro round the place is part of that."""
    if macro := file.macro_around(where):
        return macro.body
    function = _outermost(where, file, *syntax.FUNCTIONS)
    first = _outermost(where, file, *syntax.LOOPS) or _outermost(where, file, "expression_statement") or where
    return Span(first.start_byte, function.end_byte) if function else None


def is_checked(where: Spanned, file: CppFile, callees: frozenset[str] = frozenset()) -> bool:
    """True also if it cannot be told. `callees` are the functions and macros through which the search has come."""
    rest = code_after(where, file)
    if rest is None or _reads_error(rest, file, is_used=False, depth=_DEEPEST_CALL):
        return True
    macro, function = file.macro_around(where), _outermost(where, file, "function_definition")
    name = macro.name if macro else _name_of(function)
    if name in callees or len(callees) > _DEEPEST_CALLER:
        return True
    is_private = not file.is_header and (function is None or macro is not None or "static" in file.specifiers(function))
    search = partial(_callers_check, name, macro is not None, is_private, file, callees | {name})
    return name != "main" and file.memo(("callers check", name, callees), search)


def _name_of(function: Node | None) -> str:
    """What has no name has no callers, like `main`."""
    declared = syntax.function_name(function) if function else None
    return declared.parts[-1] if declared else "main"


def _callers_check(name: str, is_macro: bool, is_private: bool, file: CppFile, callees: frozenset[str]) -> bool:
    uses = [(file, use) for use in file.mentions(name)] if is_private else list(file.mentions_in_project(name))
    calls = [(user, use) for user, use in uses if is_macro or _is_called(use)]
    if calls:
        return all(is_checked(use, user, callees) for user, use in calls)
    # A function that is only handed round as a pointer has callers that cannot be found.
    return any(syntax.enclosing(use, "compound_statement") and not _is_exported(use) for _, use in uses)


def _is_exported(name: Node) -> bool:
    """Whether a function is bound for Python, whose caller will not read the error."""
    calls = (node for node in syntax.ancestors(name) if node.type == "call_expression")
    methods = (field(field(call, "function"), "field") for call in calls)
    return any(method and syntax.spelling(method) in ("def", "impl") for method in methods)


def _is_called(name: Node) -> bool:
    callee = name
    if name.parent and name.parent.type == "field_expression":
        callee = name.parent
    return syntax.call_of(callee) is not None


def _reads_error(code: Span, file: CppFile, is_used: bool, depth: int) -> bool:
    """`is_used` says whether the value of the code is, for a macro's body may be one expression."""
    tokens = [token for token in file.tokens(code) if token.text != "::" and file.outline.is_code(token.start_byte)]
    for index, token in enumerate(tokens):
        if token.is_word and file.is_live(token).possible:
            used = tokens[index - 1].text not in _BEFORE_A_STATEMENT if index else is_used
            if _is_check(token.text, tokens[index + 1 : index + 3], file, used, depth):
                return True
    return False


def _body_reads_error(body: Span, file: CppFile, is_used: bool, depth: int) -> bool:
    return file.memo(("reads the error", body, is_used, depth), lambda: _reads_error(body, file, is_used, depth))


def _is_check(name: str, following: Sequence[Token], file: CppFile, is_used: bool, depth: int) -> bool:
    gives_the_error = _GIVES_THE_ERROR.fullmatch(name)
    if gives_the_error and is_used:
        return True
    is_call = bool(following) and following[0].text == "("
    bodies = list(_bodies_of(name, is_call, file))
    if bodies or gives_the_error:
        return depth > 0 and any(_body_reads_error(body, owner, is_used, depth - 1) for owner, body in bodies)
    if (is_call or name.isupper()) and _CHECKS_A_LAUNCH.search(name):
        return True
    return is_call and _checks_by_itself(name, following[-1])


def _bodies_of(name: str, is_call: bool, file: CppFile) -> Iterator[tuple[CppFile, Span]]:
    for macro in file.macros_named(name):
        yield file.owner_of(macro), macro.body
    if not is_call:
        return
    for symbol in file.names.visible(name):
        body = field(symbol.declaration, "body")
        if body and symbol.kind is Kind.FUNCTION:
            yield file.home_of(symbol), Span(*body.byte_range)


def _checks_by_itself(name: str, first_argument: Token) -> bool:
    """A check for the GPU that is given no status, as `checkCudaError("launch")` is, has to ask for it."""
    is_given_no_status = first_argument.is_string or first_argument.text in (")", "__FILE__")
    is_for_the_gpu = re.search("cuda|hip|gpu", name, re.IGNORECASE)
    return bool(is_given_no_status and is_for_the_gpu and _CHECKS_SOMETHING.search(name))
