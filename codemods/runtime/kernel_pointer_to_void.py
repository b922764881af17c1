from collections.abc import Iterator
from pathlib import Path

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Kind,
    Node,
    Spanned,
    Symbol,
    cuda,
    field,
    load_table,
    syntax,
)

from .spellings import api_names, unaliased

_FUNCTIONS: dict[str, int] = load_table(Path(__file__).parent / "data" / "kernel_parameters.toml")
_PLACES = {vendor + name: place for name, place in _FUNCTIONS.items() for vendor in ("cuda", "hip")}
_DEEPEST_DEFINITION = 6


class KernelPointerToVoid(CppCodemod):
    """A kernel is passed where HIP takes only a `const void*`.

    CUDA has templates of `cudaFuncSetAttribute`, `cudaFuncGetAttributes`, `cudaFuncSetCacheConfig` and
    `cudaLaunchKernel` that take any kernel. HIP has only the C functions, and C++ does not turn a function
    into a `void*` unasked. The fix adds the cast that CUDA's templates make.
    """

    name = "kernel-pointer-to-void"
    group = "runtime"
    needless_with_toolkit = True
    triggers = tuple(name.encode() for name in _FUNCTIONS)
    diagnostics = tuple(f"no matching function for call to 'hip{name}'" for name in _FUNCTIONS)
    commit = """Cast kernels that are passed to the runtime

    It is the cast that CUDA's own templates make.
    """
    examples = (
        Example(
            """
            __global__ void work();
            int prefer(cudaFuncCache c) { return cudaFuncSetCacheConfig(work, c); }
            """,
            """
            __global__ void work();
            int prefer(cudaFuncCache c) { return cudaFuncSetCacheConfig(reinterpret_cast<const void*>(work), c); }
            """,
        ),
        Example.clean("cudaError_t prefer(const void* f, cudaFuncCache c) { return cudaFuncSetCacheConfig(f, c); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        names = (name for name in sorted(file.source.words_with(*self.triggers)) if _may_take_a_kernel(name, file))
        for call in file.calls(*names) if file.path.suffix != ".c" else ():
            for function in sorted(api_names(call, file) & _PLACES.keys())[:1]:
                for kernel in syntax.arguments(call)[_PLACES[function] :][:1]:
                    is_adapted = function in cuda.adapted() and file.is_supplied(function)
                    if not is_adapted and _is_function(kernel, file, _DEEPEST_DEFINITION):
                        yield self._report(function, call, kernel)

    def _report(self, function: str, call: Node, kernel: Node) -> Finding:
        message = f"on HIP `{function}` takes a kernel only as a `const void*`"
        if (name := syntax.callee_name(call)) and name.template_arguments:
            advice = "Drop the template arguments; cast the kernel to its own type, and then to `const void*`"
            return self.finding(kernel, message, advice=advice)
        fix = Fix.safe(*Edit.wrap(kernel, "reinterpret_cast<const void*>(", ")"), title="Cast it to `const void*`")
        return self.finding(kernel, message, fix=fix)

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        return (word for name in _PLACES for word in file.words(name))


def _may_take_a_kernel(name: str, file: CppFile) -> bool:
    """The driver's `cuLaunchKernel` does not, and is no reason to parse."""
    return not _PLACES.keys().isdisjoint(unaliased(name, file))


def _is_function(expression: Node | None, file: CppFile, depth: int) -> bool:
    """Whether an expression is visibly a function, or a pointer to one."""
    if expression is None or not depth:
        return False
    node = syntax.unparenthesized(expression)
    if cast := syntax.cast_parts(node):
        return _is_function_type(cast[0], file, depth)
    if node.type == "conditional_expression":
        return any(_is_function(field(node, side), file, depth) for side in ("consequence", "alternative"))
    if node.type in ("pointer_expression", "subscript_expression"):
        return _is_function(field(node, "argument"), file, depth)
    if node.type == "call_expression":
        callee = field(node, "function")
        return any(_returns_function(item, depth - 1) for item in (file.resolve(callee).symbols if callee else ()))
    if node.type == "field_expression":
        owner, member = file.type_of(field(node, "argument")), syntax.spelling(field(node, "field") or node)
        members = file.names.members(owner.definition, member).symbols if owner and owner.definition else ()
        return any(_holds_function(item, depth - 1) for item in members)
    if expansions := file.expansions(node):
        return any(_is_function(body, owner, depth - 1) for owner, body in expansions)
    if symbols := file.resolve(node).symbols:
        return any(_holds_function(item, depth - 1) for item in symbols)
    name = syntax.qualified_name(node)
    return name is not None and name.template_arguments is not None


def _holds_function(symbol: Symbol, depth: int) -> bool:
    file = symbol.file
    if symbol.kind is Kind.MACRO_PARAMETER:
        macro = file.macro_around(symbol.node)
        if macro is None or macro.parameters is None:
            return False
        return any(_is_function(item, user, depth) for user, item in file.arguments_for(macro, symbol.name))
    if symbol.kind is Kind.TEMPLATE_TYPE or _declares_function(symbol.declarator):
        return True
    if symbol.declaration.type == "alias_declaration":
        return _is_function_type(symbol.value, file, depth)
    specifier = field(symbol.declaration, "type")
    if specifier and specifier.type == "placeholder_type_specifier":
        value = field(symbol.declaration, "right") or symbol.initial_value
        return symbol.kind is not Kind.VARIABLE or _is_function(value, file, depth)
    return _is_function_type(specifier, file, depth)


def _returns_function(symbol: Symbol, depth: int) -> bool:
    specifier = field(symbol.declaration, "type")
    if specifier is None or specifier.type != "placeholder_type_specifier":
        return _is_function_type(specifier, symbol.file, depth)
    returns = syntax.descendants(symbol.declaration, "return_statement")
    return any(_is_function(syntax.first_child(item), symbol.file, depth) for item in returns if item.named_child_count)


def _is_function_type(node: Node | None, file: CppFile, depth: int) -> bool:
    if node is None or not depth:
        return False
    if node.type == "type_descriptor":
        return _declares_function(field(node, "declarator")) or _is_function_type(field(node, "type"), file, depth)
    if node.type == "decltype":
        return _is_function(syntax.first_child(node), file, depth)
    return any(_holds_function(symbol, depth - 1) for symbol in file.resolve(node).symbols)


def _declares_function(declarator: Node | None) -> bool:
    return any(node.type.endswith("function_declarator") for node in syntax.declarator_chain(declarator))
