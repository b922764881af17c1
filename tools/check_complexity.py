"""Fails if a function is more complex than 15, as radon counts: branches, ternaries, comprehensions, `and` and `or`.

Usage: check_complexity.py FILE_OR_FOLDER...
"""

import sys
from pathlib import Path

from radon.visitors import ComplexityVisitor

LIMIT = 15


def functions_in(scope):
    for function in scope:
        yield function
        yield from functions_in(function.closures)


def too_complex(path):
    module = ComplexityVisitor.from_code(path.read_text(encoding="utf-8"))
    methods = [method for owner in module.classes for method in owner.methods]
    for function in functions_in([*module.functions, *methods]):
        if function.complexity > LIMIT:
            yield f"{path}:{function.lineno}: {function.name} has a complexity of {function.complexity}"


def main(places):
    paths = [path for place in map(Path, places) for path in (place.rglob("*.py") if place.is_dir() else [place])]
    complaints = [complaint for path in sorted(paths) for complaint in too_complex(path)]
    if complaints:
        sys.exit("\n".join([*complaints, f"The most is {LIMIT}. Unfold each into named steps."]))


if __name__ == "__main__":
    main(sys.argv[1:])
