"""What makes a secret fit to lend: a stand-in, a safe variable name, and one host."""

import contextlib
import ipaddress
import re
import secrets
import string
from typing import NamedTuple

from gillie.core.errors import GillieError
from gillie.core.handles import STAND_IN
from gillie.core.values import lazy_pattern

# Variables that steer a shell, a loader, an interpreter or the way to the network.
_RESERVED = lazy_pattern(
    r"(LD|DYLD|GILLIE)_.*"
    r"|(?!.*(KEY|TOKEN|SECRET|PASSWORD)$)"
    r"(_|.*PATH|.*HOME|.*_PROXY|.*_CA_BUNDLE|.*_OPTIONS|.*_OPTS|IFS|ENV|SHELL|SHELLOPTS|SHLVL|PS\d|PWD|OLDPWD"
    r"|USER|LOGNAME|E?UID|PPID|RANDOM|TERM|TZ|LANG|LANGUAGE|TMP|TEMP|TMPDIR|EDITOR|VISUAL|PAGER|ZDOTDIR"
    r"|PROMPT_COMMAND|WGETRC|COMSPEC|PATHEXT|SYSTEMROOT|(BASH|PYTHON|PERL|RUBY).*"
    r"|(LC|XDG|SSL|OPENSSL|GIT|NODE|NPM_CONFIG|PIP|UV|CARGO|DENO)_.*)",
    re.IGNORECASE,
)


class StandIn(NamedTuple):
    token: str
    host: str


def new_token(name: str) -> str:
    """Random, so it tells nothing of the value, and the same in a URL, a header and a shell."""
    return f"{STAND_IN}{name}-" + "".join(secrets.choice(string.ascii_lowercase) for _ in range(16))


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise GillieError(f"{name} cannot be a variable's name: use letters, digits and _, as in MY_TOKEN.")
    if _RESERVED.fullmatch(name):
        raise GillieError(f"The variable {name} changes how commands run: choose a name such as MY_TOKEN.")


def clean_host(pasted: str) -> str:
    """`host` or `host:port` as a request names it, from a host or a whole address."""
    import httpx2

    text = pasted.strip()
    with contextlib.suppress(ValueError):
        text = f"[{ipaddress.IPv6Address(text)}]"
    try:
        # Under a scheme with no usual port, a stated one is always kept.
        url = httpx2.URL("any://" + re.sub(r"^(?i:https?:)?//", "", text))
        host, port = bare_host(url.raw_host.decode()), url.port
    except (httpx2.InvalidURL, ValueError):
        host, port = "", None
    plain = re.fullmatch(r"[\w-]+(\.[\w-]+)*|\[[\da-f:.]+\]", host)
    if not plain or re.match(r"(?!(?i:https?):)\w+://", text) or not (port is None or 0 < port < 65536):
        raise GillieError("A secret needs the one host that it is for: give a name such as api.example.com.")
    return host if port is None else f"{host}:{port}"


def bare_host(host: str) -> str:
    """One spelling of a host's name or address."""
    return f"[{ipaddress.IPv6Address(host)}]" if ":" in host else host.lower().removesuffix(".")
