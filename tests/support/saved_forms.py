"""One text, as different editors would save it. Each form fills in `{word}` with something typical of it."""

import codecs

FORMS = {
    "plain": lambda code: code.format(word="word").encode(),
    "crlf": lambda code: code.format(word="word").replace("\n", "\r\n").encode(),
    "cr": lambda code: code.format(word="word").replace("\n", "\r").encode(),
    "mixed": lambda code: code.format(word="word").replace(";\n", ";\r\n").encode(),
    "tabs": lambda code: code.format(word="word").replace("  ", "\t").encode(),
    "bom": lambda code: codecs.BOM_UTF8 + code.format(word="größe").encode(),
    "latin-1": lambda code: code.format(word="größe é").encode("latin-1"),
    # Each of these two words ends in the byte of a backslash.
    "gbk": lambda code: code.format(word="共享内存錦").encode("gbk"),
    "shift-jis": lambda code: code.format(word="メモリの表").encode("cp932"),
    "utf-16": lambda code: codecs.BOM_UTF16_LE + code.format(word="größe").replace("\n", "\r\n").encode("utf-16-le"),
    "no-last-newline": lambda code: code.format(word="word").rstrip().encode(),
}
