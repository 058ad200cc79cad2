"""A mail's text and files. A child process reads all but plain text, since strangers write them."""

import asyncio
import base64
import json
import re
import sys
from typing import NamedTuple

from gillie import children
from gillie.core.records import well_formed
from gillie.text.decoding import decode
from gillie.text.mail import parsing, parts
from gillie.text.mail.head import Attachment
from gillie.text.mail.headers import Headers

PLAIN = 50_000  # bytes, up to which plain text is read here
SECONDS = 12

_MODULE = "gillie.channels.mailbox.bodies"
_QUOTE = r"(?i)<blockquote|<div[^<>]{0,200}(?:gmail_quote|yahoo_quoted|divRplyFwdMsg|moz-forward-container)"


class Body(NamedTuple):
    text: str
    files: tuple[Attachment, ...] = ()
    flaw: str = ""


async def read(raw: bytes) -> Body:
    if len(raw) <= PLAIN:
        message = parts.parse_headers(raw)
        if message.get_content_type() == "text/plain" and parts.is_text(message):
            return Body(well_formed(parts.text(message)))
    try:
        async with asyncio.timeout(SECONDS):
            text, files, flaw = json.loads(await children.output_of(_MODULE, b"\n" + raw))
    except (TimeoutError, ValueError):
        return Body("", flaw="Its body could not be read.")
    return Body(text, tuple(Attachment(*each) for each in files), flaw)


async def file(raw: bytes, number: int) -> bytes:
    return await children.output_of(_MODULE, b"%d\n" % number + raw)


def _describe(raw: bytes) -> Body:
    message = parts.parse(raw)
    for part in message.walk():  # as text, a quotation in HTML would look like the sender's own words
        if part.get_content_type() == "text/html" and parts.is_text(part):
            html = decode(parts.content(part), Headers(part).charset)
            marked = re.sub(_QUOTE, r"<p>&gt;</p>\g<0>", html, count=1)
            del part["content-type"], part["content-transfer-encoding"]
            part["Content-Type"], part["Content-Transfer-Encoding"] = "text/html; charset=utf-8", "base64"
            part.set_payload(base64.b64encode(marked.encode(errors="replace")).decode())
    head, text = parsing.read_parsed(message)
    return Body(text, head.attachments, head.flaw)


if __name__ == "__main__":
    wanted, _, given = sys.stdin.buffer.read().partition(b"\n")
    if wanted:
        sys.stdout.buffer.write(parts.content(parts.files(parts.parse(given))[int(wanted)].part))
    else:
        json.dump(_describe(given), sys.stdout)
