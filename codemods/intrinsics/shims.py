"""A project's own definitions of functions that belong to CUDA or HIP."""

from portfix.api import CppFile, Kind, Symbol, Token, syntax


def global_functions(name: str, file: CppFile) -> list[Symbol]:
    """What one file declares under a name, outside any namespace, in code that AMD may compile."""
    # Parsing is the cost, and most files only call the function.
    if not any(_may_be_declared(word, file) for word in file.words(name)):
        return []
    return [
        symbol
        for symbol in file.names.top.symbols.get(name, ())
        if symbol.kind is Kind.FUNCTION and not symbol.namespace and file.is_live(symbol.node).possible
    ]


def _may_be_declared(word: Token, file: CppFile) -> bool:
    before = file.outline.code_without_directives[max(0, word.start_byte - 200) : word.start_byte].rstrip()
    return not before.endswith((b";", b"{", b"}", b"(", b"=", b",", b" return", b" else"))


def extends_cuda(symbol: Symbol) -> bool:
    """Whether a function is one more overload that hands on to CUDA's, and so does not stand in for them."""
    if symbol.kind is not Kind.FUNCTION or symbol.namespace != () or symbol.file.is_amd_only(symbol.node):
        return False
    return any(map(syntax.call_of, symbol.file.mentions(symbol.name, symbol.declaration)))


def is_supplied_from_outside(name: str, file: CppFile) -> bool:
    """Whether a definition may reach a file that does not include it: from an includer, or through `-include`."""

    def search() -> bool:
        owners = [other for other in file.project.containing(name, file) if other is not file and _defines(name, other)]
        if any(owner.is_header and not file.project.graph.includers(owner.path) for owner in owners):
            return True
        return bool(owners) and any(owner in (user, *user.headers) for user in file.includers for owner in owners)

    return file.memo(("supplied from outside", name), search)


def _defines(name: str, file: CppFile) -> bool:
    def search() -> bool:
        if any(macro.name == name and file.is_live(macro).possible for macro in file.outline.macros):
            return True
        return not all(map(extends_cuda, global_functions(name, file)))

    return file.memo(("defines", name), search)
