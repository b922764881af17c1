"""One commit as the mail that `git am` reads."""

from __future__ import annotations

import base64
import re
from datetime import datetime
from email.header import Header
from email.utils import format_datetime, formataddr
from typing import NamedTuple

from portfix.core.generated import SEAL, sealed

_SURVIVES_MAIL = re.compile(rb"[^\r\0]*")


class Author(NamedTuple):
    name: str
    email: str
    date: datetime


def file_name(number: int, rule: str) -> str:
    return f"{number:04}-{rule}.patch"


def mail(message: str, diff: bytes, author: Author, number: int, total: int) -> bytes:
    subject, _, body = message.partition("\n\n")
    content = body.encode() + b"---\n" + diff
    # Plain `git am` strips each CR from a mail's lines, but not from what it has decoded.
    is_plain = _SURVIVES_MAIL.fullmatch(content)
    headers = (
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001",
        f"From: {_address(author)}",
        f"Date: {format_datetime(author.date)}",
        f"Subject: [PATCH {number}/{total}] {subject if _is_plain(subject) else _encoded(subject)}",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=UTF-8",
        f"Content-Transfer-Encoding: {'8bit' if is_plain else 'base64'}",
        f"X-Mailer: {SEAL.decode()}",
    )
    return sealed("\n".join(headers).encode() + b"\n\n" + (content if is_plain else base64.encodebytes(content)))


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text


def _encoded(text: str) -> str:
    return Header(text, "utf-8").encode()


def _address(author: Author) -> str:
    if not _is_plain(author.name + author.email):
        return f"{_encoded(author.name)} <{author.email}>"
    return formataddr((author.name, author.email))
