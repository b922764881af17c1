"""Pinned paths in shell scripts."""

import re
from collections.abc import Iterator

from portfix.api import Edit, Node, ShellFile, Span
from portfix.core.model import Spanned, contains

from .paths import ELSEWHERE, SET_OTHERWISE, PinnedPath, Remedy, command_of, names, text_before

_PLAIN_WORD = re.compile(r"[\w/.:,=+@%-]+")


def remedies(file: ShellFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    for path in paths:
        around = list(file.nodes_round(path))
        if not around or not _is_pin(path, around, file):
            continue
        kinds, command = {node.type for node in around}, _command(around, file)
        document = next((node for node in around if node.type == "heredoc_body"), None)
        doubt = SET_OTHERWISE if _is_set_otherwise(path, file) else None
        if document or command in names("shell", "messages"):
            doubt = "the text that is written gets the `ROCM_PATH` of the time when it is written"
        elif command in names("shell", "elsewhere"):
            doubt = ELSEWHERE
        if "ERROR" in kinds:
            yield Remedy(path, obstacle="The code round it could not be parsed")
        elif document and _is_literal(document, file):
            yield Remedy(path, obstacle="Nothing is expanded in a here-document whose delimiter is quoted")
        elif around[0].type == "ansi_c_string":
            yield Remedy(path, obstacle="Nothing is expanded in `$'...'`")
        else:
            yield Remedy(path, _edits(path, around, file), doubt)


def _edits(path: PinnedPath, around: list[Node], file: ShellFile) -> list[Edit]:
    node, text, expansion = around[0], file.text(around[0]), f"${{ROCM_PATH:-{path.text}}}"
    if node.type == "raw_string":
        if not re.search(r'[$`"\\!]', text):
            return [Edit.replace(node, f'"{text[1:-1].replace(path.text, expansion)}"')]
        opens, closes = path.start_byte == node.start_byte + 1, path.end_byte == node.end_byte - 1
        spliced = "'" * (not opens) + f'"{expansion}"' + "'" * (not closes)
        return [Edit.replace(Span(path.start_byte - opens, path.end_byte + closes), spliced)]
    holder = next(item for item in around[1:] if item.type != "concatenation")
    if node.type != "word" or holder.type == "variable_assignment":
        return [Edit.replace(path, expansion)]
    if _PLAIN_WORD.fullmatch(text):
        option, found, rest = text.partition(path.text)
        return [Edit.replace(node, f'{option}"{(found + rest).replace(path.text, expansion)}"')]
    return [Edit.replace(path, f'"{expansion}"')]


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
    command, kinds = _command(around, file), [node.type for node in around]
    if command in names("shell", "leave", "destructive") or {"test_command", "expansion", "file_redirect"}.intersection(
        kinds
    ):
        return False
    is_shown = command in names("shell", "messages") or (command == "cat" and "heredoc_body" in kinds)
    if is_shown and not _is_captured(around, file):
        return False
    assignment = next((node for node in around if node.type == "variable_assignment"), None)
    variable = file.text(assignment.children[0]) if assignment else None
    for node in around:
        if node.type in ("for_statement", "array"):
            items = node.children_by_field_name("value") if node.type == "for_statement" else node.named_children
            if any(contains(item, path) for item in items) and path.has_rival_in(map(file.text, items)):
                return False
        test = _condition(node, path, file)
        if path.is_tested_by(test) or (variable and re.search(rf"\$\{{?{re.escape(variable)}\b", test)):
            return False
    return not (assignment and variable and _is_default_or_managed(assignment, variable, path, file))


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
    clauses = [
        node,
        *(item for item in node.children if item.type == "elif_clause" and item.end_byte < place.start_byte),
    ]
    ends = ((item, then) for item in clauses for then in item.children if then.type == "then")
    return " ".join(text_before(then, file, item.start_byte) for item, then in ends)


def _is_default_or_managed(assignment: Node, variable: str, path: PinnedPath, file: ShellFile) -> bool:
    """Whether the variable serves as a fallback, gives way to an option, or names a place that is removed or moved."""
    if not file.text(assignment).partition("=")[2].lstrip("\"'").startswith(path.text):
        return False
    for use in file.nodes("variable_name"):
        if file.text(use) != variable or use.start_byte < assignment.end_byte or not use.parent:
            continue
        around = list(file.nodes_round(use.parent))
        if use.parent.type == "variable_assignment":
            if re.search(r"=\"?\$\{?(\d|OPTARG|\w+#|ROCM_PATH\}?\"?$)", file.text(use.parent)):
                return True
        elif _command(around, file) in names("shell", "destructive") or any(
            node.type == "expansion" and node != use.parent for node in around
        ):
            return True
    return False


def _is_set_otherwise(path: PinnedPath, file: ShellFile) -> bool:
    assignments = (file.text(node).partition("=") for node in file.nodes("variable_assignment"))
    values = {value.strip("\"'") for name, _, value in assignments if name == "ROCM_PATH"}
    return bool(values - {path.text, f"${{ROCM_PATH:-{path.text}}}"})
