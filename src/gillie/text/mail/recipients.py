"""A list of recipients as a person or a model writes it. Nothing that could add a header gets through."""

import re

from gillie.core.errors import ToolError
from gillie.core.values import frozen

MOST = 100
LONGEST = 10_000  # characters of the list

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LABEL = r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"
_PIECE = r"""(?:"[^"]*"|<[^<>]*>|\([^()]*\)|[^,;，；、])+"""
_QUOTES = " \t\"'“”‘’"


@frozen
class Written:
    name: str
    address: str = ""


def mailbox(text: str) -> str:
    """The address as it goes in a header, or nothing if it is none."""
    local, _, domain = text.rpartition("@")
    if len(text) > 254 or "=?" in local or not re.fullmatch(rf"{_ATOM}(?:\.{_ATOM})*", local):
        return ""
    try:
        domain = domain.encode("idna").decode()
    except UnicodeError:
        return ""
    return f"{local}@{domain}" if re.fullmatch(rf"(?i)(?:{_LABEL}\.)+{_LABEL}|localhost", domain) else ""


def split(text: str) -> list[Written]:
    """Raises `ToolError`."""
    text = text.strip()
    if len(text) > LONGEST or re.search("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", text):
        raise ToolError("Give the recipients on one short line, with commas between them.")
    if text[:1] + text[-1:] == "[]":
        text = text[1:-1]
    pieces = (piece.strip() for piece in re.findall(_PIECE, text))
    filled = [piece for piece in pieces if piece.strip(_QUOTES)]
    if max(len(filled), text.count("@")) > MOST:
        raise ToolError(f"One message goes to {MOST} recipients at most.")
    return [one for piece in filled for one in _written(piece)]


def _written(piece: str) -> list[Written]:
    if "@" not in piece:
        return [Written(piece.strip(_QUOTES).removeprefix("and ")[:200])]
    if named := re.fullmatch(r"(.*)[<(（]([^<>()（）]*@[^<>()（）]*)[>)）]\.?", piece.strip("'")):
        before, _, name = named[1].rpartition(">")
        name = " ".join(re.sub(r"""^\s*(?:and|&) |["<\\\u202a-\u202e\u2066-\u2069]""", "", name).split())
        # A name that looks like an address would pass for the recipient.
        shown = "" if "@" in name or "=?" in name else name.strip(_QUOTES)[:200]
        earlier = _written(f"{before}>") if "@" in before else []
        return [*earlier, Written(shown, _valid(named[2]))]
    bare = re.sub(r"\([^()@]*\)$", "", piece)
    return [Written("", _valid(word)) for word in bare.split() if word not in ("and", "&", "和")]


def _valid(text: str) -> str:
    if address := mailbox(text.strip(_QUOTES).removeprefix("mailto:").removesuffix(".")):
        return address
    raise ToolError(
        f"“{text[:80]}” is not a mail address. Give names or addresses, with commas between them."
    )
