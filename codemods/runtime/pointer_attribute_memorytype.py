from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Node, RocmRange, Severity, field, syntax
from portfix.core.model import Spanned

from ..analyses.api_calls import member_accesses, member_of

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
    chains = (branch.conditional.branches for branch in file.outline.branches_around(access.start_byte))
    return any("_VERSION" in token.text for chain in chains for item in chain for token in item.directive.tokens)


def _is_equality(number: Node) -> bool:
    return number.parent is not None and syntax.operator(number.parent) in ("", "==", "!=")


def _numbers_compared_with(value: Node, file: CppFile) -> Iterator[Node]:
    """Follows the value through casts, and into a local variable."""
    user = value.parent
    if user is None:
        return
    others: list[Node | None] = []
    if user.type == "parenthesized_expression" or syntax.cast_parts(user):
        yield from _numbers_compared_with(user, file)
    elif user.type == "argument_list" and user.parent and syntax.cast_parts(user.parent):
        yield from _numbers_compared_with(user.parent, file)
    elif user.type == "init_declarator" and (name := field(user, "declarator")):
        for symbol in file.resolve(name).symbols:
            if not any(file.values.assignments(symbol)):
                for use in file.values.uses(symbol):
                    yield from _numbers_compared_with(use, file) if use.start_byte > user.end_byte else ()
    elif user.type == "binary_expression" and syntax.operator(user) in ("==", "!=", "<", "<=", ">", ">="):
        others = [side for side in user.named_children if side != value]
    elif user.type == "condition_clause" and user.parent and user.parent.type == "switch_statement":
        body = field(user.parent, "body")
        others = [field(case, "value") for case in body.named_children if case.type == "case_statement"] if body else []
    yield from (other for other in others if other and file.values.integer(other) is not None)
