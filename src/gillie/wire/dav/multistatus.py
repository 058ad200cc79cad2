"""Asking a WebDAV server in XML, and reading its answers."""

from typing import Any
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit

from gillie.core.values import frozen
from gillie.wire.remote import Answer, Remote, RemoteFault

_XML = {"Content-Type": "application/xml; charset=utf-8"}
_SPACES = 'xmlns:d="DAV:" xmlns:s="{}" xmlns:cs="http://calendarserver.org/ns/"'


@frozen
class Service:
    name: str
    holder: str  # its word for a collection
    data: str  # and for an item's content
    media_type: str

    @property
    def namespace(self) -> str:
        return f"urn:ietf:params:xml:ns:{self.name.lower()}"


@frozen
class Entry:
    url: str
    status: str
    props: dict[str, Any]  # elements by their local names
    features: str  # the DAV header of its answer

    def text(self, name: str) -> str:
        return str(self.props[name].text or "").strip() if name in self.props else ""

    def within(self, name: str, tag: str) -> list[Any]:
        return list(self.props[name].iter(f"{{*}}{tag}")) if name in self.props else []

    def links(self, name: str) -> list[str]:
        return [address(self.url, each.text) for each in self.within(name, "href") if each.text]


def address(base: str, href: str) -> str:
    """One spelling for each resource, however the server escapes it this time."""
    try:
        parts = urlsplit(urljoin(base, href.strip()))
    except ValueError:
        host = urlsplit(base).hostname
        raise RemoteFault(
            "malformed", f"{host} answered with a link that is no address: try again later."
        ) from None
    path = "/".join(quote(unquote_to_bytes(each), safe="") for each in parts.path.split("/"))
    host = parts.netloc.removesuffix(":443" if parts.scheme == "https" else ":80")
    return parts._replace(netloc=host, path=path).geturl()


async def find(remote: Remote, service: Service, url: str, depth: str, props: str) -> list[Entry]:
    answer = await ask(remote, "PROPFIND", service, url, "d:propfind", f"<d:prop>{props}</d:prop>", depth)
    return entries_of(answer.sound())


async def ask(
    remote: Remote, method: str, service: Service, url: str, tag: str, inside: str, depth: str = "0"
) -> Answer:
    spaces = _SPACES.format(service.namespace)
    body = f'<?xml version="1.0" encoding="utf-8"?><{tag} {spaces}>{inside}</{tag}>'
    return await remote.request(method, url, body.encode(), _XML | {"Depth": depth})


def root_of(answer: Answer) -> Any:
    from lxml import etree  # type: ignore[import-untyped]

    # Servers pass on the control characters of one item, which must not lose the others.
    body = answer.body.translate(None, bytes(set(range(32)) - {9, 10, 13})).lstrip()
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(body.decode(errors="replace").encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None or root.tag != "{DAV:}multistatus":
        host = urlsplit(answer.url).hostname
        raise RemoteFault(
            "malformed", f"What {host} answered is not WebDAV: check the address.", answer.status
        )
    return root


def entries_of(answer: Answer) -> list[Entry]:
    return [
        Entry(
            address(answer.url, response.findtext("{DAV:}href") or ""),
            response.findtext("{DAV:}status") or "",
            {
                prop.tag.rpartition("}")[2]: prop
                for group in response.iterfind("{DAV:}propstat")
                if " 200" in (group.findtext("{DAV:}status") or " 200")
                for prop in group.iterfind("{DAV:}prop/*")
            },
            answer.headers.get("DAV", ""),
        )
        for response in root_of(answer).iterfind("{DAV:}response")
    ]
