"""Moves `alignas` to a place where every compiler accepts it."""

from portfix.api import CppFile, Edit, Fix, Qualifier, Span, editing, syntax

from .declaration import AlignedDeclaration, Place


def behind_each_name(site: AlignedDeclaration, file: CppFile) -> Fix:
    """For a declaration whose front is under an `#if`."""
    text = " ".join(map(file.text, site.alignments))
    names = (syntax.declarator_chain(declarator)[-1] for declarator in site.declarators)
    removals = (editing.removal(item, file) for item in site.alignments)
    return Fix.safe(
        *removals, *(Edit.after(name, f" {text}") for name in names), title="Move `alignas` behind the name"
    )


def moved(site: AlignedDeclaration, file: CppFile) -> Fix:
    edits: list[Edit] = []
    for_all = []
    for item in site.alignments:
        if name := site.own_declarator_name(item):
            edits += Edit.after(name, f" {file.text(item)}"), editing.removal(item, file)
        elif site.place(item) not in (Place.FRONT, Place.AFTER_THE_NAME):
            for_all.append(item)
    if for_all:
        edits += to_front(" ".join(map(file.text, for_all)), for_all, site.front, file)
    return Fix.safe(*edits, title=f"Move `alignas` {'to the front' if for_all else 'behind the name'}")


def to_front(text: str, old: list[Qualifier], front: int, file: CppFile) -> list[Edit]:
    first = next((item for item in old if item.start_byte == front), None)
    opening = Edit.replace(first, text) if first else Edit.before(Span(front, front), f"{text} ")
    return [opening, *(editing.removal(item, file) for item in old if item is not first)]
