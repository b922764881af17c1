"""The options with which a HIP compiler compiles a source as nvcc would.

The stand-in, `portfix verify` and `portfix flags` all take them from `cuda_options`.
"""

from __future__ import annotations

from pathlib import Path

from . import block_limits, host, nvcc_options
from .request import Request

ENTRY = Path("portfix", "implicit.h")
"""What nvcc gives every source without an `#include`."""
LIBRARY_STANDARD = "-std=gnu++17"
"""ROCm's Thrust and CUB need it, and so do some of the toolkit's headers."""
BUILT_IN_FOLDER_OPTIONS = ("-internal-isystem", "-internal-externc-isystem")
"""With these, clang's driver hands its own folders to the front end."""
SYSTEM_FOLDER_OPTIONS = ("-isystem", *BUILT_IN_FOLDER_OPTIONS, "-idirafter")

# nvcc does not check in the host pass whom a kernel calls. Nor does it drop code that reads memory as another type,
# lacks a `return`, hands on a value that was never set, or converts a float that does not fit its integer.
_LIKE_NVCC = (
    "-fgpu-defer-diag",
    "-fno-strict-aliasing",
    "-fno-strict-return",
    "-Xclang",
    "-no-enable-noundef-analysis",
    "-ftrivial-auto-var-init=zero",
    "-fno-strict-float-cast-overflow",
)
# nvcc accepts all this, at most with a warning. HIP's status type is [[nodiscard]], and CUDA's is not.
_ACCEPTED = (
    "unknown-warning-option",
    "address-of-temporary",
    "c++11-narrowing",
    "c++14-extensions",
    "c++17-extensions",
    "cuda-compat",
    "deprecated-literal-operator",
    "dynamic-exception-spec",
    "missing-template-arg-list-after-template-kw",
    "error=parentheses",
    "error=return-mismatch",
    "pass-failed",
    "register",
    "reserved-user-defined-literal",
    "strict-primary-template-shadow",
    "unused-command-line-argument",
    "unused-result",
    "unused-value",
)
_DEBUGGING = ("-g", "-g1", "-g2", "-g3", "-ggdb", "-ggdb3")
_BEFORE_17 = ("98", "03", "0x", "11", "1y", "14")
_HOST_VERSION = {
    "__GNUC__": "PORTFIX_GNUC",
    "__GNUC_MINOR__": "PORTFIX_GNUC_MINOR",
    "__GNUC_PATCHLEVEL__": "PORTFIX_GNUC_PATCHLEVEL",
}


def defaults(request: Request) -> list[str]:
    """nvcc's, where hipcc has others. They come first. `portfix flags` leaves them out: they would undo the user's."""
    return [f"-std={host.usual_standard(request)}", "-O0"]


def standard_before_17(request: Request) -> str | None:
    """The source's standard, if it is too old for some libraries."""
    standard = request.standard or host.usual_standard(request)
    return standard if is_before_17(standard) else None


def is_before_17(standard: str) -> bool:
    return standard.endswith(_BEFORE_17)


def cuda_options(request: Request, headers: Path, capability: int | None = None) -> list[str]:
    """`headers` is a toolkit's folder of them. A `capability` takes the place of the one that was asked for."""
    return [
        *_standard(request),
        "-fPIC",
        *_LIKE_NVCC,
        *(f"-Wno-{warning}" for warning in _ACCEPTED),
        *header_options(headers),
        *_macros(request, capability),
        *shared_macros(request),
        *_host_options(request),
        *_macros_of_the_host(request),
        *_device_options(request),
        *request.for_both,
        *request.for_hip,
        *map(_for_our_half, request.preprocessor),
    ]


def header_options(headers: Path) -> list[str]:
    """They suit a host compiler too. A system folder is searched last, so it shadows no header of the project's."""
    return [f"-I{headers / 'ahead'}", "-isystem", str(headers), "-include", str(headers / ENTRY)]


def shared_macros(request: Request) -> list[str]:
    """Those that the host's sources get too."""
    if request.settings.get("default_stream") == "per-thread":
        return ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1", "-DHIP_API_PER_THREAD_DEFAULT_STREAM"]
    return []


def notes(request: Request) -> list[str]:
    """What `cuda_options` has left out."""
    return ["-Werror is not applied to CUDA sources"] if "-Werror" in request.for_host else []


def _standard(request: Request) -> list[str]:
    return [f"-std={request.standard}"] if request.standard else []


def _macros(request: Request, capability: int | None) -> list[str]:
    """Those that nvcc derives from its options. The toolkit's headers have the others."""
    macros = ["PORTFIX_HAS_OPTIONS", *request.macros]
    if request.is_on("device_debug") and "device_optimized" not in request.settings:
        macros.append("__CUDACC_DEBUG__")
    architecture = request.architecture
    if capability:
        macros.append(f"PORTFIX_CAPABILITY={capability}")
    elif architecture:
        macros.append(f"PORTFIX_CAPABILITY={architecture.capability}")
        if architecture.variant:
            macros.append("PORTFIX_FAMILY_SPECIFIC")
        if architecture.variant == "a":
            macros += ["PORTFIX_GPU_SPECIFIC", f"__CUDA_ARCH_FEAT_SM{architecture.capability}_ALL"]
    return [f"-D{macro}" for macro in macros]


def _host_options(request: Request) -> list[str]:
    options = ["-Xarch_host", "-fwrapv"]  # g++ lets sums wrap where clang deletes the code.
    given = [option for option in request.host_options if not option.startswith("-std=")]
    # -Werror was chosen for another compiler's warnings.
    options += [option for option in nvcc_options.for_the_host_pass(given) if option != "-Werror"]
    if "-Wconversion" in given and "-Wsign-conversion" not in given:
        options.append("-Wno-sign-conversion")  # To g++, the one does not include the other.
    openmp_header = host.openmp_header()
    if openmp_header:
        options.append(f"-idirafter{openmp_header.parent}")  # nvcc finds it among the headers of GCC.
    return options


def _macros_of_the_host(request: Request) -> list[str]:
    """nvcc has the host's compiler preprocess both passes."""
    predefined = host.predefined_macros(request)
    options = [f"-D{own}={predefined[name]}" for name, own in _HOST_VERSION.items() if name in predefined]
    if "-fopenmp" in request.for_host and "_OPENMP" in predefined:
        options += ["-U_OPENMP", f"-D_OPENMP={predefined['_OPENMP']}"]
    return options


def _device_options(request: Request) -> list[str]:
    options = [*nvcc_options.OPTIMIZED_DEVICE, *request.arithmetic.hip_options()]
    if request.is_on("device_debug") or any(option in _DEBUGGING for option in request.for_host):
        options += ["-Xarch_device", "-gline-tables-only"]  # With them, `portfix run` shows the line of a fault.
    if request.is_on("limits_registers"):  # On NVIDIA, that lets a large kernel have a large block.
        options.append(f"{block_limits.DEFAULT_BOUND}=1024")
    if request.is_relocatable:
        options += ["-fgpu-rdc", "--no-offload-new-driver"]
    if request.settings.get("default_stream") == "per-thread":
        options.append("-fgpu-default-stream=per-thread")
    return options


def _for_our_half(word: str) -> str:
    """The toolkit's half type goes by CUDA's switches."""
    return word.replace("__HIP_NO_HALF", "__CUDA_NO_HALF")
