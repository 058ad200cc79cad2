"""Sources, as the owner sees and changes them."""

from collections.abc import AsyncIterable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import Field, StrictBool

from gillie.app import App
from gillie.core.errors import GillieError
from gillie.core.records import Json, Record
from gillie.desk.work import time
from gillie.sources import providers
from gillie.sources.contract import REPORTING, Kind, Plan, Source, SourceFault
from gillie.sources.vendors import VENDORS

if TYPE_CHECKING:
    from gillie.sources.signing import SignIn

MOST_PROBLEMS = 20


class Change(Record):
    name: str | None = None
    writable: StrictBool | None = None
    every_minutes: float | None = None
    budget_minutes: float | None = None
    options: dict[str, str] = Field(default_factory=dict)
    location: str = ""


class New(Change):
    kind: Kind
    location: str


class OwnClient(Record):
    client_id: str = ""
    client_secret: str = ""
    tenant: str = ""


def view(app: App, source: Source, most_problems: int = MOST_PROBLEMS) -> Json:
    sources, problems, count = app.sources, [], 0
    if sources.status(source).detail:
        with sources.cache(source) as cache:
            problems, count = cache.problems(most_problems), cache.value("SELECT count(*) FROM problems")
    status, syncing = sources.status(source), sources.syncing.is_running(sources.id_of(source.name))
    return source.model_dump(mode="json") | {
        "can_write": sources.accounts.can_write(source),
        "uploaded": sources.uploads.has(source.location),
        "state": status.state,
        "detail": status.detail,
        "as_of": time(app, status.as_of),
        "tried": time(app, status.tried),
        "items": status.items,
        "syncing": syncing,
        "progress": status.progress if syncing else "",
        "problems": [{"origin": origin, "cause": cause} for origin, cause in problems],
        "problem_count": count,
    }


def of_plugins(app: App) -> list[Json]:
    """The form of each enabled plugin's source, but for its secret."""
    return [
        {"plugin": name, "title": each.declaration.source, "fields": dict(each.made.fields)}
        for name, each in app.sources.plugins().items()
    ]


def options_of(pairs: Iterable[str]) -> dict[str, str]:
    """From KEY=VALUE."""
    split = [each.partition("=") for each in pairs]
    if not all(name.strip() and sign for name, sign, _ in split):
        raise GillieError("An option is written KEY=VALUE, as in seconds=30.")
    return {name.strip(): value.strip() for name, _, value in split}


def provider_of(location: str) -> providers.Provider | None:
    if "://" not in location:
        return providers.for_address(location) if "@" in location else None
    try:
        return providers.for_host(urlsplit(location).hostname or "")
    except ValueError:
        return None


def plan(app: App, new: New) -> Plan:
    """Nothing is reached or saved."""
    found = app.sources.plan(
        new.kind, new.location, {key: value for key, value in new.options.items() if value}
    )
    source = app.sources.accounts.adjusted(found.source, new.name, new.every_minutes, new.budget_minutes)
    if new.writable and not found.can_write:
        raise GillieError(f"Gillie can only read such a {source.kind} source: add it without writing.")
    if new.options.get("oauth") and source.signs_in not in VENDORS:
        raise GillieError("That location has no OAuth: give the address of the account.")
    app.sources.accounts.admit(source, found.secret)
    return replace(found, source=source.model_copy(update={"writable": bool(new.writable)}))


def plan_view(app: App, found: Plan) -> Json:
    source = found.source
    provider = provider_of(source.location) or (
        providers.for_address(source.user) if source.signs_in in VENDORS else None
    )
    vendor = VENDORS.get(provider.oauth) if provider else None
    return source.model_dump(mode="json", include={"name", "kind", "location", "user", "signs_in"}) | {
        "needs_password": source.signs_in == "password" and not found.secret,
        "advice": found.advice,
        "can_write": found.can_write,
        "provider": provider.name if provider else "",
        "oauth_offered": provider.oauth if provider and vendor and source.kind in vendor.reading else "",
        "guide": guide(app, source),
    }


