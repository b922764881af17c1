from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, RocmRange

from ..analyses.api_calls import member_accesses, member_of

_PROPERTIES = {"hipDeviceProp_t", "hipDeviceProp_tR0600", "cudaDeviceProp"}
_ADVICE = (
    'Compare the start of `gcnArchName`, as in `strncmp(p.gcnArchName, "gfx908", 6) == 0`: '
    "it may go on with `:sramecc+:xnack-`"
)


class DevicePropGcnArch(CppCodemod):
    """`hipDeviceProp_t::gcnArch` is gone in ROCm 6.

    A number cannot name gfx90a, so only the string `gcnArchName` is left, which 5.7 has too. There is no
    mechanical fix: an ordering such as `gcnArch >= 908` stands for some feature, and only its author knows which.
    """

    name = "deviceprop-gcnarch"
    group = "runtime"
    rocm = RocmRange.parse(">=6")
    triggers = (b"gcnArch", b"hipDeviceAttributeGcnArch")
    diagnostics = (
        "no member named 'gcnArch' in 'hipDeviceProp_tR0600'",
        "use of undeclared identifier 'hipDeviceAttributeGcnArch'",
    )
    examples = (
        Example("bool is_mi100(const hipDeviceProp_t& p) { return p.gcnArch == 908; }"),
        Example.clean('bool is_mi100(const hipDeviceProp_t& p) { return !strncmp(p.gcnArchName, "gfx908", 6); }'),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for access, owners in member_accesses("gcnArch", file):
            if not file.macros_at("gcnArch", access) and (owners & _PROPERTIES or not (owners or _has_own_field(file))):
                yield self.finding(member_of(access), "ROCm 6 removed `gcnArch`", advice=_ADVICE)
        for word in file.words("hipDeviceAttributeGcnArch"):
            if not file.macros_at(word.text, word):
                yield self.finding(word, f"ROCm 6 removed `{word.text}`", advice=_ADVICE)


def _has_own_field(file: CppFile) -> bool:
    """Unless the project declares one, a field of this name is HIP's, whatever it is read from."""
    parents = (name.parent for _, name in file.mentions_in_project("gcnArch"))
    return any(parent and parent.type == "field_declaration" for parent in parents)
