"""import-linter checks the layers of `portfix/`. This checks the line between it and the rules."""

import ast

from support.command import REPOSITORY


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_engine_imports_no_rule():
    for path in (REPOSITORY / "portfix").rglob("*.py"):
        assert not any(name.startswith("portfix_codemods") for name in imports(path)), path


def test_rules_import_only_the_public_api():
    for path in (REPOSITORY / "codemods").rglob("*.py"):
        names = (name for name in imports(path) if name.startswith(("portfix", "tree_sitter")))
        assert all(name.startswith("portfix.api.") for name in names), path
