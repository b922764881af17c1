"""What a name stands for, through `#define`, `typedef` and `using`."""

from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Kind, Symbol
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
        return set(filter(None, map(_name_in, macros)))
    words = set()
    for alias in _type_aliases(word, file):
        if found := types_in(file).declared(alias):
            words.update(found.name.rpartition("::")[2].split())
    return words - {word} or None


def _name_in(macro: Macro) -> str | None:
    """The last word of a macro that holds nothing but names."""
    if macro.parameters is not None or not macro.body_tokens:
        return None
    is_name = all(token.is_word or token.text == "::" for token in macro.body_tokens)
    return macro.body_tokens[-1].text if is_name else None


def _type_aliases(word: str, file: ParsedFile) -> list[Symbol]:
    """Those at namespace level, in the headers too, and this file's own in any scope."""
    symbols = list(names_in(file).visible(word))
    for name in file.mentions(word):
        if name.parent and name.parent.type in syntax.ALIASES:
            symbols += names_in(file).resolve(name).symbols
    return [symbol for symbol in symbols if symbol.kind is Kind.TYPE_ALIAS]
