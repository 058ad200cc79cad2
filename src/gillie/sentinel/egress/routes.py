"""Asking leave for a request, and finding the addresses that it may be sent to."""

import asyncio
import ipaddress
import socket
from collections.abc import Awaitable, Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from gillie.core.actions import Effect, Origin, Place
from gillie.core.errors import ToolError
from gillie.core.settings import NetworkSettings
from gillie.sentinel.addresses import is_public, site
from gillie.wire.hosts import FAKE_IPS, is_loopback

if TYPE_CHECKING:
    import httpx2

Resolver = Callable[[str], Awaitable[list[str]]]
Permit = Callable[[Effect], None]  # returns if the effect may go ahead, and raises if not


class Unreachable(ToolError):
    """A request could not be carried out, for another cause than that `permit` refused it."""


class Route(NamedTuple):
    addresses: list[str]  # none where the system's proxy looks the name up
    private: bool = False  # all of the way lies on the owner's own network


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def port_of(url: "httpx2.URL") -> int:
    return url.port or (443 if url.scheme == "https" else 80)


class Router:
    def __init__(
        self,
        permit: Permit,
        settings: NetworkSettings,
        resolver: Resolver,
        closed_ports: Callable[[], Collection[int]],
    ) -> None:
        self._permit, self._settings, self._resolve = permit, settings, resolver
        self._closed_ports = closed_ports
        self.private_sites: set[str] = set()

    async def route(self, effect: Effect, url: "httpx2.URL") -> Route:
        from gillie.wire.http import proxy_for

        host, closed = url.raw_host.decode(), port_of(url) in self._closed_ports()
        if closed and _is_this_computer(host):  # at once, so that nobody is asked in vain
            self._refuse(effect)
        # A private site may redirect within itself.
        known = effect.origin == Origin.REDIRECT and site(effect.target) in self.private_sites
        # Before the look-up, since that already tells someone the name.
        self._permit(effect.model_copy(update={"origin": Origin.OWNER}) if known else effect)
        proxied = proxy_for(str(url)) is not None
        addresses = await self._look_up(host, proxied)
        if closed and any(map(_is_this_computer, addresses)):
            self._refuse(effect)
        private = [self._is_private(address, host, proxied) for address in addresses]
        if any(private) and not known:
            self._permit(effect.model_copy(update={"place": Place.LOCAL_NETWORK}))
            self.private_sites.add(site(effect.target))
        return Route([]) if proxied else Route(addresses, all(private))

    def _refuse(self, effect: Effect) -> None:
        self._permit(effect.model_copy(update={"place": Place.OFF_LIMITS}))
        raise Unreachable(f"{site(effect.target)} is off limits.")

    async def _look_up(self, host: str, proxied: bool) -> list[str]:
        if _as_address(host):
            return [host]
        try:
            addresses = await self._resolve(host)
        except (OSError, UnicodeError):
            addresses = []
        if not (addresses or proxied):
            raise Unreachable(f"There is no host called {host}, or this computer is offline.")
        return addresses

    def _is_private(self, address: str, host: str, proxied: bool) -> bool:
        if address == host or ipaddress.ip_address(address) not in FAKE_IPS:
            return not is_public(address)
        if not (self._settings.fake_ip or proxied):
            raise Unreachable(
                f"{host} resolves into 198.18.0.0/15, as under a proxy in fake-IP mode. "
                "An owner who uses one can turn on the setting network.fake_ip."
            )
        return False


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_this_computer(host: str) -> bool:
    """The system lets a socket bind only to an address of its own. Nothing is sent."""
    if (address := _as_address(host)) is None:
        return is_loopback(host)
    if address.is_loopback or address.is_unspecified:
        return True
    try:
        family, kind, _, _, place = socket.getaddrinfo(str(address), 0, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as probe:
            probe.bind(place)
    except OSError:
        return False
    return True
