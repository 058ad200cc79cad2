"""What a location of contacts means: vCard files, a CardDAV server, or an address at a known provider."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from gillie.core.errors import GillieError
from gillie.sources import places, providers
from gillie.sources.contract import Plan, Source
from gillie.text.mail.recipients import mailbox

_DAY = 24 * 60


def plan(location: str, options: dict[str, str]) -> Plan:
    places.only_options(options, "user")
    if places.is_url(location):
        return _server(location, options.get("user", ""))
    if mailbox(location) and not location.lower().endswith(".vcf") and not Path(location).exists():
        provider = providers.for_address(location)
        if provider and not provider.carddav:
            raise GillieError(
                f"{provider.name} gives no contacts for a password: export them as vCard, and add that file."
            )
        return _server(provider.carddav if provider else f"https://{location.rpartition('@')[2]}", location)
    path = places.path_of(location)
    name = places.name_from(path.stem, "contacts")
    return Plan(Source(name=name, kind="contacts", location=str(path), budget_minutes=_DAY))


def _server(url: str, user: str) -> Plan:
    try:
        parts = urlsplit(url)
        scheme = {"carddav": "https", "carddavs": "https"}.get(parts.scheme, parts.scheme)
        valid = parts.hostname and parts.port != 0 and scheme in ("http", "https")
    except ValueError:
        valid = False
    if not valid:
        raise GillieError("That is no address of a CardDAV server: it starts with https://.")
    user, provider = unquote(parts.username or "") or user, providers.for_host(parts.hostname or "")
    source = Source(
        name=places.name_from(f"{provider.name} contacts" if provider else "", "contacts"),
        kind="contacts",
        location=parts._replace(scheme=scheme, netloc=parts.netloc.rpartition("@")[2]).geturl(),
        signs_in="password" if user else "",
        user=user,
        every_minutes=60,
        budget_minutes=_DAY,
    )
    return Plan(source, unquote(parts.password or ""), provider.advice if provider else "")
