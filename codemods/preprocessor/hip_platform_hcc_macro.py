from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Directive, Edit, Example, Finding, Fix, Macro, RocmRange

from ..analyses.build_scripts import build_says

_RENAMED = {"__HIP_PLATFORM_HCC__": "__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_NVCC__": "__HIP_PLATFORM_NVIDIA__"}
# A test that also names one of these holds without the old macro.
_STAND_INS = {
    "__HIP_PLATFORM_HCC__": {"__HIP_PLATFORM_AMD__", "__HIP__", "__HIPCC__", "USE_ROCM"},
    "__HIP_PLATFORM_NVCC__": {"__HIP_PLATFORM_NVIDIA__", "__NVCC__", "__CUDACC__"},
}


class HipPlatformHccMacro(CppCodemod):
    """A platform macro is tested that ROCm 6 no longer defines.

    `__HIP_PLATFORM_HCC__` became `__HIP_PLATFORM_AMD__`, and `__HIP_PLATFORM_NVCC__` became
    `__HIP_PLATFORM_NVIDIA__`. ROCm 5.7 has all four. From 6 on a test of an old name is silently false, so
    AMD takes the branch that was written for NVIDIA.
    """

    name = "hip-platform-hcc-macro"
    group = "preprocessor"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=6")
    triggers = tuple(name.encode() for name in _RENAMED)
    reports_unparsed = False
    commit = """Test the platform macros that ROCm 6 defines

    ROCm 5.7 defines both names, so it takes the branch that it took, and later releases now do too.
    """
    examples = (
        Example(
            "#ifdef __HIP_PLATFORM_HCC__\n#define LANES 64\n#endif",
            "#ifdef __HIP_PLATFORM_AMD__\n#define LANES 64\n#endif",
        ),
        Example.clean("#if defined(__HIP_PLATFORM_HCC__) || defined(__HIP_PLATFORM_AMD__)\n#define LANES 64\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for directive in file.outline.directives:
            if not isinstance(directive, Macro) and directive not in file.outline.opened_by:
                continue
            tokens = directive.body_tokens if isinstance(directive, Macro) else directive.tokens
            for token in tokens:
                new = _RENAMED.get(token.text)
                if new and not _is_supplied(token.text, file) and not _has_stand_in(token.text, directive, file):
                    because = "it switches on code that ROCm 6 and later have not been compiling"
                    fix = Fix.unsafe(Edit.replace(token, new), title=f"Test `{new}`", because=because)
                    yield self.finding(token, f"`{token.text}` is not defined from ROCm 6 on", fix=fix)


def _is_supplied(name: str, file: CppFile) -> bool:
    """Whether the project defines the old name itself."""
    is_set = any(define.partition("=")[0] == name for define in file.settings.defines)
    is_set = is_set or build_says(file, rf"""(-D|\(["']|definitions\([^)]*|COMPILE_DEFINITIONS\s[^)]*){name}""")
    # A definition under `#ifndef` of the same name counts as another platform's.
    return is_set or bool(file.macros_named(name)) or name in file.preprocessed().macros.foreign


def _has_stand_in(name: str, directive: Directive, file: CppFile) -> bool:
    words = {token.text for token in directive.tokens}
    is_either = bool(words & {"||", "or"}) != bool(words & {"!", "not"})
    if _RENAMED[name] in words or (is_either and words & _STAND_INS[name]):
        return True
    branch = file.outline.opened_by.get(directive)
    chain = branch.conditional.branches if branch else []
    return any(token.text == _RENAMED[name] for other in chain for token in other.directive.tokens)
