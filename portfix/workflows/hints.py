"""The source edits that a failed build's diagnostics lead to."""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from portfix.core.model import Edit
from portfix.engine.changes import ChangeSet
from portfix.languages.file_tree import Tree
from portfix.workflows.building import Failure

# clang has hints for much else, such as a name of similar spelling. These words never change what code means.
_HINT = re.compile(r'(?m)^fix-it:("(?:[^"\\]|\\.)*"):\{(\d+):(\d+)-\2:\3\}:"(this->|template |typename )"$')


def hinted_changes(failures: Iterable[Failure], tree: Tree, editable: Iterable[Path]) -> ChangeSet:
    """The words that clang misses, where nvcc does without them."""
    edits: dict[Path, set[Edit]] = defaultdict(set)
    allowed = set(editable)
    for directory, log in failures:
        for name, line, column, word in _HINT.findall(log):
            path = Path(os.path.realpath(directory / os.fsdecode(ast.literal_eval(f"b{name}"))))
            if path in allowed:
                source = tree.read(path)
                at = source.line(int(line)).start_byte + int(column) - 1
                # A column counts the bytes as they were saved, which may not be ours.
                if re.fullmatch(rb"\W[\w~]", source.text[at - 1 : at + 1]):
                    edits[path].add(Edit(at, at, word))
    changes = ChangeSet()
    changes.files = {path: changes.state_of(path, tree).edited(own)[0] for path, own in edits.items()}
    return changes
