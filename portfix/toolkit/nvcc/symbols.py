"""Gives kernels and device variables in LLVM's IR the linkage and the addresses that nvcc gives them."""

from __future__ import annotations

import re

_RENAMED_STATIC = re.compile(r"(?m)^@(_Z\w+)(\.static\.[0-9a-f]+) = ")
_TEMPLATE_HANDLE = re.compile(r"(?m)^@(\w+) = linkonce_odr (?:\w+ )*constant ptr @(\w*__device_stub__\w+), comdat")
_HANDLE_WITHOUT_A_BODY = re.compile(r"(?m)^@(\w+) = external (?:\w+ )*constant ptr, comdat")
_REGISTRATION = re.compile(r"(?m)^.* call i32 @__hipRegisterFunction\(ptr %\w+, (ptr @[^,]+),")
_DYNAMIC_SHARED_ARRAY = re.compile(r"(?m)^@([\w.]+) = external .*addrspace\(3\) global \[0 x .*, align (\d+).*\n")
_SYMBOL = re.compile(r"@([\w.]+)")
_TEXT_OR_SYMBOL = re.compile(r'"[^"]*"|@([\w.]+)')


def with_one_name_for_each_static(ir: str) -> str:
    """clang renames a static variable once the host uses it. Device functions above that use keep the old name."""
    new_names = {old: old + suffix for old, suffix in _RENAMED_STATIC.findall(ir)}
    for old in new_names:
        ir = re.sub(rf"(?m)^@{old} = external .*\n", "", ir)
    return _renamed(ir, new_names)


def with_one_dynamic_shared_array(ir: str) -> str:
    """All begin at one address, a multiple of 16. LLVM would take arrays of two names for two places."""
    arrays = _DYNAMIC_SHARED_ARRAY.findall(ir)
    if not arrays:
        return ir
    first = arrays[0][0]
    alignment = max(16, *(int(alignment) for _, alignment in arrays))
    ir = _renamed(_DYNAMIC_SHARED_ARRAY.sub("", ir), {name: first for name, _ in arrays})
    return f"{ir}@{first} = external addrspace(3) global [0 x i8], align {alignment}\n"


def with_early_registration(ir: str) -> str:
    """The constructor of a global object may launch a kernel, so HIP has to know the kernels before that."""
    return ir.replace("{ i32 65535, ptr @__hip_module_ctor,", "{ i32 101, ptr @__hip_module_ctor,")


def with_own_kernel_templates(ir: str) -> str:
    """Each unit launches its own instance of a kernel template, which sees that unit's static variables.

    The linker would keep one for all. The usual name stays as a weak alias, for units that only declare the kernel.
    """
    instances = _TEMPLATE_HANDLE.findall(ir)
    if not instances:
        return ir
    own = {name: f"{name}.own" for pair in instances for name in pair}
    lines = _renamed(ir, own).splitlines(keepends=True)
    for at, line in enumerate(lines):
        defined = _SYMBOL.search(line) if line.startswith(("@", "define ")) else None
        if defined and defined[1].endswith(".own") and " linkonce_odr " in line:
            line = re.sub(r" linkonce_odr( hidden| protected)?", " internal", line, count=1)
            lines[at] = re.sub(r",? comdat(\([^)]*\))?", "", line, count=1)
    aliases = [f"@{name} = weak alias ptr, ptr @{name}.own\n" for name in own]
    return "".join([*lines, *aliases])


def kernels_without_a_body(ir: str) -> list[str]:
    """The instances of kernel templates that the host launches, and that clang has not made."""
    return _HANDLE_WITHOUT_A_BODY.findall(ir)


def with_noted_kernels(ir: str) -> str:
    """Has include/runtime/capabilities.h learn the capability of each kernel that the unit registers."""
    if "@portfix_note_kernel(" not in ir:
        return ir
    return _REGISTRATION.sub(r"  call void @portfix_note_kernel(\1)\n\g<0>", ir)


def _renamed(ir: str, new_names: dict[str, str]) -> str:
    if not new_names:
        return ir

    def renamed(found: re.Match[str]) -> str:
        return f"@{new_names[found[1]]}" if found[1] in new_names else found[0]

    return _TEXT_OR_SYMBOL.sub(renamed, ir)
