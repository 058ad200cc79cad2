"""The one checked path to the network. Each hop is judged, and the checked address is the one dialled."""

import asyncio
import ipaddress
import socket
import zlib
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from gillie.core.actions import Effect, Kind, Origin, Place
from gillie.core.errors import ToolError
from gillie.core.handles import Page
from gillie.core.settings import NetworkSettings
from gillie.sentinel.addresses import is_public, site
from gillie.sentinel.vault import Vault

if TYPE_CHECKING:
    import httpx2

Resolver = Callable[[str], Awaitable[list[str]]]
Permit = Callable[[Effect], None]  # returns if the effect may go ahead, and raises if not

MOST_REDIRECTS = 10
_FAKE_IPS = ipaddress.ip_network("198.18.0.0/15")


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class Egress:
    """The network, as one call sees it."""

    def __init__(
        self, permit: Permit, vault: Vault, settings: NetworkSettings, resolver: Resolver = resolve
    ) -> None:
        self._permit, self._vault, self._settings, self._resolve = permit, vault, settings, resolver
        self._private_sites: set[str] = set()

    async def get(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        secret_headers: Mapping[str, str] | None = None,
        limit: int = 10_000_000,
    ) -> Page:
        import httpx2

        origin = Origin.MODEL
        for _ in range(MOST_REDIRECTS + 1):
            try:
                target = httpx2.URL(url)
                if not site(url):
                    raise ToolError(f"{url[:200]} is not an http or https address.")
                addresses = await self._check(url, target.raw_host.decode(), origin)
                secrets = self._secrets(secret_headers or {}, target.host, origin)
                page = await _dial(target, addresses, {**(headers or {}), **secrets}, limit)
                if page.status not in (301, 302, 303, 307, 308) or "location" not in page.headers:
                    return page
                url, origin = urljoin(url, page.headers["location"]), Origin.REDIRECT
            except (httpx2.HTTPError, httpx2.InvalidURL, zlib.error, ValueError) as error:
                cause = str(error) or type(error).__name__
                raise ToolError(f"Could not fetch {site(url) or url[:200]}: {cause}.") from None
        raise ToolError(f"Gave up after {MOST_REDIRECTS} redirects.")

    async def _check(self, url: str, host: str, origin: Origin) -> list[str]:
        """The addresses that may be dialled, or none where a proxy will look up the name."""
        from gillie.wire.http import proxy_for

        known = site(url) in self._private_sites  # a private site may redirect within itself
        # Before the look-up, since that already tells someone the name.
        self._permit(Effect(kind=Kind.FETCH, target=url, origin=Origin.OWNER if known else origin))
        proxied = proxy_for(url) is not None
        try:
            addresses = await self._resolve(host)
        except OSError:
            if proxied:
                return []
            raise ToolError(f"There is no host called {host}, or this computer is offline.") from None
        if not known and any(self._is_private(address, host, proxied) for address in addresses):
            self._permit(Effect(kind=Kind.FETCH, target=url, place=Place.LOCAL_NETWORK, origin=origin))
            self._private_sites.add(site(url))
        return [] if proxied else addresses

    def _is_private(self, address: str, host: str, proxied: bool) -> bool:
        if address == host or ipaddress.ip_address(address) not in _FAKE_IPS:
            return not is_public(address)
        if not (self._settings.fake_ip or proxied):
            raise ToolError(
                f"{host} resolves into 198.18.0.0/15, as under a proxy in fake-IP mode. "
                "An owner who uses one can turn on the setting network.fake_ip."
            )
        return False

    def _secrets(self, wanted: Mapping[str, str], host: str, origin: Origin) -> dict[str, str]:
        headers = {}
        for header, name in wanted.items():
            secret = self._vault.all().get(name)
            if secret and secret.host == host:
                headers[header] = secret.value
            elif origin != Origin.REDIRECT:
                raise ToolError(f"The owner has to store a key first: gillie secret set {name} --host {host}")
        return headers


async def _dial(url: "httpx2.URL", addresses: list[str], headers: dict[str, str], limit: int) -> Page:
    import httpx2

    *earlier, last = addresses or [""]
    for address in earlier[:3]:
        try:
            return await _get(url, address, headers, limit)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    return await _get(url, last, headers, limit)


async def _get(url: "httpx2.URL", address: str, headers: dict[str, str], limit: int) -> Page:
    import httpx2

    from gillie.wire.http import new_client

    headers = {**headers, "Host": url.netloc.decode(), "Accept-Encoding": "gzip"}
    async with (
        new_client(str(url), timeout=httpx2.Timeout(30, connect=10)) as client,
        client.stream(
            "GET",
            url.copy_with(host=address) if address else url,
            headers=headers,
            extensions={"sni_hostname": url.raw_host.decode()} if address else {},
        ) as response,
    ):
        body = await _read(response, limit + 1)
    return Page(str(url), response.status_code, dict(response.headers), body[:limit], cut=len(body) > limit)


async def _read(response: "httpx2.Response", limit: int) -> bytes:
    """Unpacked here, within the limit, since a small packed body can hold gigabytes."""
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker, body = zlib.decompressobj(zlib.MAX_WBITS | 32), bytearray()
    async for chunk in response.aiter_raw():
        body += unpacker.decompress(chunk, limit - len(body)) if packed else chunk
        if len(body) >= limit or unpacker.eof:
            break
    return bytes(body)
