from collections.abc import Iterator
from itertools import islice

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Span, Token, editing, lexer


class TemplateKeywordNoArgs(CppCodemod):
    """`template` stands before a member's name that has no template arguments.

    nvcc and older versions of clang take `op.template apply(x)`. Clang 19 and later reject it.

    The fix deletes the keyword, which does nothing there. Adding `<>` would fail if the member is no template.
    """

    name = "template-keyword-no-args"
    group = "language"
    needless_with_toolkit = True
    triggers = (b"template",)
    diagnostics = ("a template argument list is expected after a name prefixed by the template keyword",)
    reports_unparsed = False  # Nothing is parsed.
    commit = """Drop `template` where no arguments follow

    The keyword does nothing there.
    """
    examples = (
        Example(
            "template <class Op> int run(Op op) { return op.template apply(1); }",
            "template <class Op> int run(Op op) { return op.apply(1); }",
        ),
        Example.clean("template <class Op> int run(Op op) { return op.template apply<int>(1); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        code = file.outline.code
        for keyword in lexer.find_word(code, "template"):
            before = lexer.skip_space_backwards(code, keyword.start_byte)
            if not code.endswith((b".", b"->", b"::"), 0, before) or not file.outline.is_code(keyword.start_byte):
                continue
            following = list(islice(file.outline.tokens_from(keyword.end_byte), 2))
            if _lacks_arguments(following, code.endswith(b"::", 0, before), file):
                fix = Fix.safe(_removal(keyword, following[0], file), title="Delete `template`")
                message = f"`template {following[0].text}` is followed by no template arguments"
                yield self.finding(keyword, message, fix=fix)


def _removal(keyword: Token, name: Token, file: CppFile) -> Edit:
    if file.text(Span(keyword.end_byte, name.start_byte)).strip(" \t"):
        return editing.removal(keyword, file)
    return Edit(keyword.start_byte, name.start_byte, "")


def _lacks_arguments(tokens: list[Token], is_scoped: bool, file: CppFile) -> bool:
    words = [token.text for token in tokens]
    if len(words) < 2 or not tokens[0].is_word:
        return False
    if words[0] == "operator":
        return False  # Clang takes `op.template operator()(x)`.
    # A macro may bring the arguments with it.
    macro = file.macro_around(tokens[0])
    if macro and (words[0] in (macro.parameters or ()) or tokens[1].start_byte >= macro.end_byte):
        return False
    # `Holder<T::template Box>` passes a template, and is right.
    is_bare = words[1] == "(" or (not is_scoped and words[1] in (")", ";", ","))
    return is_bare and not file.macros_at(words[0], tokens[0])