def guide(app: App, source: Source) -> Json | None:
    """How to register a client of one's own."""
    if not (vendor := VENDORS.get(source.signs_in)):
        return None
    from gillie.sources.signing import known_client

    known = known_client(app.sources, source)
    steps = {"vendor": source.signs_in, "steps": vendor.steps, "needs_secret": vendor.needs_secret}
    return steps | {"client_id": known.id if known else ""}


async def add(app: App, found: Plan, password: str = "") -> Source:
    _refuse_password(found.source)
    secret = found.secret if found.source.signs_in == "link" else password or found.secret
    if secret or not found.source.signs_in:
        return await app.sources.add(found.source, secret)
    # One's own server may need no password. A provider would count the try against the account.
    if found.source.kind not in REPORTING and not provider_of(found.source.location):
        try:
            return await app.sources.add(found.source)
        except SourceFault as fault:
            if fault.state != "unauthorized":
                raise
    raise GillieError(
        f"It needs a password: type it when asked, or put it on standard input. {found.advice}".strip()
    )


async def log_in(app: App, source: Source, password: str) -> Source:
    _refuse_password(source)
    return await app.sources.accounts.sign_in(source.name, password, writable=source.writable)


async def begin_sign_in(app: App, source: Source, own: OwnClient, *, again: bool) -> "SignIn":
    from gillie.sources.signing import SignIn, client_for

    if source.signs_in not in VENDORS:
        raise GillieError(f"{source.name} does not sign in with OAuth: give its password.")
    client = client_for(app.sources, source, own.client_id, own.client_secret, own.tenant)
    sign_in = SignIn(app.sources, source, client)
    await sign_in.begin(again=again)
    return sign_in


def as_writable(app: App, source: Source, writable: bool) -> Source:
    if writable and not app.sources.accounts.can_write(source):
        raise GillieError(f"Gillie can only read {source.name}, as it is connected.")
    return source.model_copy(update={"writable": writable})


async def change(app: App, name: str, wanted: Change) -> Source:
    accounts, before = app.sources.accounts, app.sources.get(name)
    renamed = wanted.name if wanted.name != before.name else None
    source = accounts.adjusted(before, renamed, wanted.every_minutes, wanted.budget_minutes)
    changed = before if wanted.writable is None else as_writable(app, before, wanted.writable)
    opens = changed.writable and not before.writable
    if opens and accounts.needs_wider_grant(before):
        raise GillieError(f"It is signed in for reading only: run {before.command('login')} --write.")
    if opens or wanted.options or wanted.location:
        changed = await accounts.replanned(changed, wanted.options, wanted.location)
    after = changed.model_dump() | source.model_dump(include={"name", "every_minutes", "budget_minutes"})
    # Only what was asked for, since another change may have come while it was tried.
    saved = app.sources.change(
        before.name, **{key: value for key, value in after.items() if value != getattr(before, key)}
    )
    if saved.location != before.location:
        app.sources.uploads.discard(before.location)
    return saved


async def upload(app: App, target: Source | New, filename: str, chunks: AsyncIterable[bytes]) -> Source:
    """A new source, or a newer file for one that was uploaded. Nothing stays of a file that is refused."""
    uploads = app.sources.uploads
    if target.kind == "command":
        raise GillieError("A command cannot be uploaded: give the program's path.")
    if target.kind == "plugin":
        raise GillieError("A plugin cannot be uploaded: install and enable it, then give its name.")
    if isinstance(target, Source) and not uploads.has(target.location):
        raise GillieError(f"{target.name} was not uploaded: add the file as a new source.")
    uploads.tidy([each.location for each in app.sources.all()])
    path = await uploads.store(filename, chunks)
    try:
        if isinstance(target, Source):
            return await change(app, target.name, Change(location=path))
        return await add(app, plan(app, target.model_copy(update={"location": path})))
    except BaseException:
        uploads.discard(path)
        raise


def _refuse_password(source: Source) -> None:
    if vendor := VENDORS.get(source.signs_in):
        raise GillieError(f"This account needs OAuth, and takes no password: sign in at {vendor.name}.")
