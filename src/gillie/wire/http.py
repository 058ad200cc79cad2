"""One way to make an HTTP client, so that every part treats proxies alike."""

import importlib
import ssl
import sys
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2

from gillie import __version__
from gillie.wire.hosts import is_loopback


def proxy_for(url: str) -> str | None:
    """The system's proxy for an address: none for this computer, or for what `NO_PROXY` lists."""
    parts = urlsplit(url)
    if is_loopback(parts.hostname or ""):
        return None
    import urllib.request

    proxies = urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _trusted_roots() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


@cache
def _load_transport() -> None:
    """It imports trio wherever that is installed, which takes 3 MiB, and Gillie runs on asyncio alone."""
    if "trio" not in sys.modules:
        sys.modules["trio"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("httpcore2")
        finally:
            del sys.modules["trio"]


def new_client(url: str, **options: Any) -> httpx2.AsyncClient:
    """A client for the one origin of `url`. It follows no redirects, since they may lead elsewhere."""
    _load_transport()
    # Loading the roots takes tens of milliseconds. Plain HTTP gets a context that trusts nobody.
    tls = _trusted_roots() if url.lower().startswith("https") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    headers = {"User-Agent": f"Gillie/{__version__}", **options.pop("headers", {})}
    return httpx2.AsyncClient(verify=tls, proxy=proxy_for(url), trust_env=False, headers=headers, **options)
