"""A big message without its attachments' content, which would use up a day's allowance at some providers."""

from email.message import Message
from typing import Any

from gillie.text.mail import parts
from gillie.wire.imap import Imap

MOST_TEXTS = 100  # Apple Mail writes one between every two pictures


class _Part(Message):
    size = 0
    section = ""


async def fetch(imap: Imap, uid: int) -> tuple[Message, bytes | None] | None:
    """With the time when it came. Raises `ValueError` for a structure that makes no sense, or is too big."""
    items = "(UID INTERNALDATE BODYSTRUCTURE BODY.PEEK[HEADER])"
    found = [each async for each in imap.fetch(str(uid), items) if each.get(b"BODY[HEADER]")]
    if not found:
        return None
    try:
        root = _part(found[0][b"BODYSTRUCTURE"], ())
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError from error
    for name, value in parts.parse_headers(found[0][b"BODY[HEADER]"]).raw_items():
        if not name.lower().startswith("content-"):
            root.set_raw(name, value)
    leaves = [each for each in root.walk() if isinstance(each, _Part) and each.section]
    texts = [each for each in leaves if parts.is_text(each)]
    if len(leaves) > parts.MOST_PARTS or len(texts) > MOST_TEXTS:
        raise ValueError
    if texts:
        wanted = " ".join(f"BODY.PEEK[{each.section}]<0.{parts.LONGEST_PART * 78 // 57}>" for each in texts)
        async for answer in imap.fetch(str(uid), f"(UID {wanted})"):
            for each in texts:
                if data := answer.get(f"BODY[{each.section}]".encode()):
                    each.set_payload(data)
    return root, found[0].get(b"INTERNALDATE")


def _part(node: list[Any], path: tuple[int, ...]) -> _Part:
    part = _Part()
    if len(path) > parts.DEEPEST:
        raise ValueError
    if isinstance(node[0], list):
        count = next(index for index, each in enumerate([*node, b""]) if not isinstance(each, list))
        part.set_raw("Content-Type", f"multipart/{_text(node[count])}")
        for number, child in enumerate(node[: min(count, parts.MOST_PARTS + 1)], 1):
            part.attach(_part(child, (*path, number)))
        return part
    encoding = _text(node[5]).lower()
    part.section = ".".join(map(str, path or (1,)))
    part.size = int(node[6]) * 57 // 78 if encoding == "base64" else int(node[6])
    part.set_payload("")
    part.set_raw("Content-Type", _with_parameters(node[0] + b"/" + node[1], node[2]))
    part.set_raw("Content-Transfer-Encoding", encoding)
    if node[3]:
        part.set_raw("Content-ID", _text(node[3]))
    for each in node[7:]:
        if isinstance(each, list) and len(each) == 2 and isinstance(each[0], bytes):
            part.set_raw("Content-Disposition", _with_parameters(*each))
            break
    return part


def _with_parameters(value: bytes, parameters: list[bytes] | None) -> str:
    for name, each in zip((parameters or [])[::2], (parameters or [])[1::2], strict=False):
        value += b'; %s="%s"' % (name, (each or b"").replace(b"\\", b"\\\\").replace(b'"', b'\\"'))
    return _text(value)


def _text(value: bytes | None) -> str:
    return (value or b"").decode("ascii", "surrogateescape")
