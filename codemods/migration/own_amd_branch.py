from collections.abc import Iterator

from portfix.api import Branch, Conditional, CppCodemod, CppFile, Example, Finding, Fix, Span, Truth
from portfix.toolkit.hip_macros import MARK

from ..analyses.branches.wave_signs import sign_of_the_wave
from ..analyses.branches.widening import extended
from . import AS_CUDA

_STAYING = ("__HIP__", "USE_ROCM")
_OF_NVCC = ("__NVCC__", "__CUDACC__")
_BY_HAND = f"Leave the branch out where `{MARK}` is defined, or compile the tree as HIP with `portfix migrate --as-hip`"
_STALE = "Run `portfix migrate` again, or compile the tree as HIP with `portfix migrate --as-hip`"


class OwnAmdBranch(CppCodemod):
    """The toolkit takes a branch that the project wrote for AMD's whole wave, and gives it a warp of 32 lanes.

    The toolkit hides HIP's macros, so most such branches are not compiled. Two macros have to stay: `__HIP__`, which
    portfix's own fixes test, and `USE_ROCM` in a PyTorch extension. A branch under one of them is reported if it counts
    on 64 lanes, works on the hardware's wave, or asks a hidden macro which pass it is in. So is one that stands right
    beside its twin for `__NVCC__` or `__CUDACC__`, since the toolkit takes both.

    The fix has the toolkit compile NVIDIA's branch. It is unsafe if that holds assembly, which may have no
    translation. To keep the project's own port instead, run `portfix migrate --as-hip`.
    """

    name = "own-amd-branch"
    group = "migration"
    needs_migration = True
    triggers = (b"#",)
    reports_unparsed = False
    checks_strings = False
    commit = """Have the toolkit compile NVIDIA's branch

    Its warp has 32 lanes on every GPU. nvcc and a plain HIP build take the branches that they took.
    """
    examples = (
        Example(
            "#ifdef __HIP__\n#define LANES 64\n#else\n#define LANES 32\n#endif",
            "#if defined(__HIP__) && !defined(PORTFIX_TOOLKIT)\n#define LANES 64\n#else\n#define LANES 32\n#endif",
            beside=AS_CUDA,
        ),
        Example(
            "#ifdef __NVCC__\ncudaError_t last;\n#endif\n#ifdef __HIP__\nhipError_t last;\n#endif",
            "#ifdef __NVCC__\ncudaError_t last;\n#endif\n"
            "#if defined(__HIP__) && !defined(PORTFIX_TOOLKIT)\nhipError_t last;\n#endif",
            beside=AS_CUDA,
        ),
        Example("#ifdef __HIP__\n#define UNROLL 4\n#else\n#define UNROLL 8\n#endif", is_clean=True, beside=AS_CUDA),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not (file.compat and file.compat.has_dialect):
            return
        for chain in file.outline.conditionals:
            if _liveness(chain.branches[0].parent, file, on_amd=False).possible:
                yield from self._check_chain(chain, file, file.compat.hides_hip)

    def _check_chain(self, chain: Conditional, file: CppFile, hides_hip: bool) -> Iterator[Finding]:
        for branch in chain.branches:
            message = _trouble_with(branch, file) if _is_for_amd(branch, file) else None
            if message is None or not file.is_compiled(file.nvidia):
                continue
            fix = _taking_nvidias(branch, file) if hides_hip else None
            if fix:
                yield self.finding(branch.directive, message, fix=fix)
            else:
                yield self.finding(branch.directive, message, advice=_BY_HAND if hides_hip else _STALE)


def _trouble_with(branch: Branch, file: CppFile) -> str | None:
    sign = sign_of_the_wave(branch, file)
    if sign:
        return f"the toolkit takes this branch with a warp of 32 lanes, but it {sign}"
    if any(_is_twin_for_nvcc(chain, branch.conditional, file) for chain in file.outline.conditionals):
        return "the toolkit takes both this branch and the one for nvcc beside it"
    return None


def _is_twin_for_nvcc(chain: Conditional, of_amd: Conditional, file: CppFile) -> bool:
    """As in `#ifdef __NVCC__ ... #endif #ifdef __HIP__ ... #endif`, where no compiler was meant to take both."""
    if len(chain.branches) > 1 or len(of_amd.branches) > 1 or chain is of_amd:
        return False
    branch = chain.branches[0]
    if not any(token.text in _OF_NVCC for token in branch.directive.tokens):
        return False
    first, second = sorted((chain, of_amd), key=lambda item: item.branches[0].start_byte)
    end, start = first.endif, second.branches[0].directive
    if end is None or end.end_byte > start.start_byte or file.tokens(Span(end.end_byte, start.start_byte)):
        return False
    is_only_for_nvcc = not any(token.text in _STAYING for token in branch.directive.tokens)
    return is_only_for_nvcc and _liveness(branch, file, on_amd=True).possible


def _liveness(branch: Branch | None, file: CppFile, on_amd: bool) -> Truth:
    if branch is None:
        return Truth.YES
    return file.is_live(Span(branch.start_byte, branch.start_byte), file.amd if on_amd else file.nvidia)


def _is_for_amd(branch: Branch, file: CppFile) -> bool:
    """Whether the toolkit may take it where nvcc would not."""
    on_amd, on_nvidia = _liveness(branch, file, on_amd=True), _liveness(branch, file, on_amd=False)
    if not on_nvidia.possible:
        return on_amd.possible
    names_amd = any(token.text in _STAYING for token in branch.directive.tokens)
    return names_amd and on_amd is Truth.YES and on_nvidia is Truth.MAYBE


def _taking_nvidias(branch: Branch, file: CppFile) -> Fix | None:
    if _liveness(branch, file, on_amd=False).possible:
        return None  # A switch of the project's leads nvcc here too.
    others = [item for item in branch.conditional.branches if _liveness(item, file, on_amd=False).possible]
    if not any(other.start_byte < branch.start_byte for other in others):
        if branch.directive.keyword == "else":
            return None
        edits = extended(branch.directive, f"&& !defined({MARK})", file)
    elif file.holds(others[0], file.nvidia, {}) is Truth.YES:
        edits = extended(others[0].directive, f"|| defined({MARK})", file)
    else:
        return None
    fix = Fix.safe(*edits, title="Have the toolkit compile NVIDIA's branch")
    if any(token.text in ("asm", "__asm", "__asm__") for other in others for token in file.tokens(other)):
        return fix.unsafe_if("NVIDIA's branch holds assembly, which may have no translation")
    return fix
