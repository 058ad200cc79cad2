"""Mail on the disk: .eml files, mbox and Maildir. They are only ever read."""

import io
import os
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from gillie.core.records import well_formed
from gillie.core.values import frozen
from gillie.text.mail import parts, roles

DEEPEST = 12  # folders

_SINGLE = (".eml", ".emlx")
_BOXES = (".mbox", ".mbx", ".mbs")
_PACKED = (".mbox.gz", ".mbox.zip", ".eml.gz")
UNREAD_FORMATS = {
    ".msg": "Outlook's .msg cannot be read: save it as .eml",
    ".pst": "Outlook's .pst cannot be read: export it as mbox, or connect the account",
    ".zip": "it is an archive: unpack it first",
    ".gz": "it is an archive: unpack it first",
}
_SEPARATOR = rb"(?:\xef\xbb\xbf)?From (?:\S* .*\d\d?:\d\d.*|-? *)\r?\n"


@frozen
class Item:
    """One message in a file."""

    offset: int
    size: int
    checksum: int
    role: str
    unread: bool
    flagged: bool


def found_in(root: Path, missed: Callable[[OSError], object] = str) -> Iterator[tuple[Path, str]]:
    """Each file that is meant as mail, with the title of its folder. `missed` hears of unread folders."""
    if not root.is_dir():
        yield root, _title(Path(root.stem))
        return
    for parent, folders, names in os.walk(root, onerror=missed):
        here = Path(parent)
        inner = here.relative_to(root)
        maildir = {"cur", "new"} <= set(folders)  # whose own folders have a dot in front
        skipped = [each for each in folders if (each == "tmp" if maildir else each.startswith("."))]
        folders[:] = sorted(set(folders).difference(skipped))
        if folders and len(inner.parts) >= DEEPEST:
            folders.clear()
            missed(OSError(0, f"its folders are over {DEEPEST} levels deep", parent))
        for path in (here / name for name in sorted(names) if not name.startswith(".")):
            if path.is_fifo():  # opening one waits for ever
                continue
            if _in_maildir(path):
                yield path, _title(inner.parent).lstrip(".").replace(".", "/") or "INBOX"
            elif path.suffix.lower() in (*_SINGLE, ".msg", ".pst") or path.name.lower().endswith(_PACKED):
                yield path, _title(inner)
            elif path.suffix.lower() in _BOXES or _starts_as_box(path):
                yield path, _title(inner if path.name == "mbox" else inner / path.name)


def is_single(path: Path) -> bool:
    return path.suffix.lower() in _SINGLE


def is_box(path: Path) -> bool:
    return not is_single(path) and not _in_maildir(path) and _starts_as_box(path)


def items(path: Path, title: str) -> Iterator[Item]:
    role = roles.by_name(title)
    if is_box(path):
        yield from _box_items(path, role)
    elif (size := path.stat().st_size) or is_single(path):
        flags = re.split("[:;!]2,", path.name)[1:] or [""] if _in_maildir(path) else ["S"]
        role = "trash" if "T" in flags[-1] else role
        yield Item(0, size, path.stat().st_mtime_ns, role, "S" not in flags[-1], "F" in flags[-1])


def raw(path: Path, offset: int, size: int) -> bytes:
    with _opened(path) if offset else path.open("rb") as file:
        file.seek(offset)
        data = file.read(min(size, parts.LARGEST + 1))
    if offset:  # it is in a box, where a line that begins with From is escaped
        return re.sub(rb"(?m)^>(>*From )", rb"\1", data)
    if counted := re.match(rb"(\d{1,10}) *\n", data):  # Apple Mail puts the length first
        return data[counted.end() :][: int(counted[1])]
    return data


class _OldMac(io.FileIO):
    """Its lines end with a carriage return alone."""

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer)).replace(b"\r", b"\n")
        buffer[: len(data)] = data
        return len(data)


def _opened(path: Path) -> io.BufferedReader:
    with path.open("rb") as file:
        start = file.read(1_000)
    return io.BufferedReader(_OldMac(path)) if b"\r" in start and b"\n" not in start else path.open("rb")


def _title(inner: Path) -> str:
    return well_formed("/".join(re.sub(r"\.(?:mbox|mbx|mbs|sbd)$", "", each) for each in inner.parts))


def _in_maildir(path: Path) -> bool:
    return path.parent.name in ("cur", "new") and not is_single(path)


def _starts_as_box(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with _opened(path) as file:
            return re.match(rb"\s*" + _SEPARATOR, file.read(1_000)) is not None
    except OSError:
        return False


def _box_items(path: Path, role: str) -> Iterator[Item]:
    separator = re.compile(_SEPARATOR)
    start = position = checksum = 0
    marks, in_head = b"", False
    with _opened(path) as file:
        while True:
            line = file.readline(65_536)
            if not line or (
                b"From " in line[:8] and separator.match(line) and _header_follows(file.peek(200))
            ):
                if start and (item := _item(start, position - start, checksum, role, marks)):
                    yield item
                if not line:
                    return
                start, checksum, marks, in_head = position + len(line), 0, b"", True
            else:
                checksum, in_head = zlib.crc32(line, checksum), in_head and bool(line.strip())
                if in_head and line.startswith(
                    (b"Status:", b"X-Status:", b"X-Mozilla-Status:", b"X-Gmail-L")
                ):
                    marks += line
            position += len(line)


def _header_follows(ahead: bytes) -> bool:
    """Not every program escapes a line of text that looks like a separator. `ahead` may be cut short."""
    return re.match(rb">?From |[!-9;-~]*(?:[ \t]*:|\Z)", ahead) is not None


def _item(offset: int, size: int, checksum: int, role: str, marks: bytes) -> Item | None:
    """With the marks that Thunderbird, Google Takeout and the older programs write."""
    unread = re.search(rb"(?m)^Status: *[^R\s]*\s*$", marks) is not None
    flagged = re.search(rb"(?m)^X-Status:.*F", marks) is not None
    if found := re.search(rb"X-Mozilla-Status: *([0-9a-fA-F]{4})", marks):
        if (bits := int(found[1], 16)) & 8:  # deleted, and not yet compacted
            return None
        unread, flagged = not bits & 1, bool(bits & 4)
    if found := re.search(rb"X-Gmail-Labels:(.*)", marks):
        labels = [each.strip() for each in found[1].decode(errors="replace").split(",")]
        given = set(map(roles.by_name, labels))
        role = next((each for each in ("trash", "junk", "drafts", "inbox", "sent") if each in given), "")
        unread, flagged = "Unread" in labels, "Starred" in labels
    return Item(offset, size, checksum, role, unread, flagged)
