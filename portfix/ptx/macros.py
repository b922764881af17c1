"""The macros in an `asm` statement whose text the build may choose."""

from collections.abc import Iterator

from portfix.core.model import Truth
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.languages.cpp.preprocessing.outline import Branch, Macro, negated_name


def overridable_macro(statement: AsmStatement, file: CppFile) -> str | None:
    """The name of one whose definition is only a default, so that a translation cannot know its text."""
    for macro in _macros_in_template(statement, file):
        if _is_default(macro, statement, file) and not _is_the_only_one(macro, file):
            return macro.name
    return None


def _macros_in_template(statement: AsmStatement, file: CppFile) -> Iterator[Macro]:
    """Those that other macros bring in too."""
    pending = [token.text for token in statement.template if token.is_word]
    seen = set()
    while pending:
        name = pending.pop(0)
        if name in seen:
            continue
        seen.add(name)
        for macro in file.macros_at(name, statement):
            yield macro
            parameters = macro.parameters or ()
            pending += [token.text for token in macro.body_tokens if token.is_word and token.text not in parameters]


def _is_default(macro: Macro, statement: AsmStatement, file: CppFile) -> bool:
    """Whether a `-D` can skip the definition, and leave the statement in."""
    around_the_statement = list(file.outline.branches_around(statement.start_byte))
    branch = macro.branch
    while branch and branch not in around_the_statement:
        if _tests(branch, macro.name) or _may_be_switched_off(branch, macro, file):
            return True
        branch = branch.parent
    return False


def _is_the_only_one(macro: Macro, file: CppFile) -> bool:
    """In one compile, a `-D` has already made the default dead, so only another file could overrule it."""
    if not file.settings.is_for_one_compile:
        return False
    histories = (holder.outline.macro_history.get(macro.name, ()) for holder in file.files_holding(macro.name))
    return sum(map(len, histories)) == 1


def _tests(branch: Branch, name: str) -> bool:
    """Whether its `#if` chain asks about a macro."""
    directives = [item.directive for item in branch.conditional.branches]
    return any(token.text == name for directive in directives for token in directive.tokens)


def _may_be_switched_off(branch: Branch, macro: Macro, file: CppFile) -> bool:
    """Such as `#ifndef OWN_OPERATIONS` with no `#else`."""
    if branch is macro.outline.guard or len(branch.conditional.branches) > 1:
        return False
    switch = negated_name(branch.directive)
    return switch is not None and file.preprocessed().macros.is_defined(switch) is not Truth.NO
