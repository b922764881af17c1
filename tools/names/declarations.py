"""Asks clang what some headers declare."""

import re
import subprocess
from dataclasses import dataclass, field, replace
from typing import NamedTuple

_NODE = re.compile(r"([| `-]*)(\w+Decl) 0x\w+ (?:(?:parent|prev) 0x\w+ )*<.*?> (?:\S*\d|<invalid sloc>) ?(.*)")
_FLAGS = r"(?:(?:used|referenced|invalid|constexpr|struct|union|class) )*"
_NAME_AND_TYPE = re.compile(_FLAGS + r"(\w+)?(?: ?'([^']*)')?")
_KINDS = {
    **dict.fromkeys(("FunctionDecl", "FunctionTemplateDecl"), "function"),
    **dict.fromkeys(("TypedefDecl", "TypeAliasDecl", "EnumDecl", "CXXRecordDecl"), "type"),
    **dict.fromkeys(("EnumConstantDecl", "VarDecl"), "constant"),
}
_TRANSPARENT = ("TranslationUnitDecl", "LinkageSpecDecl", "EnumDecl")


@dataclass
class Declared:
    kind: str
    enum: str = ""
    """The enum that a constant belongs to."""
    tag: str = ""
    """For a struct or an enum, or a typedef of one, the name that may follow the keyword."""
    meaning: str = ""
    """The type that a typedef names."""
    result: str = ""
    """What a function returns."""
    overloads: list[list[tuple[str, bool]]] = field(default_factory=list)
    """The type of each parameter, and whether it has a default. Templates are left out."""


def _clang(compiler, headers, *options):
    source = "".join(f"#include <{header}>\n" for header in headers)
    command = [*compiler, "-std=c++17", "-w", "-ferror-limit=0", *options, "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, errors="replace")
    return None if "file not found" in done.stderr else done.stdout


def read(compiler, headers):
    """What is declared at the top level or defined as a macro, by name. Empty if a header is missing."""
    dump = _clang(compiler, headers, "-fsyntax-only", "-fno-color-diagnostics", "-Xclang", "-ast-dump")
    if dump is None:
        return {}
    found = _from_dump(dump)
    macros = _clang(compiler, headers, "-E", "-dM")
    for name, has_parameters, body in re.findall(r"^#define (\w+)(\()?(.*)", macros, re.M):
        if body.strip():
            found[name] = Declared("macro") if has_parameters else _meant_by(body, found)
    return found


def words(compiler, headers):
    """Those of the headers' code and macros."""
    return set(re.findall(r"\w+", _clang(compiler, headers, "-E", "-P", "-dD")))


def _meant_by(body, found):
    """For a macro without parameters, such as `#define cuMemcpyHtoD __CUDA_API_PTDS(cuMemcpyHtoD_v2)`."""
    target = re.fullmatch(r"\s*(?:__CUDA\w+\()?(\w+)\)?\s*", body)
    if target and target[1] in found:
        return replace(found[target[1]], tag="")  # A macro can stand after `struct` as it is.
    return Declared("constant")


class _Node(NamedTuple):
    """A declaration in clang's dump."""

    depth: int
    kind: str
    name: str | None
    type: str | None
    details: str


def _nodes(dump):
    """Each declaration, with those round it."""
    around = []
    for line in dump.splitlines():
        found = _NODE.match(line) if "Decl 0x" in line else None
        if not found:
            continue
        indent, kind, details = found.groups()
        node = _Node(len(indent), kind, *_NAME_AND_TYPE.match(details).groups(), details)
        around = [outer for outer in around if outer.depth < node.depth]
        yield node, around
        around = [*around, node]


def _from_dump(dump):
    found = {}
    parameters = None  # Of the function that is being read.
    for node, around in _nodes(dump):
        if all(outer.kind in _TRANSPARENT for outer in around):
            parameters = None
            if node.kind in _KINDS and node.name and not node.details.startswith("implicit"):
                declared = found.setdefault(node.name, Declared(_KINDS[node.kind]))
                _describe(declared, node, around)
                if node.kind == "FunctionDecl":
                    parameters = declared.overloads[-1]
        elif node.kind == "ParmVarDecl" and parameters is not None and around[-1].kind == "FunctionDecl":
            parameters.append((re.sub(r"\b(enum|struct|union) ", "", node.type), node.details.endswith(" cinit")))
    return found


def _describe(declared, node, around):
    """Adds what one more declaration of a name tells."""
    if node.kind in ("EnumDecl", "CXXRecordDecl"):
        declared.tag = node.name
    elif node.kind == "TypedefDecl":
        declared.meaning = node.type or ""
        tag = re.fullmatch(r"(?:struct|enum|union) (\w+)", node.type or "")
        if tag and not declared.tag:
            declared.tag = tag[1]
    elif node.kind == "EnumConstantDecl":
        declared.enum = around[-1].name or ""
    elif node.kind == "FunctionDecl":
        declared.result = (node.type or "").partition("(")[0].removeprefix("enum ").strip()
        declared.overloads.append([])
