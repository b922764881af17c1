"""Whether a project's own build takes care of something, as far as the text of its scripts shows."""

import re

from portfix.api import CppFile
from portfix.languages.file_tree import readable, scripts_in


def build_says(file: CppFile, pattern: str) -> bool:
    tree = file.project.tree
    root = tree.root(file.path)

    def search() -> bool:
        scripts = (readable(tree, path) for path in scripts_in(tree, root))
        return any(re.search(pattern.encode(), script.text) for script in scripts if script)

    return file.project.memo((build_says, root, pattern), search)
