"""Lists the constants, types and functions of NVML, which HIP has no twin of."""

import json
import re
import subprocess

_INTERNAL = re.compile(r"NVML_(API_VERSION_STR|NO_UNVERSIONED)|.*_H_*$")


def rows(compiler):
    """Each has a kind, a name and its parts."""
    nodes = json.loads(_clang(compiler, "-fsyntax-only", "-Xclang", "-ast-dump=json"))["inner"]
    for name, parameters, body in sorted(
        re.findall(r"(?m)^#define ((?:nvml|NVML)\w+)(\(.*?\))? (.+)", _macros(compiler))
    ):
        if not _INTERNAL.match(name):
            yield f"macro\t{name}{parameters}\t{body}"
    unnamed = None
    for node in nodes:
        name = node.get("name", "")
        if node["kind"] in ("EnumDecl", "RecordDecl") and not name:
            unnamed = node
        elif name.startswith("nvml"):
            yield _row(node, unnamed)
            unnamed = None


def _clang(compiler, *options):
    command = [*compiler, "-x", "c", "-w", *options, "-"]
    return subprocess.run(command, input="#include <nvml.h>", capture_output=True, text=True, check=True).stdout


def _macros(compiler):
    return _clang(compiler, "-E", "-dM")


def _inner(node, kind):
    return [child for child in node.get("inner", ()) if child["kind"] == kind]


def _row(node, unnamed):
    """`unnamed` is the enum or struct without a tag that was declared last."""
    name = node["name"]
    if node["kind"] == "FunctionDecl":
        result = node["type"]["qualType"].partition("(")[0].strip()
        parameters = [child["type"]["qualType"] for child in _inner(node, "ParmVarDecl")]
        return "\t".join(("function", name, result, *parameters))
    if node["kind"] != "TypedefDecl":
        return f"tag\t{name}\t{_keyword(node)}\t{_body(node)}".rstrip()
    meaning = node["type"]["qualType"]
    if meaning.endswith(f" {name}") and unnamed:
        meaning = f"{_keyword(unnamed)} {_body(unnamed)}"
    return f"typedef\t{name}\t{meaning}"


def _keyword(node):
    return node.get("tagUsed", "enum")


def _body(node):
    members = ", ".join(_constants(node)) or " ".join(_fields(node))
    return f"{{ {members} }}" if members else ""


def _constants(enum):
    number = -1
    for constant in _inner(enum, "EnumConstantDecl"):
        written = _value_in(constant)
        number = number + 1 if written is None else written
        yield f"{constant['name']} = {number}"


def _value_in(node):
    if node["kind"] == "ConstantExpr":
        return int(node["value"])
    values = [_value_in(child) for child in node.get("inner", ())]
    return next((value for value in values if value is not None), None)


def _fields(record):
    nested = None
    for child in record.get("inner", ()):
        if child["kind"] == "RecordDecl":
            nested = child
        elif child["kind"] == "FieldDecl":
            kind, bracket, extents = child["type"]["qualType"].partition("[")
            if "(unnamed" in kind or "(anonymous" in kind:
                kind = f"{_keyword(nested)} {_body(nested)}"
            width = f" : {_value_in(child)}" if child.get("isBitfield") else ""
            yield f"{kind} {child.get('name', '')}{bracket}{extents}{width};"
