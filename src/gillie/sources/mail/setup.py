"""From an address, a server's URL or a path to a mail source."""

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

from gillie.core.errors import GillieError
from gillie.sources import places, providers
from gillie.sources.cache import Cache
from gillie.sources.contract import Plan, Source
from gillie.text.mail.recipients import mailbox
from gillie.wire.mail import Server

if TYPE_CHECKING:
    from gillie.sources.service import Sources

_ADVICE = "Give the account's password, or an app password if it has two-step sign-in."


def plan(location: str, options: dict[str, str]) -> Plan:
    is_address = bool(re.fullmatch(r"[^/\\]+@[^/\\]+", location)) and not location.endswith((".eml", ".mbox"))
    if is_address:
        return _for_address(location, options)
    if places.is_url(location):
        return _for_url(location, options)
    places.only_options(options, "address")
    path = places.path_of(location)
    name, kept = places.name_from(path.stem, "mail"), _with_address(options.get("address", ""))
    return Plan(Source(name=name, kind="mail", location=str(path), options=kept))


def after_sync(sources: "Sources", source: Source, cache: Cache) -> None:
    if cache.value("SELECT 1 FROM news"):
        from gillie.sources.mail import arrivals

        arrivals.announce(sources, source, cache)


async def attend(sources: "Sources", source: Source) -> None:
    if places.is_url(source.location):
        from gillie.sources.mail import arrivals

        await arrivals.watch(sources, source)


def _for_address(address: str, options: dict[str, str]) -> Plan:
    domain = _with_address(address)["address"].rpartition("@")[2]
    hosted = (each for each in providers.PROVIDERS if each.oauth and each.oauth == options.get("oauth"))
    known = providers.for_address(address) or next(hosted, None)
    url = known.imap if known else f"imaps://imap.{domain}"
    return _for_url(url, {"user": address, "address": address} | options)


def _for_url(url: str, options: dict[str, str]) -> Plan:
    places.only_options(options, "user", "address", "smtp", "oauth", "sender_name")
    if not url.lower().startswith(("imap://", "imaps://")):
        raise GillieError(
            "Mail is read by IMAP: give your address, or a URL such as imaps://imap.example.com."
        )
    # By hand, since a password is seldom escaped, and may have any of / ? # [ and @.
    scheme, _, rest = url.partition("://")
    who, _, where = rest.rpartition("@")
    named, _, password = map(unquote, who.partition(":"))
    url = f"{scheme}://{re.split('[/?#]', where)[0]}".lower()
    server = Server.at(url)
    user = options.get("user") or named or options.get("address", "")
    if not user:
        raise GillieError("That URL has no user name: give one with --user, or as imaps://NAME@HOST.")
    known = providers.for_host(server.host)
    kept = _with_address(options.get("address") or (user if mailbox(user) else ""))
    if smtp := options.get("smtp") or _smtp_for(server, known):
        kept["smtp"] = _smtp_url(smtp)
    if name := " ".join(options.get("sender_name", "").split()):
        kept["sender_name"] = name
    source = Source(
        name=places.name_from(known.name if known else user.partition("@")[0], "mail"),
        kind="mail",
        location=url,
        options=kept,
        signs_in=_signs_in(known, options.get("oauth", "")),
        user=user,
    )
    secret = password if source.signs_in == "password" else ""
    return Plan(source, secret, known.advice if known else _ADVICE, can_write=True)


def _signs_in(known: providers.Provider | None, oauth: str) -> str:
    if not oauth and (not known or known.passwords):
        return "password"
    if oauth in ("google", "microsoft"):
        return oauth
    if not (known and known.oauth):
        raise GillieError(
            "OAuth is for Google and Microsoft: say which hosts this account, or use a password."
        )
    return known.oauth


def _with_address(address: str) -> dict[str, str]:
    if address and not mailbox(address):
        shown = re.sub(":.*@", ":…@", address[:300])[:80]  # it may be a URL with a password
        raise GillieError(f"“{shown}” is not a mail address: write it as you@example.com.")
    return {"address": mailbox(address)} if address else {}


def _smtp_for(server: Server, known: providers.Provider | None) -> str:
    """A provider's servers for firms, such as imap.exmail.qq.com, have their own beside them."""
    name, _, domain = server.host.partition(".")
    beside = {"imap": f"smtps://smtp.{domain}", "mail": f"smtps://mail.{domain}"}.get(name, "") * bool(domain)
    return known.smtp if known and (not beside or Server.at(known.imap).host == server.host) else beside


def _smtp_url(given: str) -> str:
    url = given if "://" in given else f"smtp://{given}"
    if not url.startswith(("smtp://", "smtps://")) or "@" in url:
        raise GillieError(
            "Write the server for sending as smtps://HOST or smtp://HOST:587, with no user name."
        )
    Server.at(url)
    return url
