import re
from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    CppProject,
    CppType,
    Edit,
    Example,
    Finding,
    Fix,
    Node,
    Source,
    Token,
    field,
    lexer,
    syntax,
)

from .vectors import lone_argument, may_use_vectors

_INDICES = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_WHOLE = [re.compile(rb"%b(?!\s*+\.)" % name.encode()) for name in _INDICES]


class BuiltinIndexType(CppCodemod):
    """`threadIdx`, `blockIdx`, `blockDim` or `gridDim` is used as a `uint3`.

    On HIP each has a type of its own, which converts to `dim3` but not to `uint3`. The fix builds the `uint3`
    from the components.
    """

    name = "builtin-index-type"
    group = "vector"
    needless_with_toolkit = True
    triggers = tuple(name.encode() for name in _INDICES)
    diagnostics = (
        "no viable conversion from 'const __hip_builtin_threadIdx_t' to 'uint3' "
        "(aka 'HIP_vector_type<unsigned int, 3>')",
    )
    commit = """Build uint3 from the components of a thread's index

    The components are the same values on both vendors.
    """
    examples = (
        Example(
            "__device__ uint3 where() { return blockIdx; }",
            "__device__ uint3 where() { return make_uint3(blockIdx.x, blockIdx.y, blockIdx.z); }",
        ),
        Example.clean("__device__ dim3 where() { return blockIdx; }"),
    )

    @staticmethod
    def may_find(source: Source, project: CppProject) -> bool:
        return any(pattern.search(source.text) for pattern in _WHOLE)

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for word in (word for word in _used_whole(file) if _may_be_converted(word, file)):
            node = file.trees.node_at(word)
            name = syntax.whole_name(node) if node and node.type in ("identifier", "type_identifier") else None
            target = _wanted(name, file) if name and file.refers_to(name, word.text) else None
            if name and target and target.is_a("uint3") and file.runs_on_device(name).possible:
                built = f"make_uint3({', '.join(f'{file.text(name)}.{part}' for part in 'xyz')})"
                fix = Fix.safe(Edit.replace(name, built), title="Build the `uint3` from the components")
                yield self.finding(name, f"`{word.text}` does not convert to `uint3` on HIP", fix=fix)
            elif (
                name and name.parent and _is_address_of_a_vector(name.parent, file) and file.refers_to(name, word.text)
            ):
                advice = "Copy its components into a variable, and take the address of that"
                yield self.finding(
                    name, f"on HIP, `&{word.text}` points to neither a `uint3` nor a `dim3`", advice=advice
                )

    def suspects(self, file: CppFile) -> Iterator[Token]:
        lines = ((word, file.source.line_at(word.start_byte)) for word in _used_whole(file))
        return (word for word, line in lines if any(file.words("uint3", line)) and may_use_vectors(file))


def _used_whole(file: CppFile) -> Iterator[Token]:
    code = file.outline.code
    words = (word for name in _INDICES for word in file.words(name))
    return (word for word in words if not code.startswith(b".", lexer.skip_space(code, word.end_byte)))


def _may_be_converted(word: Token, file: CppFile) -> bool:
    """Members and variables are often named `gridDim` too, and are no reason to parse."""
    before = file.outline.statement_before(word.start_byte).rstrip()
    if before.endswith((b".", b"->", b"dim3")):
        return False
    return before.endswith((b"&", b"*", b"::")) or any(map(file.is_named_near, (b"uint3", b"HIP_vector_type")))


def _is_address_of_a_vector(node: Node, file: CppFile) -> bool:
    target = file.expected_type(node) if node.type == "pointer_expression" else None
    return bool(target and target.pointee and target.pointee.is_a("uint3", "dim3"))


def _wanted(name: Node, file: CppFile) -> CppType | None:
    value = syntax.with_parentheses(name)
    parent = value.parent
    declarator = syntax.enclosing(name, "function_declarator")
    if declarator and lone_argument(declarator) == name:
        return file.types.named(field(declarator.parent, "type"))
    if parent and parent.type == "initializer_list" and parent.named_child_count == 1:
        return file.expected_type(value) or file.expected_type(parent)
    if parent and parent.type == "binary_expression":
        other = next(side for side in parent.named_children if side != value)
        # Between two of them, the project's operator may be one for `dim3`.
        return None if syntax.spelling(other) in _INDICES else file.type_of(other)
    return file.expected_type(value)
