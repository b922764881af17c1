from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Node,
    RocmRange,
    Severity,
    Spanned,
    field,
    syntax,
)
from portfix.languages.cpp import arithmetic

from ..analyses.api_calls import member_accesses, member_of
from ..analyses.branches.conditions import condition_tokens

_HIP, _CUDA = "hipPointerAttribute_t", "cudaPointerAttributes"
_ON_ROCM_5 = dict(enumerate(f"hipMemoryType{name}" for name in ("Host", "Device", "Array", "Unified", "Managed")))
_NAME_THE_VALUE = "Compare with an enumerator: host and device memory are 0 and 1 on ROCm 5, and 1 and 2 from 6 on"


class PointerAttributeMemoryType(CppCodemod):
    """`hipPointerAttribute_t::memoryType` is gone in ROCm 6.

    The field is now `type`, a name that 5.7 has too. The values moved at the same time: host and device
    memory were 0 and 1, and are now 1 and 2, as on CUDA. So a comparison with a number stays wrong after a
    rename, and the fix also puts in the enumerator that the number meant on ROCm 5.
    """

    name = "pointer-attribute-memorytype"
    group = "runtime"
    rocm = RocmRange.parse(">=6")
    triggers = (b"memoryType", b"PointerAttribute", b"PointerGetAttributes")
    in_sight = (_HIP, _CUDA)
    diagnostics = ("no member named 'memoryType' in 'hipPointerAttribute_t'",)
    commit = """Read a pointer's memory type from `type`

    It is the same field under the name that all releases have. A number becomes the enumerator that it meant.
    """
    examples = (
        Example(
            "bool on_device(hipPointerAttribute_t a) { return a.memoryType == hipMemoryTypeDevice; }",
            "bool on_device(hipPointerAttribute_t a) { return a.type == hipMemoryTypeDevice; }",
        ),
        Example(
            "bool on_host(hipPointerAttribute_t* a) { return a->memoryType == 0; }",
            "bool on_host(hipPointerAttribute_t* a) { return a->type == hipMemoryTypeHost; }",
        ),
        Example.clean("struct Pool { int memoryType; };\nint kind(Pool p) { return p.memoryType; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for access, owners in member_accesses("memoryType", file):
            if owners & {_HIP, _CUDA}:
                yield self._rename(access, _HIP in owners, file)
        if file.settings.target.includes("<6"):
            for access, owners in member_accesses("type", file):
                if _HIP in owners and not _is_version_guarded(access, file):
                    for number in _numbers_compared_with(access, file):
                        message = "this number means another kind of memory on ROCm 5 than from 6 on"
                        yield self.finding(number, message, advice=_NAME_THE_VALUE, severity=Severity.WARNING)

    def _rename(self, access: Node, is_hip: bool, file: CppFile) -> Finding:
        member, message = member_of(access), "ROCm 6 renamed `memoryType` to `type`"
        fix = Fix.safe(Edit.replace(member, "type"), title="Use `type`")
        if not is_hip:
            doubt = "CUDA 10 has both fields, and only `type` tells managed memory from device memory"
            return self.finding(member, message, fix=fix.unsafe_if(doubt))
        values = {number: file.values.integer(number) or 0 for number in _numbers_compared_with(access, file)}
        if not values:
            return self.finding(member, message, fix=fix)
        message += ", and changed its values"
        if not all(value in _ON_ROCM_5 and _is_equality(number) for number, value in values.items()):
            return self.finding(member, message, advice=f"Use `type`. {_NAME_THE_VALUE}")
        named = (Edit.replace(number, _ON_ROCM_5[value]) for number, value in values.items())
        fix = Fix.unsafe(
            *fix.edits, *named, title="Use `type` and enumerators", because="it takes the numbers for those of ROCm 5"
        )
        return self.finding(member, message, fix=fix)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        return file.words("memoryType") if b"PointerAttribute" in file.source.text else iter(())


def _is_version_guarded(access: Node, file: CppFile) -> bool:
    return any("_VERSION" in token.text for token in condition_tokens(access, file))


def _is_equality(number: Node) -> bool:
    return number.parent is not None and syntax.operator(number.parent) in ("", "==", "!=")


def _numbers_compared_with(value: Node, file: CppFile) -> Iterator[Node]:
    """Follows the value through casts, and into a local variable."""
    user = value.parent
    if user is None:
        return
    if user.type == "parenthesized_expression" or syntax.cast_parts(user):
        yield from _numbers_compared_with(user, file)
    elif user.type == "argument_list" and user.parent and syntax.cast_parts(user.parent):
        yield from _numbers_compared_with(user.parent, file)
    elif user.type == "init_declarator":
        for use in _uses_of_copy(user, file):
            yield from _numbers_compared_with(use, file)
    else:
        for other in _counterparts(user, value):
            if file.values.integer(other) is not None:
                yield other


def _uses_of_copy(declarator: Node, file: CppFile) -> Iterator[Node]:
    """Those of a variable that keeps the value that it starts with."""
    name = field(declarator, "declarator")
    if name is None:
        return
    for symbol in file.resolve(name).symbols:
        if not any(file.values.assignments(symbol)):
            yield from (use for use in file.values.uses(symbol) if use.start_byte > declarator.end_byte)


def _counterparts(user: Node, value: Node) -> Iterator[Node]:
    """The other side of a comparison, or the labels of a `switch`."""
    if user.type == "binary_expression" and syntax.operator(user) in arithmetic.COMPARISONS:
        yield from (side for side in user.named_children if side != value)
    elif user.type == "condition_clause" and user.parent and user.parent.type == "switch_statement":
        yield from _case_labels(user.parent)


def _case_labels(switch: Node) -> Iterator[Node]:
    body = field(switch, "body")
    if body is None:
        return
    for case in body.named_children:
        label = field(case, "value")
        if label and case.type == "case_statement":
            yield label
