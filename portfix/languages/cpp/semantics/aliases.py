"""What a name stands for, through `#define`, `typedef` and `using`."""

from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Kind
from portfix.languages.cpp.semantics.types import types_in


def spellings(file: ParsedFile, name: str) -> set[str]:
    """The words that a name comes to on AMD: `hipFree` after `#define gpuFree hipFree`, or else itself."""
    seen, ends = [name], set()
    for word in seen:
        meant = _meant_by(word, file)
        if meant is None:
            ends.add(word)
        else:
            seen += sorted(meant.difference(seen))
    return ends


def _meant_by(word: str, file: ParsedFile) -> set[str] | None:
    """None for what is no alias. A macro that is more than a name comes to nothing."""
    if macros := file.macros_named(word):
        bodies = ([token.text for token in macro.body_tokens] for macro in macros if macro.parameters is None)
        names = (body for body in bodies if all(text.isidentifier() or text == "::" for text in body))
        return {last for body in names for last in body[-1:]}
    names_here = (name for name in file.mentions(word) if name.parent and name.parent.type in syntax.ALIASES)
    local = (symbol for name in names_here for symbol in names_in(file).resolve(name).symbols)
    aliases = [symbol for symbol in (*names_in(file).visible(word), *local) if symbol.kind is Kind.TYPE_ALIAS]
    types = filter(None, map(types_in(file).declared, aliases))
    return {part for found in types for part in found.name.rpartition("::")[2].split()} - {word} or None
