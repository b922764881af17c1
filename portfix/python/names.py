"""What Python's names refer to, and what they are given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from portfix.python import cst

if TYPE_CHECKING:
    from libcst.metadata import Assignment, Scope

    from portfix.python.file import PythonFile


class Names:
    def __init__(self, file: PythonFile) -> None:
        self._file = file

    def scope(self, node: cst.CSTNode) -> Scope | None:
        scope: Scope | None = self._file.metadata(cst.metadata.ScopeProvider).get(node)
        return scope

    def aliases_of(self, names: Iterable[str]) -> set[str]:
        """B, for each `import A as B` of one of the names."""
        imports = self._file.nodes(cst.ImportAlias)
        return {item.evaluated_alias for item in imports if item.evaluated_alias and item.evaluated_name in names}

    def qualified(self, node: cst.BaseExpression) -> set[str]:
        """The imported things that a name or an attribute may mean, also through `import *` and `cuda = torch.cuda`."""
        if isinstance(node, cst.Attribute):
            return {f"{base}.{node.attr.value}" for base in self.qualified(node.value)}
        scope = self.scope(node) if isinstance(node, cst.Name) else None
        if scope is None or not isinstance(node, cst.Name):
            return set()
        if not self._assignments(node):
            starred = (item for item in self._file.nodes(cst.ImportFrom) if isinstance(item.names, cst.ImportStar))
            return {f"{self._file.code(item.module)}.{node.value}" for item in starred if item.module}
        if isinstance(value := self.value(node), cst.Attribute) and not self._is_based_on_variable(value):
            return self.qualified(value)
        imported = cst.metadata.QualifiedNameSource.IMPORT
        return {item.name for item in scope.get_qualified_names_for(node) if item.source is imported}

    def _is_based_on_variable(self, node: cst.BaseExpression) -> bool:
        while isinstance(node, cst.Attribute):
            node = node.value
        return self.value(node) is not node

    def _assignments(self, name: cst.Name) -> list[Assignment]:
        scope = self.scope(name)
        return [item for item in (scope[name.value] if scope else ()) if isinstance(item, cst.metadata.Assignment)]

    def bindings(self, name: cst.Name) -> list[cst.CSTNode]:
        """Each target, parameter, import or definition that binds a name in its scope, in the order of the file."""
        return sorted((item.node for item in self._assignments(name)), key=self._file.span)

    def uses(self, name: cst.Name) -> list[cst.Name]:
        """Each place that reads the variable or function which a name means, in the order of the file."""
        scopes = {item.scope for item in self._assignments(name)}
        bindings = set(self.bindings(name))
        return [
            other
            for other in self._file.nodes(cst.Name)
            if other.value == name.value
            and other not in bindings
            and self._is_reference(other)
            and scopes & {item.scope for item in self._assignments(other)}
        ]

    def _is_reference(self, name: cst.Name) -> bool:
        parent = self._file.parent(name)
        is_label = (isinstance(parent, cst.Attribute) and parent.attr is name) or (
            isinstance(parent, cst.Arg) and parent.keyword is name
        )
        return not is_label and not isinstance(parent, cst.FunctionDef | cst.Param | cst.ImportAlias | cst.NameItem)

    def assigned(self, binding: cst.CSTNode) -> cst.BaseExpression | None:
        """The right side, for the target of a plain assignment."""
        parent = self._file.parent(binding)
        statement = self._file.parent(parent) if isinstance(parent, cst.AssignTarget) else parent
        return statement.value if isinstance(statement, cst.Assign | cst.AnnAssign | cst.NamedExpr) else None

    def value(self, node: cst.BaseExpression) -> cst.BaseExpression:
        """Follows names that are assigned just once. Anything else is its own value."""
        seen = set()
        while isinstance(node, cst.Name) and node not in seen and len(bindings := self.bindings(node)) == 1:
            seen.add(node)
            node = self.assigned(bindings[0]) or node
        return node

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

    def returned(self, function: cst.FunctionDef) -> list[cst.BaseExpression | None]:
        returns = self._file.nodes(cst.Return)
        return [item.value for item in returns if self._file.enclosing(item, cst.FunctionDef) is function]

    def callers(self, function: cst.FunctionDef) -> Iterator[cst.Call]:
        return (call for call in self._file.calls(function.name.value) if self.function(call.func) is function)

    def passed_for(self, parameter: cst.Param) -> list[cst.BaseExpression | None]:
        """What each call in this file gives a parameter."""
        function = self._file.enclosing(parameter, cst.FunctionDef)
        if function is None or parameter.star in ("*", "**"):
            return []
        positional = [*function.params.posonly_params, *function.params.params]
        position = positional.index(parameter) if parameter in positional else None
        calls = self.callers(function)
        return [self._file.argument(call, parameter.name.value, position) or parameter.default for call in calls]
