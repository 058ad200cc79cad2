"""The `read_file` tool."""

import asyncio
from pathlib import Path
from typing import BinaryIO

from gillie.core.actions import Action
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE
from gillie.core.tools import Result, tool
from gillie.hands.files.listing import listing, reading
from gillie.hands.files.places import explained, look, show
from gillie.hands.files.walk import missing
from gillie.home.status import is_folder
from gillie.text import documents
from gillie.text.decoding import WIDE, decode, detect_encoding, is_text
from gillie.text.documents import HEAD, LARGEST, PART, Document, not_text, recognise, size

SMALL = 65_536  # reading this much takes less time than handing it to a thread


def describe_read(context: Context, path: str, part: int = 1) -> Action:
    return reading(context.folders, "Read", context.folders.resolve(path))


@tool(describe_read, timeout=documents.TOOL_SECONDS)
async def read_file(context: Context, path: str, part: int = 1) -> Result:
    """Read a text, PDF, Word, Excel or image file."""
    folders = context.folders
    place = folders.resolve(path)
    name = show(folders, place)
    if (status := look(folders, place)) is None:
        return Result(await asyncio.to_thread(missing, folders, place), PRIVATE, failed=True)
    if is_folder(status):
        return Result(f"{name} is a folder.\n{await asyncio.to_thread(listing, folders, place)}", PRIVATE)
    with explained(folders, place):
        document = await _read(place, name, status.st_size, max(part, 1))
    return document.result(PRIVATE, "The file is empty.")


async def _read(path: Path, name: str, length: int, part: int) -> Document:
    with path.open("rb") as file:
        head = file.read(HEAD)
        if kind := recognise(head, name):
            if length > LARGEST:
                raise ToolError(
                    f"{name} has {size(length)}; the limit is {size(LARGEST)}. Ask for a smaller copy."
                )
            return await documents.parse(kind, await asyncio.to_thread(path.read_bytes), name, part)
        if not is_text(head):
            raise not_text(head, name)
        if length <= SMALL:
            return Document(_plain(head + file.read(PART)))
    return await asyncio.to_thread(_read_part, path, head, length, part)


def _read_part(path: Path, head: bytes, length: int, part: int) -> Document:
    """One part of a text file of any size, read without the others."""
    last = -(-length // PART)
    if part > last > 1:
        raise ToolError(f"The file has only {last} parts.")
    part = min(part, last)
    wide = encoding if (encoding := detect_encoding(head)) in WIDE else ""
    with path.open("rb") as file:
        start = _boundary(file, (part - 1) * PART, wide) if part > 1 else 0
        end = _boundary(file, part * PART, wide) if part < last else length
        file.seek(start)
        text = _plain(file.read(end - start), wide)
    return Document(text, part=part, more=end < length, parts=last)


def _boundary(file: BinaryIO, position: int, wide: str) -> int:
    """The start of the next line if it is near, or else of the next character."""
    file.seek(position)
    ahead, newline = file.read(HEAD), "\n".encode(wide or "ascii")
    steps = range(0, len(ahead), len(newline))
    line = next((at + len(newline) for at in steps if ahead.startswith(newline, at)), None)
    if line is not None or wide:
        return position + (line or 0)
    return position + next((at for at in steps if ahead[at] & 0xC0 != 0x80), 0)


def _plain(data: bytes, encoding: str = "") -> str:
    return decode(data, encoding).replace("\r\n", "\n").replace("\r", "\n")
