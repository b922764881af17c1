"""Asks clang what some headers declare."""

import re
import subprocess
from dataclasses import dataclass, field, replace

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
    for name, has_parameters, body in re.findall(
        r"^#define (\w+)(\()?(.*)", _clang(compiler, headers, "-E", "-dM"), re.M
    ):
        if body.strip():
            # Such as `#define cuMemcpyHtoD __CUDA_API_PTDS(cuMemcpyHtoD_v2)`.
            target = None if has_parameters else re.fullmatch(r"\s*(?:__CUDA\w+\()?(\w+)\)?\s*", body)
            meant = (target and found.get(target[1])) or Declared("macro" if has_parameters else "constant")
            found[name] = replace(meant, tag="")  # A macro can stand after `struct` as it is.
    return found


def _from_dump(dump):
    found, around, parameters = {}, [], None
    for line in dump.splitlines():
        if "Decl 0x" not in line or not (node := _NODE.match(line)):
            continue
        depth, kind, rest = len(node[1]), node[2], node[3]
        around = [entry for entry in around if entry[0] < depth]
        name, type_text = _NAME_AND_TYPE.match(rest).groups()
        is_outermost = all(entry[1] in _TRANSPARENT for entry in around)
        if is_outermost:
            parameters = None
        if kind in _KINDS and name and is_outermost and not rest.startswith("implicit"):
            declared = found.setdefault(name, Declared(_KINDS[kind]))
            if kind in ("EnumDecl", "CXXRecordDecl"):
                declared.tag = name
            elif kind == "TypedefDecl" and (tag := re.fullmatch(r"(?:struct|enum|union) (\w+)", type_text or "")):
                declared.tag = declared.tag or tag[1]
            elif kind == "EnumConstantDecl":
                declared.enum = around[-1][2] or ""
            elif kind == "FunctionDecl":
                declared.overloads.append(parameters := [])
        elif kind == "ParmVarDecl" and parameters is not None and around[-1][1] == "FunctionDecl":
            parameters.append((re.sub(r"\b(enum|struct|union) ", "", type_text), rest.endswith(" cinit")))
        around.append((depth, kind, name))
    return found
