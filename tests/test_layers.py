"""import-linter checks the layers of `portfix/`. This checks the line between it and the rules."""

import ast

from support.command import REPOSITORY

from portfix import api
from portfix.engine.registry import Registry


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_engine_imports_no_rule():
    for path in (REPOSITORY / "portfix").rglob("*.py"):
        assert not any(name.startswith("portfix_codemods") for name in imports(path)), path


def test_a_groups_folder_holds_only_rules_and_nothing_imports_one():
    rules = {rule.__module__.removeprefix("portfix_") for rule in Registry.installed().rules}
    groups = {name.split(".")[1] for name in rules}
    for path in (REPOSITORY / "codemods").rglob("*.py"):
        parts = path.relative_to(REPOSITORY).with_suffix("").parts
        if parts[1] in groups and parts[-1] != "__init__":
            assert ".".join(parts) in rules
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level and node.module:
                assert ".".join((*parts[: -node.level], node.module)) not in rules, path


def test_the_api_reference_lists_every_export():
    page = (REPOSITORY / "docs" / "api.md").read_text()
    assert [name for name in api.__all__ if f"`{name}`" not in page] == []


def test_rules_take_from_the_api_what_it_has():
    for path in (REPOSITORY / "codemods").rglob("*.py"):
        internal = [
            name for name in imports(path) if name.startswith("portfix.") and not name.startswith("portfix.api")
        ]
        assert [name for name in internal if name.rpartition(".")[2] in api.__all__] == [], path
