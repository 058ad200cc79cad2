"""Reading what a command asks for: where it goes, and whether it downloads or uploads."""

import re
from collections.abc import AsyncIterator

import h11
import httpx2

from gillie.core.actions import Effect, Kind
from gillie.sentinel.egress import Unreachable
from gillie.sentinel.egress.messages import Headers, Request, parse_url, without

LARGEST_HEAD = 1 << 16
ONLY_HTTP = "Commands can reach the network over HTTP and HTTPS only: for git, use the https address."

_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-connection proxy-authorization proxy-authenticate te trailer "
    b"transfer-encoding upgrade http2-settings expect alt-svc".split()
)
_OTHER_METHOD = (b"x-http-method-override", b"x-http-method", b"x-method-override")


class Refused(Exception):
    """The proxy itself answers, with this status and sentence."""

    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


def tunnel_end(head: h11.Request) -> str:
    """The `host:port` that a CONNECT names."""
    if not re.fullmatch(rb"([\w.-]{1,253}|\[[\da-fA-F:.]+\]):\d{1,5}", head.target):
        raise Refused(400, "CONNECT needs a host and a port, such as example.com:443.")
    _url(f"https://{head.target.decode()}")
    return head.target.decode()


def read_request(head: h11.Request, origin: str, body: AsyncIterator[bytes]) -> Request:
    """`origin` is that of the tunnel, if there is one. It alone says where the request goes."""
    fields, target = dict(head.headers), head.target.decode(errors="replace")
    if len(head.target) + sum(len(name) + len(value) for name, value in head.headers) > LARGEST_HEAD:
        raise Refused(431, f"A request's address and headers can have {LARGEST_HEAD:,} bytes at most.")
    if fields.get(b"upgrade", b"h2c").lower() != b"h2c":  # an offer of HTTP/2 can be passed over
        raise Refused(501, "Gillie's proxy does not carry WebSockets or other upgrades: use plain requests.")
    if head.method == b"CONNECT" or bool(origin) != target.startswith("/"):
        raise Refused(400, "This is Gillie's proxy: it takes a whole address, or a path after CONNECT.")
    url, method = _url(origin + target), head.method.decode()
    has_body = b"transfer-encoding" in fields or int(fields.get(b"content-length", 0)) > 0
    downloads = _only_downloads(method, url, fields, has_body)
    effect = Effect(kind=Kind.FETCH if downloads else Kind.SEND, target=str(url))
    return Request(effect, method, url, end_to_end(head.headers.raw_items()), body=body if has_body else None)


def end_to_end(headers: Headers) -> Headers:
    """Without those that are about one connection."""
    dropped = set(_HOP_BY_HOP)
    for name, value in headers:
        if name.lower() == b"connection":
            dropped.update(word.strip() for word in value.lower().split(b","))
        elif name.lower() == b"transfer-encoding":
            dropped.add(b"content-length")
    return without(headers, dropped)


def _only_downloads(method: str, url: httpx2.URL, fields: dict[bytes, bytes], has_body: bool) -> bool:
    if any(name in fields for name in _OTHER_METHOD):
        return False
    if method == "POST":  # git says with one which commits it wants
        wants_commits = fields.get(b"content-type") == b"application/x-git-upload-pack-request"
        return wants_commits and url.raw_path.endswith(b"/git-upload-pack") and not url.query
    return method in ("GET", "HEAD", "OPTIONS") and not has_body


def _url(text: str) -> httpx2.URL:
    try:
        return parse_url(text)
    except Unreachable as error:
        raise Refused(400, f"{error} {ONLY_HTTP}") from None
