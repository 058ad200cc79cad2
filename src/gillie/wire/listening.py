"""A server's socket."""

import errno
import socket

from gillie.core.errors import GillieError


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        cause = "it is in use" if getattr(error, "errno", None) == errno.EADDRINUSE else str(error)
        raise GillieError(
            f"Gillie cannot listen on port {port} of {host} ({cause}): choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or streamed words wait for each other
    return listener


def address_of(listener: socket.socket) -> str:
    return address_at(*listener.getsockname()[:2])


def address_at(host: str, port: int) -> str:
    """How this computer reaches what listens there."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
