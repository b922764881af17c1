"""Pinned paths in shell scripts."""

import re
from collections.abc import Iterator

from portfix.api import Edit, Node, ShellFile, Spanned, contains

from .paths import (
    ELSEWHERE,
    SET_OTHERWISE,
    PinnedPath,
    Remedy,
    command_of,
    is_destructive,
    names,
    text_before,
    works_elsewhere,
)

_TAKES_USERS_CHOICE = re.compile(r"=\"?\$\{?(\d|OPTARG|\w+#|ROCM_PATH\}?\"?$)")
_PLAIN_WORD = re.compile(r"[\w/.:,=+@%-]+")


def remedies(file: ShellFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    for path in paths:
        around = list(file.nodes_round(path))
        if not around or not _is_pin(path, around, file):
            continue
        if obstacle := _obstacle(around, file):
            yield Remedy(path, obstacle=obstacle)
        else:
            yield Remedy(path, _edits(path, around, file), _doubt(path, around, file))


def _innermost(around: list[Node], *kinds: str) -> Node | None:
    return next((node for node in around if node.type in kinds), None)


def _obstacle(around: list[Node], file: ShellFile) -> str | None:
    if _innermost(around, "ERROR"):
        return "The code round it could not be parsed"
    document = _innermost(around, "heredoc_body")
    if document and _is_literal(document, file):
        return "Nothing is expanded in a here-document whose delimiter is quoted"
    if around[0].type == "ansi_c_string":
        return "Nothing is expanded in `$'...'`"
    return None


def _doubt(path: PinnedPath, around: list[Node], file: ShellFile) -> str | None:
    command = _command(around, file)
    if _innermost(around, "heredoc_body") or command in names("shell", "messages"):
        return "the text that is written gets the `ROCM_PATH` of the time when it is written"
    if works_elsewhere(command):
        return ELSEWHERE
    return SET_OTHERWISE if _is_set_otherwise(path, file) else None


def _edits(path: PinnedPath, around: list[Node], file: ShellFile) -> list[Edit]:
    node, text, expansion = around[0], file.text(around[0]), f"${{ROCM_PATH:-{path.text}}}"
    if node.type == "raw_string":
        if not re.search(r'[$`"\\!]', text):
            return [Edit.replace(node, f'"{text[1:-1].replace(path.text, expansion)}"')]
        return [_outside_single_quotes(path, node, f'"{expansion}"')]
    holder = next(item for item in around[1:] if item.type != "concatenation")
    if node.type != "word" or holder.type == "variable_assignment":
        return [Edit.replace(path, expansion)]
    if _PLAIN_WORD.fullmatch(text):
        option, found, rest = text.partition(path.text)
        return [Edit.replace(node, f'{option}"{(found + rest).replace(path.text, expansion)}"')]
    return [Edit.replace(path, f'"{expansion}"')]


def _outside_single_quotes(path: PinnedPath, string: Node, code: str) -> Edit:
    """Closes the quotes before a path and opens them again after it, without leaving an empty `''`."""
    start, end = path.start_byte, path.end_byte
    if start == string.start_byte + 1:
        start = string.start_byte
    else:
        code = f"'{code}"
    if end == string.end_byte - 1:
        end = string.end_byte
    else:
        code = f"{code}'"
    return Edit(start, end, code)


def _command(around: list[Node], file: ShellFile) -> str:
    """The program that gets a word or a here-document."""
    for node in around:
        command = node.child_by_field_name("body") if node.type == "redirected_statement" else node
        if command and command.type == "command":
            return command_of(re.split(r"[;&|`$'\"]", file.text(command))[0])
    return ""


def _is_literal(document: Node, file: ShellFile) -> bool:
    siblings = document.parent.children if document.parent else ()
    return any(item.type == "heredoc_start" and re.search(r"""['"\\]""", file.text(item)) for item in siblings)


def _is_pin(path: PinnedPath, around: list[Node], file: ShellFile) -> bool:
    if _is_left_alone_in_command(around, file) or _innermost(around, "test_command", "expansion", "file_redirect"):
        return False
    if any(_is_one_candidate(path, node, file) for node in around):
        return False
    assignment = _innermost(around, "variable_assignment")
    variable = file.text(assignment.children[0]) if assignment else None
    if _is_fallback(path, around, variable, file):
        return False
    return not (assignment and variable and _is_default_or_managed(assignment, variable, path, file))


def _is_left_alone_in_command(around: list[Node], file: ShellFile) -> bool:
    command = _command(around, file)
    if command in names("shell", "leave", "destructive"):
        return True
    is_printed = command in names("shell", "messages") or (command == "cat" and _innermost(around, "heredoc_body"))
    return bool(is_printed) and not _is_captured(around, file)


def _is_one_candidate(path: PinnedPath, node: Node, file: ShellFile) -> bool:
    if node.type not in ("for_statement", "array"):
        return False
    items = node.children_by_field_name("value") if node.type == "for_statement" else node.named_children
    return any(contains(item, path) for item in items) and path.has_rival_in(map(file.text, items))


def _is_fallback(path: PinnedPath, around: list[Node], variable: str | None, file: ShellFile) -> bool:
    """Whether a condition round it asks for the installation, or for the variable that it sets."""
    for node in around:
        test = _condition(node, path, file)
        if path.is_tested_by(test) or (variable and re.search(rf"\$\{{?{re.escape(variable)}\b", test)):
            return True
    return False


def _is_captured(around: list[Node], file: ShellFile) -> bool:
    """Whether what is printed goes to a file, a pipe or a variable."""
    for node in around:
        if node.type in ("pipeline", "command_substitution"):
            return True
        if node.type == "redirected_statement":
            outer = node.children_by_field_name("redirect")
            for item in (*outer, *(inner for redirect in outer for inner in redirect.children)):
                is_file = item.type == "file_redirect" and not re.search(r">&|/dev/", file.text(item))
                if is_file or item.type == "pipeline":
                    return True
    return False


def _condition(node: Node, place: Spanned, file: ShellFile) -> str:
    """The text that decides whether a place inside a compound statement is reached."""
    if node.type == "case_item":
        return " ".join(map(file.text, node.children_by_field_name("value")))
    if node.type == "list" and not contains(node.children[0], place):
        left = file.text(node.children[0])
        return left if node.children[1].type == "||" or re.match(r"\[|test\b", left) else ""
    if node.type not in ("if_statement", "elif_clause"):
        return ""
    return " ".join(_tests_before(place, node, file))


def _tests_before(place: Spanned, branch: Node, file: ShellFile) -> Iterator[str]:
    """What stands before `then`, in a branch and in each of its `elif` clauses that ends before a place."""
    passed = [item for item in branch.children if item.type == "elif_clause" and item.end_byte < place.start_byte]
    for clause in (branch, *passed):
        for child in clause.children:
            if child.type == "then":
                yield text_before(child, file, clause.start_byte)


def _is_default_or_managed(assignment: Node, variable: str, path: PinnedPath, file: ShellFile) -> bool:
    """Whether the variable serves as a fallback, gives way to an option, or names a place that is removed or moved."""
    if not file.text(assignment).partition("=")[2].lstrip("\"'").startswith(path.text):
        return False
    for use in file.nodes("variable_name"):
        if file.text(use) != variable or use.start_byte < assignment.end_byte or not use.parent:
            continue
        around = list(file.nodes_round(use.parent))
        if use.parent.type == "variable_assignment":
            if _TAKES_USERS_CHOICE.search(file.text(use.parent)):
                return True
            continue
        is_default_of_another = any(node.type == "expansion" and node != use.parent for node in around)
        if is_default_of_another or is_destructive(_command(around, file)):
            return True
    return False


def _is_set_otherwise(path: PinnedPath, file: ShellFile) -> bool:
    assignments = (file.text(node).partition("=") for node in file.nodes("variable_assignment"))
    values = {value.strip("\"'") for name, _, value in assignments if name == "ROCM_PATH"}
    return bool(values - {path.text, f"${{ROCM_PATH:-{path.text}}}"})
