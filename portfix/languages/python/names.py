"""What Python's names refer to, and what they are given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from portfix.languages.python import cst
from portfix.languages.python.parsing import ParsedModule

if TYPE_CHECKING:
    from libcst.metadata import Assignment, Scope


class Names:
    def __init__(self, file: ParsedModule) -> None:
        self._file = file

    @cached_property
    def _by_spelling(self) -> dict[str, list[cst.Name]]:
        found = defaultdict(list)
        for name in self._file.nodes(cst.Name):
            found[name.value].append(name)
        return found

    def scope(self, node: cst.CSTNode) -> Scope | None:
        scope: Scope | None = self._file.metadata(cst.metadata.ScopeProvider).get(node)
        return scope

    def scope_round(self, place: cst.CSTNode) -> Scope | None:
        """Also for a node to which libcst gives no scope of its own."""
        for node in (place, *self._file.ancestors(place)):
            if scope := self.scope(node):
                return scope
        return None

    def aliases_of(self, names: Iterable[str]) -> set[str]:
        """B, for each `import A as B` of one of the names."""
        imports = self._file.nodes(cst.ImportAlias)
        return {item.evaluated_alias for item in imports if item.evaluated_alias and item.evaluated_name in names}

    def qualified(self, node: cst.BaseExpression) -> set[str]:
        """The imported things that a name or an attribute may mean, also through `import *` and `cuda = torch.cuda`."""
        if isinstance(node, cst.Attribute):
            return {f"{base}.{node.attr.value}" for base in self.qualified(node.value)}
        if not isinstance(node, cst.Name):
            return set()
        scope = self.scope(node)
        if scope is None:
            return set()
        if not self._assignments(node):
            starred = (item for item in self._file.nodes(cst.ImportFrom) if isinstance(item.names, cst.ImportStar))
            return {f"{self._file.code(item.module)}.{node.value}" for item in starred if item.module}
        value = self.value(node)
        if isinstance(value, cst.Attribute) and not self._is_based_on_variable(value):
            return self.qualified(value)
        imported = cst.metadata.QualifiedNameSource.IMPORT
        return {item.name for item in scope.get_qualified_names_for(node) if item.source is imported}

    def _is_based_on_variable(self, node: cst.BaseExpression) -> bool:
        while isinstance(node, cst.Attribute):
            node = node.value
        return self.value(node) is not node

    def _assignments(self, name: cst.Name) -> list[Assignment]:
        scope = self.scope(name)
        if scope is None:
            return []
        return [item for item in scope[name.value] if isinstance(item, cst.metadata.Assignment)]

    def bindings(self, name: cst.Name) -> list[cst.CSTNode]:
        """Each target, parameter, import or definition that binds a name in its scope, in the order of the file."""
        return sorted({item.node for item in self._assignments(name)}, key=self._file.order)

    def uses(self, name: cst.Name) -> list[cst.Name]:
        """Each place that reads the variable or function which a name means, in the order of the file."""
        scopes = {item.scope for item in self._assignments(name)}
        bindings = set(self.bindings(name))
        return [
            other
            for other in self._by_spelling.get(name.value, ())
            if other not in bindings
            and self._is_reference(other)
            and scopes & {item.scope for item in self._assignments(other)}
        ]

    def uses_of_parameter(self, parameter: cst.Param) -> list[cst.Name]:
        names = self._by_spelling.get(parameter.name.value, ())
        return [name for name in names if self.is_read(name) and parameter in self.bindings(name)]

    def is_read(self, name: cst.Name) -> bool:
        """Whether a name reads a variable, and is no target, attribute or keyword."""
        is_imported = self._file.enclosing(name, cst.Import) or self._file.enclosing(name, cst.ImportFrom)
        return self._is_reference(name) and not is_imported and name not in self.bindings(name)

    def _is_reference(self, name: cst.Name) -> bool:
        match parent := self._file.parent(name):
            case cst.Attribute():
                return name is not parent.attr
            case cst.Arg():
                return name is not parent.keyword
            case cst.FunctionDef() | cst.Param():
                return name is not parent.name
        return not isinstance(parent, cst.ImportAlias | cst.NameItem)

    def assigned(self, binding: cst.CSTNode) -> cst.BaseExpression | None:
        """The right side, for the target of a plain assignment; or its part, in `a, b = 1, 2`."""
        parent = self._file.parent(binding)
        if isinstance(parent, cst.Element) and isinstance(targets := self._file.parent(parent), cst.Tuple | cst.List):
            values = self.assigned(targets)
            if not isinstance(values, cst.Tuple | cst.List) or len(values.elements) != len(targets.elements):
                return None
            is_plain = all(isinstance(item, cst.Element) for item in (*values.elements, *targets.elements))
            return values.elements[targets.elements.index(parent)].value if is_plain else None
        statement = self._file.parent(parent) if isinstance(parent, cst.AssignTarget) else parent
        return statement.value if isinstance(statement, cst.Assign | cst.AnnAssign | cst.NamedExpr) else None

    def value(self, node: cst.BaseExpression) -> cst.BaseExpression:
        """Follows names that are assigned just once. Anything else is its own value."""
        seen = set()
        while isinstance(node, cst.Name) and node not in seen:
            seen.add(node)
            bindings = self.bindings(node)
            if len(bindings) != 1:
                break
            node = self.assigned(bindings[0]) or node
        return node

    def latest(self, node: cst.BaseExpression) -> cst.BaseExpression:
        """As `value`, but also follows a name to the one of several assignments that must be the last before it."""
        seen = set()
        node = self.value(node)
        while isinstance(node, cst.Name) and node not in seen:
            seen.add(node)
            if binding := self._last_binding(node):
                node = self.assigned(binding) or node
            node = self.value(node)
        return node

    def _last_binding(self, name: cst.Name) -> cst.CSTNode | None:
        file, bindings = self._file, self.bindings(name)
        if len(bindings) < 2 or any(self.scope(item) is not self.scope(name) for item in bindings):
            return None
        own, start = file.enclosing(name, cst.Assign), file.order(name)
        earlier = [item for item in bindings if file.order(item) < start and not (own and own in file.ancestors(item))]
        line = file.enclosing(earlier[-1], cst.SimpleStatementLine) if earlier else None
        if line is None or not self.runs_before(line, name):
            return None
        return None if self._is_rebound_in_loop(name, line) else earlier[-1]

    def _is_rebound_in_loop(self, name: cst.Name, assignment: cst.CSTNode) -> bool:
        """Whether a loop that holds a name, but not the assignment before it, binds that name too."""
        file = self._file
        loops = {item for item in file.ancestors(name) if isinstance(item, cst.For | cst.While)}
        loops.difference_update(file.ancestors(assignment))
        return any(loops.intersection(file.ancestors(binding)) for binding in self.bindings(name))

    def runs_before(self, statement: cst.CSTNode, place: cst.CSTNode) -> bool:
        """Whether a statement stands before a place, in a block that the place is in."""
        block = self._file.parent(statement)
        if not isinstance(block, cst.Module | cst.IndentedBlock) or statement not in block.body:
            return False
        later = set(block.body[block.body.index(statement) + 1 :])
        return not later.isdisjoint(self._file.ancestors(place))

    def string(self, node: cst.BaseExpression | None) -> str | None:
        """The value of a constant string, also through a name."""
        value = self.value(node) if node else None
        try:
            text = value.evaluated_value if isinstance(value, cst.SimpleString | cst.ConcatenatedString) else None
        except SyntaxError:
            return None
        return text if isinstance(text, str) else None

    def function(self, callee: cst.BaseExpression) -> cst.FunctionDef | None:
        """The function of this file that a name means."""
        bindings = self.bindings(callee) if isinstance(callee, cst.Name) else []
        return bindings[0] if len(bindings) == 1 and isinstance(bindings[0], cst.FunctionDef) else None

    def _class_of(self, node: cst.Attribute) -> cst.ClassDef | None:
        """The class that `self`, `cls` or a class's name before the dot means."""
        if not isinstance(node.value, cst.Name):
            return None
        if node.value.value in ("self", "cls"):
            return self._file.enclosing(node, cst.ClassDef)
        return next((item for item in self.bindings(node.value) if isinstance(item, cst.ClassDef)), None)

    def members(self, node: cst.Attribute) -> list[cst.CSTNode]:
        """Each place that binds or reads the same member as `self.name`, in the class's body or through a dot."""
        owner = self._class_of(node)
        if owner is None:
            return []
        found: list[cst.CSTNode] = []
        for name in self._by_spelling[node.attr.value]:
            parent = self._file.parent(name)
            if isinstance(parent, cst.Attribute) and parent.attr is name:
                if self._class_of(parent) is owner:
                    found.append(parent)
            elif isinstance(parent, cst.FunctionDef) and parent.name is name:
                if self._file.enclosing(parent, cst.ClassDef) is owner:
                    found.append(parent)
            elif getattr(self.scope(name), "node", None) is owner:
                found.append(name)
        return found

    def function_or_method(self, callee: cst.BaseExpression) -> cst.FunctionDef | None:
        members = self.members(callee) if isinstance(callee, cst.Attribute) else ()
        return next((item for item in members if isinstance(item, cst.FunctionDef)), self.function(callee))

    def returned(self, function: cst.FunctionDef) -> list[cst.BaseExpression | None]:
        returns = self._file.nodes(cst.Return)
        return [item.value for item in returns if self._file.enclosing(item, cst.FunctionDef) is function]

    def calls(self, *last_names: str) -> Iterator[cst.Call]:
        wanted = {*last_names, *self.aliases_of(last_names)}
        for call in self._file.nodes(cst.Call):
            name = call.func.attr if isinstance(call.func, cst.Attribute) else call.func
            if isinstance(name, cst.Name) and name.value in wanted:
                yield call

    def callers(self, function: cst.FunctionDef) -> Iterator[cst.Call]:
        return (call for call in self.calls(function.name.value) if self.function(call.func) is function)

    def passed_for(self, parameter: cst.Param) -> list[cst.BaseExpression | None]:
        """What each call in this file gives a parameter."""
        function = self._file.enclosing(parameter, cst.FunctionDef)
        if function is None or parameter.star in ("*", "**"):
            return []
        positional = [*function.params.posonly_params, *function.params.params]
        position = positional.index(parameter) if parameter in positional else None
        calls = self.callers(function)
        return [self._file.argument(call, parameter.name.value, position) or parameter.default for call in calls]


class NamedModule(ParsedModule):
    """A module whose names can be looked up."""

    @cached_property
    def names(self) -> Names:
        return Names(self)

    def refers_to(self, node: cst.BaseExpression, *full_names: str) -> bool:
        """Whether a name or an attribute means something imported, such as `torch.version.cuda`."""
        return not self.names.qualified(node).isdisjoint(full_names)

    def calls(self, *last_names: str) -> Iterator[cst.Call]:
        """The calls of functions with any of these names, also where they are imported under another."""
        return self.names.calls(*last_names)
