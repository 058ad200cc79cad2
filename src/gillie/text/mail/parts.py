"""The parts of a message: which are its text, and which are attachments."""

import codecs
import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesParser
from email.policy import compat32
from itertools import count
from typing import Any

from gillie.core.errors import TooLarge
from gillie.core.values import frozen
from gillie.text.decoding import decode
from gillie.text.mail.headers import Headers, from_base64

LARGEST = 40_000_000  # bytes of a message
MOST_PARTS = 500
DEEPEST = 30
MOST_LINES = 1_000_000
MOST_PARAMETERS = 100  # of a type; the email package takes the square of their number to read them
LONGEST_PART = 1_000_000  # bytes of a text part that are read
STUB = 200  # characters; a plain text that short may only point to the HTML


@frozen
class File:
    name: str
    part: Message
    embedded: bool


def parse(raw: bytes) -> Message:
    if max(raw.count(b"\n"), raw.count(b"\r")) > MOST_LINES:
        raise TooLarge(f"It has over {MOST_LINES:,} lines, so its body was not read.")
    made = count(1)

    class Bounded(Message):
        depth = 0

        def attach(self, payload: Any) -> None:
            payload.depth = self.depth + 1
            if payload.depth > DEEPEST or next(made) > MOST_PARTS:
                raise TooLarge(
                    f"It has over {MOST_PARTS} parts or {DEEPEST} levels, so its body was not read."
                )
            super().attach(payload)

        def set_raw(self, name: str, value: str) -> None:
            if name.lower() == "content-type":
                value = ";".join(value.split(";", MOST_PARAMETERS)[:MOST_PARAMETERS])
            super().set_raw(name, value)

    return BytesParser(Bounded).parsebytes(_tidy(raw))


def parse_headers(raw: bytes) -> Message:
    return BytesParser().parsebytes(_tidy(raw[:LONGEST_PART]), headersonly=True)


def text(part: Message) -> str:
    if part.get_content_type() == "message/rfc822" and part.is_multipart():
        inner = Headers(children(part)[0])
        said = text(children(part)[0])
        return f"[Attached mail from {inner.text('from')}: {inner.text('subject')}]\n{said}"
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        if part.get_content_subtype() == "alternative":
            return _best(children(part))
        return "\n\n".join(filter(None, map(text, children(part))))
    return _own_text(part) if is_text(part) else ""


def files(message: Message) -> list[File]:
    found: dict[str, File] = {}
    for part, embedded in _leaves(message, False):
        stem, dot, ending = (name := _name(part)).rpartition(".")
        for number in count(2):
            if name.casefold() not in found:
                break
            name = f"{stem}-{number}.{ending}" if dot else f"{ending}-{number}"
        found[name.casefold()] = File(name, part, embedded)
    return list(found.values())


def content(part: Message) -> bytes:
    if part.is_multipart():
        flat = compat32.clone(max_line_length=None, mangle_from_=False, linesep="\r\n")
        return b"".join(each.as_bytes(policy=flat) for each in children(part))
    if Headers(part).raw("content-transfer-encoding").lower().startswith("base64"):
        return from_base64(str(part.get_payload()).encode(errors="ignore"))
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def size(part: Message) -> int:
    """Of its content, which an outline does not hold."""
    return getattr(part, "size", None) or len(content(part))


def is_cut(message: Message) -> bool:
    texts = (each for each in message.walk() if not each.is_multipart() and is_text(each))
    return any(size(each) > LONGEST_PART for each in texts)


def children(part: Message) -> list[Message]:
    return [each for each in part.get_payload() if isinstance(each, Message)]


def is_text(part: Message) -> bool:
    """A multipart whose boundary never came is text too."""
    plain = (
        part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    )
    return plain and part.get_content_disposition() != "attachment" and not Headers(part).file_name()


def _tidy(raw: bytes) -> bytes:
    """As editors save a message, and with the spaces that old programs put before a header's colon."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in raw[:4]:
        raw = decode(raw).encode(errors="replace")
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\r\r\n" in raw[:1_000]:
        raw = raw.replace(b"\r\r\n", b"\r\n")
    end = found.start() if (found := re.search(rb"\n\r?\n|\r\r", raw)) else len(raw)
    head = re.sub(rb"(?m)^([!-9;-~]+)[ \t]+:", rb"\1:", raw[:end])
    if re.match(rb"[!-9;-~]+:|From ", head):  # a stray line among the headers would end them
        head = re.sub(rb"\n(?![ \t]|[!-9;-~]+:)", b"\n ", head) if found else head
    return head + raw[end:]


def _best(alternatives: list[Message]) -> str:
    plain = next((text(each) for each in alternatives if each.get_content_type() == "text/plain"), "")
    if len(plain) >= STUB:
        return plain
    others = (text(each) for each in reversed(alternatives) if each.get_content_type() != "text/plain")
    rich = next(filter(None, others), "")
    return rich if len(re.sub(r"\]\(\S+", "", rich)) > 3 * len(plain) else plain


def _own_text(part: Message) -> str:
    headers = Headers(part)
    said = decode(content(part)[:LONGEST_PART], headers.charset)
    said = said.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if part.get_content_subtype() == "html":
        from gillie.text.parsers.page import text_of

        return text_of(said)
    kind = headers.raw("content-type").lower().replace('"', "")
    if "format=flowed" in kind:
        said = re.sub(r"(?m)^ ", "", said)
        said = re.sub(r"(?<!\n--) \n(?![\n>])", "" if "delsp=yes" in kind else " ", said)
    return said.strip()


def _leaves(part: Message, related: bool) -> Iterator[tuple[Message, bool]]:
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for each in children(part):
            yield from _leaves(each, part.get_content_subtype() == "related")
    elif not is_text(part):
        yield part, related and "content-id" in part and part.get_content_disposition() != "attachment"


def _name(part: Message) -> str:
    """One that is safe as a file's name on any system."""
    headers = Headers(part)
    given = headers.file_name() or headers.text("content-location")
    name = re.sub(r'[<>:"|?*]', "_", re.split(r"[/\\]", given)[-1]).strip(". ")
    while len(name.encode()) > 200:
        name = f"{name[: len(name) * 3 // 4]}…{name[-8:]}"
    worded = part.get_content_maintype() in ("text", "message")
    return name or f"attachment{mimetypes.guess_extension(part.get_content_type()) or '.txt' * worded}"
