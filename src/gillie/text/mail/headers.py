"""Headers as mail programs really write them. Nothing here raises."""

import binascii
import contextlib
import re
from datetime import UTC, datetime
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from urllib.parse import unquote_to_bytes

from gillie.text.decoding import decode

LONGEST = 20_000  # characters of one header that are read
MOST_ADDRESSES = 200

_WORD = r"=\?([^?\s]*)\?([BbQq])\?([^?]*)\?="
_NOT_BASE64 = re.sub(rb"[A-Za-z0-9+/=]", b"", bytes(range(256)))
_ADDRESS = r"[^\s<>(),;:\"\[\]]{1,64}@[^\s<>(),;:\"\[\]]{1,255}"


class Headers:
    def __init__(self, part: Message) -> None:
        self._values: dict[str, list[str]] = {}
        for name, value in part.raw_items():
            self._values.setdefault(name.lower().strip(), []).append(value[:LONGEST])
        found = re.search(r"charset\s*=\s*([^;]+)", "".join(self._values.get("content-type", ())), re.I)
        self.charset = found[1] if found else ""

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def count(self, name: str) -> int:
        return len(self._values.get(name, ()))

    def raw(self, name: str) -> str:
        """The first of that name, with its encoded words as they are."""
        return self._unfolded(self._values.get(name, [""])[0])

    def every(self, name: str) -> list[str]:
        """Each as `raw` gives the first, from the top."""
        return list(map(self._unfolded, self._values.get(name, ())))

    def text(self, name: str) -> str:
        return words(self.raw(name))

    def people(self, name: str) -> list[tuple[str, str]]:
        """Each one's name and address."""
        value = ", ".join(map(self._unfolded, self._values.get(name, ())))[:LONGEST]
        found = []
        with contextlib.suppress(RecursionError):
            found = _paired(getaddresses([value]))
        if not found:  # the whole of it may be one encoded word
            plain = words(value)
            found = [("", each) for each in re.findall(_ADDRESS, plain)]
            if len(found) == 1 and "<" in plain:
                found = [(plain.partition("<")[0].strip(' "'), found[0][1])]
        return found[:MOST_ADDRESSES]

    def ids(self, name: str) -> list[str]:
        value = self.raw(name)
        found = re.findall(r"<([^<>]{1,900})>", value) or value.split()[:1]
        return [f"<{''.join(each.split())}>" for each in found]

    def time(self) -> float | None:
        """When it was written, or else when a server first stamped it."""
        stamps = (each.rpartition(";")[2] for each in reversed(self._values.get("received", ())))
        return next(filter(None, map(moment, (self.raw("date"), *stamps))), None)

    def file_name(self) -> str:
        return _parameter(self.raw("content-disposition"), "filename") or _parameter(
            self.raw("content-type"), "name"
        )

    def _unfolded(self, value: str) -> str:
        if not value.isascii() or "\x1b" in value:
            value = decode(value.encode(errors="surrogateescape"), self.charset)
        return re.sub(r"[\r\n]", "", value).strip()


def words(value: str) -> str:
    """On one line, with its encoded words decoded."""
    if "=?" in value:
        value = re.sub(rf"{_WORD}(?:\s*{_WORD})*", _decoded_run, value)
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", value).split())


def moment(text: str) -> float | None:
    text = re.sub(r"\s*:\s*", ":", re.sub(r"\([^()]*\)", "", text[:200]))
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with contextlib.suppress(ValueError, OverflowError, TypeError, IndexError):
            time = read(text.strip())
            if 1900 <= time.year < 9_000:
                return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    return None


def _paired(pieces: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A comma in a name without quotes cuts it in two."""
    found, before = [], ""
    for name, address in pieces:
        if re.fullmatch(r"[^@\s]\S*@\S+|\".*\"@\S+", address):
            found.append((words(f"{before}, {name}" if before and name else name), words(address)))
            before = ""
        else:
            before = name or address
    return found


def _decoded_run(run: re.Match[str]) -> str:
    """Neighbours in one charset are joined first, since a character may be cut between them."""
    pieces: list[tuple[str, bytes]] = []
    for charset, encoding, text in re.findall(_WORD, run[0]):
        data = text.encode(errors="replace")
        data = binascii.a2b_qp(data, header=True) if encoding in "Qq" else from_base64(data)
        if pieces and pieces[-1][0] == charset.lower():
            data = pieces.pop()[1] + data
        pieces.append((charset.lower(), data))
    return "".join(decode(data, charset) for charset, data in pieces)


def from_base64(data: bytes) -> bytes:
    """Also where it was cut short, or padded in the middle."""
    whole = bytearray()
    for piece in re.finditer(rb"[^=]{2,}", data.translate(None, _NOT_BASE64)):
        whole += binascii.a2b_base64(piece[0][: len(piece[0]) - (len(piece[0]) % 4 == 1)] + b"==")
    return bytes(whole)


def _parameter(value: str, name: str) -> str:
    """In any of its forms: quoted or not, in numbered pieces, and encoded by either standard."""
    found = re.findall(
        rf'(?:^|;)\s*{name}(?:\*(\d{{1,3}}))?(\*?)\s*=\s*("(?:[^"\\]|\\.)*"|[^;]*)', value, re.I
    )
    found = [each for each in found if each[0] or each[1]] or found[:1]
    charset, data = "", b""
    for index, (_, escaped, text) in enumerate(sorted(found, key=lambda each: int(each[0] or 0))):
        text = re.sub(r'\\([\\"])', r"\1", text.strip().strip('"'))
        if escaped and not index and text.count("'") >= 2:
            charset, _, text = text.split("'", 2)
        data += unquote_to_bytes(text) if escaped else text.encode()
    return words(decode(data, charset or "utf-8"))
