import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Include, Node, RocmRange, field, syntax

from ..analyses.branches.conditions import condition_tokens

_HEADERS = ("cuda_bf16.h", "hip/hip_bf16.h")
_SOURCES_FOR_THE_HOST = (".cpp", ".cc", ".cxx")
_DECLARED_AS = {
    "__nv_bfloat16": "__hip_bfloat16",
    "__hip_bfloat16": "__hip_bfloat16",
    "__nv_bfloat162": "__hip_bfloat162",
    "__hip_bfloat162": "__hip_bfloat162",
}
_NAME_FROM_THE_HEADER = re.compile(rb"\b__\w*bfloat16\w*")
_ON_AMDS_HOST = "#if defined(__HIP_PLATFORM_AMD__) && !defined(__HIP__)"
_ADVICE = "Use `at::BFloat16` here, or move the code into a `.cu` file"
_EXTENSION = {"setup.py": "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('k', ['op.cpp', 'k.cu'])"}


class Bf16InBinding(CppCodemod):
    """A C++ source of a PyTorch extension includes the header for bfloat16, which g++ cannot compile on ROCm.

    PyTorch gives a `.cpp` file to the host's compiler. g++ takes CUDA's `cuda_bf16.h`, but HIP's `hip_bf16.h` is
    written for clang.

    A binding mostly just passes pointers on to the kernels. Then the fix declares the type for g++, in the header's
    place. A project that builds for AMD already is taken to have chosen a compiler that can read the header.
    """

    name = "bf16-in-binding"
    group = "pytorch"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=6.4")
    triggers = (b"_bf16.h",)
    reports_unparsed = False
    checks_strings = False
    commit = """Keep HIP's header for bfloat16 from g++

    These sources only pass pointers on, for which a declaration is enough. NVIDIA's build includes what it did.
    """
    examples = (
        Example(
            """
            #include <cuda_bf16.h>
            void launch(const __nv_bfloat16* in);
            """,
            """
            #if defined(__HIP_PLATFORM_AMD__) && !defined(__HIP__)
            struct __hip_bfloat16;  // g++ cannot compile HIP's header.
            #else
            #include <cuda_bf16.h>
            #endif
            void launch(const __nv_bfloat16* in);
            """,
            file="op.cpp",
            beside=_EXTENSION,
        ),
        Example("#include <cuda_bf16.h>\nvoid launch(__nv_bfloat16 scale);", file="op.cpp", beside=_EXTENSION),
        Example("#include <cuda_bf16.h>\n__nv_bfloat16 scale;", is_clean=True, file="k.cu", beside=_EXTENSION),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if file.path.suffix not in _SOURCES_FOR_THE_HOST or file.settings.is_ported or not file.is_hipified_by_torch:
            return
        for include in file.outline.includes:
            if include.name in _HEADERS and file.is_live(include).possible and not _is_only_for_hipcc(include, file):
                fix = _fix(include, file)
                message = "PyTorch gives this file to g++, which cannot compile HIP's `hip_bf16.h`"
                yield self.finding(include.argument, message, fix=fix, advice="" if fix else _ADVICE)


def _is_only_for_hipcc(include: Include, file: CppFile) -> bool:
    return any(token.text in ("__HIP__", "__HIPCC__", "__clang__") for token in condition_tokens(include, file))


def _fix(include: Include, file: CppFile) -> Fix | None:
    """None if the file needs more than pointers to the types."""
    names = sorted({name.decode() for name in _NAME_FROM_THE_HEADER.findall(file.outline.code)})
    if not all(name in _DECLARED_AS and _is_only_pointed_to(name, file, set()) for name in names):
        return None
    line, indent = file.source.line_at(include.start_byte), file.source.indent_at(include.start_byte)
    types = dict.fromkeys(_DECLARED_AS[name] for name in names or ["__nv_bfloat16"])
    declarations = " ".join(f"struct {name};" for name in types)
    lines = (_ON_AMDS_HOST, f"{declarations}  // g++ cannot compile HIP's header.", "#else")
    opening = Edit.before(line, "".join(f"{indent}{text}\n" for text in lines))
    return Fix.safe(opening, Edit.after(line, f"\n{indent}#endif"), title="Only declare the type for g++")


def _is_only_pointed_to(name: str, file: CppFile, seen: set[str]) -> bool:
    """Whether each use of a type, and of its aliases, makes a pointer type of it."""
    seen.add(name)
    for mention in file.mentions(name):
        alias = _alias_declared_at(mention)
        if alias is None and not file.outline.code[mention.end_byte :].lstrip().startswith(b"*"):
            return False
        if alias is not None and alias not in seen and not _is_only_pointed_to(alias, file, seen):
            return False
    return True


def _alias_declared_at(mention: Node) -> str | None:
    """`bf`, for either name in `using bf = __nv_bfloat16;`."""
    declaration = syntax.enclosing(mention, "alias_declaration", "type_definition")
    name = field(declaration, "name") or field(declaration, "declarator")
    return syntax.spelling(name) if name and name.type == "type_identifier" else None
