"""Telling formats by their content, and reading the complex ones in a child process.

The parsers are big, and a bad file can make them loop or fill the memory. In a child, neither
reaches the daemon.
"""

import asyncio
import base64
import json
import re
from functools import lru_cache

from gillie import children
from gillie.core.errors import ToolError
from gillie.core.labels import Labels
from gillie.core.messages import Image
from gillie.core.records import Json
from gillie.core.tools import Result
from gillie.core.values import frozen

HEAD = 16_384  # bytes that are enough to tell a format
PART = 1_000_000  # about as many characters as one call returns
LARGEST = 100_000_000
SECONDS = 60
MEMORY = 1_500_000_000
TOOL_SECONDS = 5 * SECONDS  # a call may have to wait for its turn, or for a download

_FORMATS = {
    "pdf": rb"(?:\xef\xbb\xbf)?\s*%PDF-\d",
    "office": rb"PK\x03\x04",
    "image": rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,8}\0|RIFF.{4}WEBP"
    rb"|II\*\0|MM\0\*|BM.{4}\0{4}|.{4}ftypavi[fs]",
}
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old Office file (.doc, .xls, .ppt) or one with a password. "
    "Ask the owner for a .docx, .xlsx or PDF copy without a password",
    rb".{4}ftyp(?:hei|hev|mif)": "a HEIC image, which cannot be read. Ask the owner for a JPEG copy",
    rb"\x1f\x8b|BZh|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd": "an archive. Unpack it with shell first",
}


@frozen
class Document:
    text: str
    images: tuple[Image, ...] = ()
    part: int = 1
    more: bool = False
    parts: int = 0  # where their number is known

    def result(self, labels: Labels, if_empty: str) -> Result:
        text = self.text if self.text.strip() else if_empty
        if self.more:
            which = f"{self.part} of {self.parts}" if self.parts else self.part
            text += f"\n[Cut: this was part {which}. Call again with part={self.part + 1} to read on.]"
        return Result(text, labels, images=self.images)


def recognise(head: bytes, name: str) -> str:
    """Which parser the bytes are for, if any."""
    for kind, signature in _FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    # A PDF may have anything before its mark, but so may a text about PDFs.
    return "pdf" if name.lower().endswith(".pdf") and b"%PDF-" in head[:1024] else ""


def not_text(head: bytes, name: str) -> ToolError:
    other = "a binary file. Only text, PDF, Word, Excel and image files can be read"
    what = next((what for mark, what in _UNREAD.items() if re.match(mark, head, re.DOTALL)), other)
    return ToolError(f"{name} is {what}.")


def size(length: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if length >= scale:
            return f"{round(length / scale, 1):g} {unit}"
    return f"{length} B"


async def parse(kind: str, data: bytes, name: str, part: int = 1) -> Document:
    """One part of a document. For HTML, `data` is UTF-8 and `name` is the page's address."""
    answer = await ask({"kind": kind, "name": name, "part": part, "size": PART}, data)
    images = tuple(Image(**image) for image in answer.get("images", ()))
    return Document(answer["text"], images, answer.get("part", 1), answer.get("more", False))


async def picture(data: bytes, form: str, side: int = 0) -> bytes:
    """A picture that is known to be whole, in one of Pillow's formats. With `side`, as a square."""
    answer = await ask({"kind": "picture", "name": "The picture", "form": form, "side": side}, data)
    return base64.b64decode(answer["data"])


async def ask(job: Json, data: bytes) -> Json:
    """The child's answer. The job has a `kind`, and the document's `name`."""
    job, name = job | {"seconds": SECONDS, "memory": MEMORY}, job["name"]
    try:
        async with _turns(asyncio.get_running_loop()), asyncio.timeout(SECONDS):
            output = await children.output_of("gillie.text.parsers", json.dumps(job).encode() + b"\n" + data)
    except TimeoutError:
        raise ToolError(f"Reading {name} took over {SECONDS} seconds. Ask for a smaller copy.") from None
    try:
        answer = json.loads(output)
    except ValueError:
        raise ToolError(f"{name} is damaged or too big to read. Ask for another copy.") from None
    if "error" in answer:
        raise ToolError(f"{name} {answer['error']}")
    return dict(answer)


@lru_cache(maxsize=1)
def _turns(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    """A model may ask for twenty files at once."""
    return asyncio.Semaphore(2)
