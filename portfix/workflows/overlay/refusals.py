"""Replaces the PTX that has no translation, so that it is an error only where a kernel reaches it."""

from portfix.core.model import Edit, Finding, Spanned, contains
from portfix.engine.changes import FileChange
from portfix.engine.fixing import Fixed
from portfix.languages.cpp.preprocessing.outline import outline_of
from portfix.languages.file_tree import Overlay, Tree
from portfix.project.index import Project
from portfix.ptx.untranslated import is_refused_when_reached
from portfix.toolkit.nvcc.unreachable import statement_refusing


def refuse_assembly(fixed: Fixed, tree: Tree) -> None:
    """As it stands, clang rejects NVIDIA's constraints even in a function that nothing calls."""
    project = Project(Overlay(tree, fixed.changes.sources))
    for path, findings in fixed.left.findings.items():
        errors = list(filter(is_refused_when_reached, findings))
        state = fixed.changes.state_of(path, tree)
        edits = []
        for statement in project.cpp.file(path).asm_statements if errors else ():
            inside = [error for error in errors if contains(statement, error)]
            if inside:
                edits.append(_refusal(statement, inside[0], state))
        if edits:
            fixed.changes.files[path] = state.edited(edits)[0]


def _refusal(statement: Spanned, error: Finding, state: FileChange) -> Edit:
    source, original = state.original(error)
    line = source.line_number(original.start_byte)
    text = statement_refusing(str(source.path), line, f"{error.message}. {error.advice} [{error.rule}]")
    # A directive in the statement may open or close a branch round it.
    for directive in outline_of(state.after).directives:
        if contains(statement, directive):
            text += f"\n{state.after.text[directive.start_byte : directive.end_byte].decode()}\n"
    return Edit.replace(statement, text)
