"""Whether the compiler makes code of a place for one GPU. Only then does it miss a builtin or an instruction."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from portfix.api import CppFile, Macro, Node, RocmRange, Spanned, Token, Truth, field, syntax
from portfix.languages.cpp.preprocessing.definitions import may_define_function
from portfix.languages.cpp.preprocessing.platform import Platform

from .built_for import gpus_of, is_chosen_by_gpu

_MOST_STEPS = 200
_CHOICES = ("if_statement", "conditional_expression", "switch_statement")
_TELL_THE_GPU = ("__builtin_amdgcn_processor_is", "__builtin_amdgcn_is_invocable", "warpSize", "wavefrontsize")


def is_live_on(gpu: str, where: Spanned, file: CppFile) -> Truth:
    """In the device pass of the newest release that is aimed at, which knows the most GPUs."""
    return file.is_live(where, _device_pass(file.amd, gpu))


@cache
def _device_pass(amd: Platform, gpu: str) -> Platform:
    newest = amd.target.rocm.last
    target = replace(amd.target, rocm=RocmRange(newest, newest), architectures=frozenset({gpu}))
    return replace(amd, target=target).in_pass(is_device=True)


def is_refused(gpu: str, file: CppFile) -> bool:
    """Whether an `#error` says that a file is not for a GPU."""
    return any(
        directive.keyword == "error" and is_live_on(gpu, directive, owner) is Truth.YES
        for owner in (file, *file.headers)
        for directive in owner.outline.directives
    )


class Emission:
    """One question. It follows macros and functions to a kernel, and says no wherever it cannot be sure."""

    def __init__(self, gpu: str) -> None:
        self._gpu = gpu
        self._visited: set[object] = set()

    def reaches(self, where: Spanned, file: CppFile) -> bool:
        place = file.path, where.start_byte
        if place in self._visited or len(self._visited) > _MOST_STEPS or not is_live_on(self._gpu, where, file):
            return False
        self._visited.add(place)
        node = file.trees.node_at(where)
        if node is None or _may_be_discarded(node, file):
            return False
        if macro := file.macro_around(where):
            return any(self.reaches(use, user) for user, use in _expansions(macro, file))
        function = syntax.enclosing(node, "function_definition")
        return function is not None and self._is_emitted(function, file)

    def _is_emitted(self, function: Node, file: CppFile) -> bool:
        if any("target" in file.text(item) for item in file.qualifiers_of(function)):
            return False  # The attribute gives it features of its own.
        is_template = syntax.enclosing(function, "template_declaration") is not None
        is_kernel = "__global__" in file.specifiers(function)
        # Host code counts, as it instantiates the kernels that it launches.
        if not is_template and (is_kernel or file.runs_on_device(field(function, "body") or function) is Truth.NO):
            return self._is_built(file)
        return any(self.reaches(use, user) for user, use in self._uses(function, file))

    def _is_built(self, file: CppFile) -> bool:
        if not file.is_header:
            return self._gpu in gpus_of(file) and not is_chosen_by_gpu(file) and not is_refused(self._gpu, file)
        if file.path in self._visited:
            return False
        self._visited.add(file.path)
        includes = ((file.owner_of(include), include) for include in file.project.graph.includers(file.path))
        return any(is_live_on(self._gpu, include, user) and self._is_built(user) for user, include in includes)

    def _uses(self, function: Node, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
        """None if the name has overloads or specializations, since one of those may be meant."""
        name = syntax.function_name(function)
        if name is None or name.template_arguments or _is_in_specialization(function):
            return
        word = name.parts[-1]
        for user in (file, *file.includers):
            if not user.holds_in_code(word.encode()):
                continue
            visible = (item for owner in (user, *user.headers) for item in self._definitions(word, owner))
            if len(list(visible)) == 1:
                yield from ((user, use) for use in user.mentions(word) if not _is_declared(use))

    def _definitions(self, word: str, file: CppFile) -> Iterator[Node]:
        def search() -> list[Node]:
            if not may_define_function(file.outline, word):
                return []
            return [name for name in file.mentions(word) if _is_declared(name) and _has_body(name)]

        defined = file.memo((Emission, word), search)
        return (name for name in defined if is_live_on(self._gpu, name, file).possible)


def _expansions(macro: Macro, file: CppFile) -> Iterator[tuple[CppFile, Token]]:
    for user in (file, *file.includers):
        for use in user.words(macro.name):
            if macro in user.macros_at(macro.name, use):
                yield user, use


def _is_declared(name: Node) -> bool:
    return name.parent is not None and name.parent.type == "function_declarator"


def _has_body(name: Node) -> bool:
    owner = syntax.enclosing(name, "function_definition", "declaration", "field_declaration")
    return owner is not None and owner.type == "function_definition"


def _is_in_specialization(function: Node) -> bool:
    owner = field(syntax.enclosing(function, "struct_specifier", "class_specifier"), "name")
    return owner is not None and owner.type == "template_type"


def _may_be_discarded(node: Node, file: CppFile) -> bool:
    """Whether a choice that the compiler makes stands round a node."""
    for parent in syntax.ancestors(node):
        condition = field(parent, "condition") if parent.type in _CHOICES else None
        if condition is None or condition.end_byte > node.start_byte:
            continue
        if any(child.type == "constexpr" for child in parent.children):
            return True
        value = field(condition, "value") or condition
        if file.values.is_constant(value) or any(word in file.text(value) for word in _TELL_THE_GPU):
            return True
    return False
