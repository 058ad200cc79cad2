"""What the operator says of the gateway. Secrets come from the environment alone."""

import contextlib
from dataclasses import dataclass
from urllib.parse import urlsplit

from gillie.core.errors import GillieError
from gillie.wire.hosts import is_loopback

PORT = 8753
ADDRESS = f"http://127.0.0.1:{PORT}"


@dataclass(frozen=True)
class Door:
    """Those of a gateway.

    Parameters
    ----------
    host
        The address to listen on.
    port
        The port to listen on.
    address
        Under which people open it, such as https://gillie.example.org. Without one, where it listens.
    issuer
        The OpenID Connect provider. Without one, people sign in by the one-time links of gillie host invite.
    client_id
        As registered there. Its secret, if it has one, is in GILLIE_HOSTED_CLIENT_SECRET.
    session_days
        For how long a sign-in lasts.
    mail_seconds
        Between two looks at a role's mailbox.
    """

    host: str = "127.0.0.1"
    port: int = PORT
    address: str = ""
    issuer: str = ""
    client_id: str = ""
    session_days: float = 14
    mail_seconds: float = 30

    def __post_init__(self) -> None:
        if bool(self.issuer) != bool(self.client_id):
            raise GillieError("--issuer and --client-id go together: give both, or neither.")
        if not (0 < self.session_days <= 365 and 0 < self.mail_seconds <= 86_400):
            raise GillieError("--session-days goes up to 365, and --mail-seconds to 86,400: choose again.")


def is_safe(url: str) -> bool:
    """Whether a secret may travel there."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0:
            return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))
    return False


def origin(address: str) -> str:
    """As a browser writes it."""
    address = address.strip().rstrip("/").lower()
    if not is_safe(address) or any(mark in address.partition("://")[2] for mark in "/?#@ "):
        raise GillieError(
            "The gateway's address needs HTTPS, unless it is on this computer, and has no path: "
            "give --address one such as https://gillie.example.org."
        )
    return address.removesuffix(":443" if address.startswith("https") else ":80")
