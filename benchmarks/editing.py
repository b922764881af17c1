"""Prints the CPU time that `portfix server` takes to answer an edit, as the table of docs/speed.md.

Usage: python benchmarks/editing.py TREE FILE... [--edits N]
One server opens the files in turn, and each edit adds an empty line in the middle. Nothing is saved.
"""

import argparse
import os
import sys
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.editor import Editor


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    user, system = map(int, fields[11:13])
    return (user + system) / os.sysconf("SC_CLK_TCK")


def cost_of_typing(editor: Editor, path: Path, text: str) -> float:
    before = cpu_seconds(editor.process.pid)
    editor.type(path, text)
    editor.diagnostics(path)
    return cpu_seconds(editor.process.pid) - before


def row(editor: Editor, path: Path, edits: int) -> str:
    lines = path.read_text().splitlines(keepends=True)
    first, second = "".join(lines[: len(lines) // 2]), "".join(lines[len(lines) // 2 :])
    opening, *costs = (cost_of_typing(editor, path, first + "\n" * added + second) for added in range(edits + 1))
    edit = f"{median(costs):.2f} s ({min(costs):.2f} to {max(costs):.2f})"
    return f"| `{path.name}` | {len(lines):,} | {opening:.2f} s | {edit} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the language server's answer to an edit.")
    parser.add_argument("tree", type=Path)
    parser.add_argument("files", nargs="+", metavar="file", help="relative to the tree")
    parser.add_argument("--edits", type=int, default=9)
    options = parser.parse_args()
    tree = options.tree.resolve()
    print("| File | Lines | Opening it | An edit |\n|---|---|---|---|")
    with Editor(tree) as editor:
        for name in options.files:
            print(row(editor, tree / name, options.edits), flush=True)


if __name__ == "__main__":
    main()
