"""How to name a module, or something in it, at a place, and the import that this may take."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import NamedTuple

from portfix.core.model import Edit
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile


class _Import(NamedTuple):
    line: cst.SimpleStatementLine
    statement: cst.Import | cst.ImportFrom
    module: str

    @property
    def aliases(self) -> list[cst.ImportAlias]:
        return [] if isinstance(self.statement.names, cst.ImportStar) else list(self.statement.names)

    @property
    def is_from(self) -> bool:
        return isinstance(self.statement, cst.ImportFrom)


def ensure_import(file: PythonFile, module: str, used_at: cst.CSTNode) -> tuple[str, list[Edit]]:
    """The name by which a module can be used at a place, and the edits that import it if it is not yet."""
    if known := _spelling(file, module, used_at):
        return known, []
    name = _free_name(file, module, used_at)
    return name, [_new_line(file, module, f"import {_aliased(module, name)}", used_at)]


def ensure_from_import(file: PythonFile, module: str, name: str, used_at: cst.CSTNode) -> tuple[str, list[Edit]]:
    """The same for a name in a module. It joins a `from module import a, b` if there is one."""
    if known := _spelling(file, f"{module}.{name}", used_at):
        return known, []
    local = _free_name(file, name, used_at)
    entry = _aliased(name, local)
    for item in reversed(_imports_before(file, used_at)):
        if item.is_from and item.module == module and item.aliases:
            return local, [_new_entry(file, item, entry)]
    if owner := _spelling(file, module, used_at):
        return f"{owner}.{name}", []
    return local, [_new_line(file, module, f"from {module} import {entry}", used_at)]


def _aliased(name: str, local: str) -> str:
    return name if local == name else f"{name} as {local}"


def _imports_before(file: PythonFile, place: cst.CSTNode) -> list[_Import]:
    """The imports that are sure to have run when a place is reached, the outermost first."""
    found: list[_Import] = []
    child, is_deferred = place, False
    for parent in file.ancestors(place):
        is_hidden = is_deferred and isinstance(file.parent(parent), cst.ClassDef)
        if isinstance(parent, cst.Module | cst.IndentedBlock) and child in parent.body and not is_hidden:
            found[:0] = (item for line in parent.body[: parent.body.index(child)] for item in _imports_in(file, line))
        is_deferred |= isinstance(parent, cst.FunctionDef | cst.Lambda)
        child = parent
    return found


def _imports_in(file: PythonFile, line: cst.CSTNode) -> Iterator[_Import]:
    if isinstance(line, cst.Try) and not any(file.is_passed(handler.body) for handler in line.handlers):
        for inner in line.body.body:
            yield from _imports_in(file, inner)
    elif isinstance(line, cst.SimpleStatementLine):
        for item in line.body:
            if isinstance(item, cst.Import):
                yield _Import(line, item, item.names[0].evaluated_name)
            elif isinstance(item, cst.ImportFrom):
                yield _Import(line, item, "." * len(item.relative) + (file.code(item.module) if item.module else ""))


def _spelling(file: PythonFile, wanted: str, place: cst.CSTNode) -> str | None:
    """The name under which an import has already brought something to a place."""
    imports = _imports_before(file, place)
    if line := file.enclosing(place, cst.SimpleStatementLine):
        imports += [item for item in _imports_in(file, line) if file.order(item.statement) < file.order(place)]
    for item in imports:
        for alias in item.aliases:
            name = _local_name(item, alias, wanted)
            if name and not _is_taken(file, name, place, by_imports=False):
                return name
    return None


def _local_name(item: _Import, alias: cst.ImportAlias, wanted: str) -> str | None:
    """None unless this entry of an import brings what is wanted."""
    name, other = alias.evaluated_name, alias.evaluated_alias
    if not item.is_from and not other:  # `import a.b` brings `a` too.
        return wanted if f"{name}.".startswith(f"{wanted}.") else None
    full_name = f"{item.module}.{name}" if item.is_from else name
    if full_name != wanted:
        return None
    return other or name


def _is_taken(file: PythonFile, name: str, place: cst.CSTNode, by_imports: bool) -> bool:
    scope = file.names.scope_round(place)
    if scope is None:
        return False
    first = name.partition(".")[0]
    for item in scope[first]:
        if isinstance(item, cst.metadata.ImportAssignment):
            if by_imports and not any(full.name.endswith(first) for full in item.get_qualified_names_for(first)):
                return True
        elif isinstance(item, cst.metadata.Assignment) and not file.enclosing(item.node, cst.ExceptHandler):
            return True
    return False


def _free_name(file: PythonFile, name: str, place: cst.CSTNode) -> str:
    while _is_taken(file, name, place, by_imports=True):
        name = f"_{name.rpartition('.')[2]}"
    return name


def _new_entry(file: PythonFile, item: _Import, entry: str) -> Edit:
    aliases = item.aliases
    following = _sorted_place(aliases, entry)
    neighbour = aliases[min(following, len(aliases) - 1)]
    start, end = file.span(neighbour.name).start_byte, file.span(neighbour.asname or neighbour.name).end_byte
    source, indent = file.source, file.source.indent_at(start)
    has_own_line = source.line_at(start).start_byte + len(indent) == start and getattr(item.statement, "lpar", None)
    gap = f"\n{indent}" if has_own_line else " "
    if following < len(aliases):
        return Edit(start, start, f"{entry},{gap}")
    line_end = source.line_at(end).end_byte
    if has_own_line and source.text[end:line_end].partition(b"#")[0].strip() == b",":
        return Edit(line_end, line_end, f"{gap}{entry},")
    return Edit(end, end, f",{gap}{entry}")


def _sorted_place(aliases: list[cst.ImportAlias], entry: str) -> int:
    """After the last name of its own case that sorts before it. Constants come before other names."""
    is_constant = entry.partition(" ")[0].isupper()
    earlier = [one for one in aliases if one.evaluated_name.isupper() == is_constant and one.evaluated_name < entry]
    if earlier:
        return aliases.index(earlier[-1]) + 1
    return 0 if is_constant else len(aliases)


def _new_line(file: PythonFile, module: str, text: str, place: cst.CSTNode) -> Edit:
    """Beside an import of the same package, which may be late on purpose; else among those of its kind at the top."""
    imports = _imports_before(file, place)
    at_top = [item for item in imports if file.parent(item.line) is file.module]
    if peers := _of_same_package(imports, module) or _of_same_kind(at_top, module):
        return _among(file, peers, module, text)
    if at_top and not _is_standard(module):
        return _after(file, at_top[-1].line, f"\n{text}")
    first = next(line for index, line in enumerate(file.module.body) if not _must_lead(file, line, index))
    gap = "\n\n\n" if isinstance(first, cst.FunctionDef | cst.ClassDef) else "\n\n"
    return _before(file, first, text, gap)


def _of_same_package(imports: list[_Import], module: str) -> list[_Import]:
    return [item for item in imports if item.module.partition(".")[0] == module.partition(".")[0]]


def _of_same_kind(imports: list[_Import], module: str) -> list[_Import]:
    """Those from the standard library, or those from outside it."""
    ordinary = (item for item in imports if item.module != "__future__")
    return [item for item in ordinary if _is_standard(item.module) == _is_standard(module)]


def _among(file: PythonFile, peers: list[_Import], module: str, text: str) -> Edit:
    """In sorted order, with `import` before `from`."""
    is_from = text.startswith("from ")
    if earlier := [item for item in peers if (item.is_from, item.module) < (is_from, module)]:
        return _after(file, earlier[-1].line, text)
    return _before(file, peers[0].line, text, "\n")


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _must_lead(file: PythonFile, line: cst.CSTNode, index: int) -> bool:
    match line:
        case cst.SimpleStatementLine(body=[cst.Expr(value=cst.SimpleString() | cst.ConcatenatedString())]):
            return index == 0
    return any(item.module == "__future__" for item in _imports_in(file, line))


def _after(file: PythonFile, line: cst.CSTNode, text: str) -> Edit:
    start, end = file.span(line)
    end = file.source.line_at(end).end_byte
    return Edit(end, end, f"\n{file.source.indent_at(start)}{text}")


def _before(file: PythonFile, line: cst.BaseStatement, text: str, gap: str) -> Edit:
    """Above the statement's decorators, and above the comments that touch it."""
    decorators = getattr(line, "decorators", ())
    start = file.span(decorators[0] if decorators else line).start_byte
    number = file.source.line_number(start)
    for leading in reversed(getattr(line, "leading_lines", ())):
        if not leading.comment:
            break
        number -= 1
    at = file.source.line(number).start_byte
    return Edit(at, at, f"{file.source.indent_at(start)}{text}{gap}")
