"""Imports point one way. docs/architecture.md has the layers, and is what this reads."""

import ast
import re

from support.command import REPOSITORY

PACKAGE = REPOSITORY / "portfix"


def layers():
    """Each part's row in the table, from the top."""
    section = (REPOSITORY / "docs" / "architecture.md").read_text().partition("## Layers")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| (`.*?) \|", section)
    return {part: rank for rank, row in enumerate(rows) for part in re.findall(r"`(\w+)", row)}


def imports(node):
    """What is imported only for annotations costs nothing and runs nothing, so it may point up."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_no_part_imports_one_that_stands_above_it():
    ranks, wrong = layers(), set()
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).with_suffix("").parts[0]
        others = {name.split(".")[1] for name in imports(ast.parse(path.read_text())) if name.startswith("portfix.")}
        if not part.startswith("__"):
            wrong |= {(part, other) for other in others - {"__version__"} if ranks[other] < ranks[part]}
            wrong |= {(part, "a rule") for name in imports(ast.parse(path.read_text())) if "portfix_codemods" in name}
    assert wrong == set()


def test_the_table_names_every_part():
    parts = {path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or (path / "__init__.py").exists()}
    assert layers().keys() == parts - {"__init__", "__main__"}


def test_rules_import_only_the_public_api():
    for path in (REPOSITORY / "codemods").rglob("*.py"):
        names = (name for name in imports(ast.parse(path.read_text())) if name.startswith(("portfix", "tree_sitter")))
        assert all(name.startswith("portfix.api.") for name in names), path
