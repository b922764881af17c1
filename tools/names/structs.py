"""Pairs the structs behind CUDA's typedefs with HIP's. Projects name them, and declare them without a header."""

import re

_STRUCT = re.compile(r"(?:const )?(?:struct )?(\w+)( \*)?")
_VOID_POINTERS = ("void *", "const void *")


def _final_typedef(name, declared):
    """The last of a chain of typedefs."""
    while declared[name].meaning in declared and declared[declared[name].meaning].meaning:
        name = declared[name].meaning
    return name


def _struct_behind(name, declared):
    """Its tag, and whether the typedef is a pointer to it."""
    found = _STRUCT.fullmatch(declared[_final_typedef(name, declared)].meaning or name)
    if found and found[1] in declared:
        return declared[found[1]].tag, bool(found[2])
    return None, False


def _typedefs(cuda, hip, chosen):
    """CUDA's typedefs of structs, each with the struct's tag and with HIP's type."""
    for name, twin in chosen.items():
        if cuda[name].kind == "type" and cuda[name].meaning and twin in hip:
            tag, is_pointer = _struct_behind(name, cuda)
            if tag:
                yield name, tag, is_pointer, _final_typedef(twin, hip)


def paired_tags(cuda, hip, chosen):
    """HIP's tag for each of CUDA's, and those of CUDA's that lie behind a handle."""
    tags, handles = {}, []
    for _, tag, is_pointer, twin in _typedefs(cuda, hip, chosen):
        hip_tag, is_hip_pointer = _struct_behind(twin, hip)
        if hip_tag and is_pointer == is_hip_pointer:
            tags.setdefault(tag, hip_tag)
            if is_pointer and tag not in handles:
                handles.append(tag)
    return tags, handles


def untyped_handles(cuda, hip, chosen):
    """HIP's typedefs of `void*`, each with CUDA's name for it and with the struct that CUDA's points to."""
    found = {}
    for name, tag, is_pointer, twin in _typedefs(cuda, hip, chosen):
        if is_pointer and hip[twin].meaning in _VOID_POINTERS:
            found.setdefault(twin, (name, tag, hip[twin].meaning.replace("void *", f"struct {tag}*")))
    return found
