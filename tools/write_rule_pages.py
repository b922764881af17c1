"""Writes docs/rules/ from the codemod classes."""

from pathlib import Path

from portfix.engine.registry import Registry
from portfix.report.catalogue import all_pages

folder = Path(__file__).parent.parent / "docs" / "rules"
folder.mkdir(exist_ok=True)
for stale in folder.glob("*.md"):
    stale.unlink()
for name, text in all_pages(Registry.installed().rules).items():
    (folder / name).write_text(text, encoding="utf-8")
