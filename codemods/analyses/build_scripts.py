"""Whether a project's own build takes care of something, as far as the text of its scripts shows."""

import re

from portfix.api import CppFile, Language
from portfix.core.language import language_of
from portfix.languages.file_tree import readable


def build_says(file: CppFile, pattern: str) -> bool:
    tree = file.project.tree
    root = tree.root(file.path)

    def search() -> bool:
        scripts = (readable(tree, path) for path in tree.files(root) if language_of(path) is not Language.CPP)
        return any(re.search(pattern.encode(), script.text) for script in scripts if script)

    return file.project.memo((build_says, root, pattern), search)
