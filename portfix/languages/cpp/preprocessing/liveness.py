"""Questions about the preprocessor that reach beyond one branch."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portfix.core.model import Spanned
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.languages.cpp.preprocessing.platform import Platform

if TYPE_CHECKING:
    from portfix.languages.cpp.file import CppFile


def is_reached(file: CppFile, platform: Platform) -> bool:
    """Whether some chain of live includes leads to a file from one that nothing includes."""

    def search() -> bool:
        seen, waiting = {file.path}, [file]
        meets_dead_include = False
        while waiting:
            current = waiting.pop()
            includes = file.project.graph.includers(current.path) if current.is_header else []
            if not includes:
                return True
            for include in includes:
                includer = file.owner_of(include)
                if not includer.is_live(include, platform).possible:
                    meets_dead_include = True
                elif includer.path not in seen:
                    seen.add(includer.path)
                    waiting.append(includer)
        return not meets_dead_include

    return file.memo(("reached", platform), search)


def macros_in_force(file: CppFile, name: str, where: Spanned) -> tuple[Macro, ...]:
    history = file.outline.macro_history.get(name)
    if not history or file.macro_around(where):
        # A macro's body is expanded later, when any of the definitions may hold.
        return file.macros_named(name)
    around = {None, file.outline.guard, *file.outline.branches_around(where.start_byte)}
    entered = {branch.conditional for branch in around if branch}
    in_force = [macro for macro in file.macros_named(name) if macro.outline is not file.outline]
    for directive in history:
        branch = directive.branch
        is_rival = branch is not None and branch not in around and branch.conditional in entered
        if directive.start_byte > where.start_byte or is_rival or not file.is_live(directive).possible:
            continue
        if branch in around or file.is_live(directive):
            in_force = []
        if isinstance(directive, Macro):
            in_force.append(directive)
    return tuple(in_force)
