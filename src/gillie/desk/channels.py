"""Channels and their groups, as the owner sees and changes them."""

import contextlib
from collections.abc import Mapping
from dataclasses import asdict

from gillie.app import App
from gillie.channels import health, notifying
from gillie.channels.contract import Incoming, Refused
from gillie.channels.events import Link
from gillie.channels.people import Group
from gillie.core.errors import GillieError, NotFound
from gillie.core.records import Json
from gillie.core.words import brief
from gillie.desk.actions import configure
from gillie.desk.channel_hub import ChannelDesk, source_of
from gillie.desk.work import time
from gillie.sources import places
from gillie.sources.contract import Source


def forms(app: App) -> list[Json]:
    return [form(app, each) for each in app.channels.kinds.names()]


def form(app: App, kind: str) -> Json:
    found = app.channels.kinds.load(kind)
    fields = list(map(asdict, found.form))
    return {"kind": kind, "title": found.title, "fields": fields, "traits": asdict(found.traits)}


def listed(app: App) -> list[Json]:
    return [view(app, each) for each in app.channels.all()]


def view(app: App, link: Link) -> Json:
    channels, people = app.channels, app.channels.people
    found = health.finding(channels, link)
    return link.model_dump(exclude={"id"}) | {
        "title": channels.kinds.load(link.kind).title if link.kind in channels.kinds else link.kind,
        "state": found.state,
        "detail": found.detail,
        "cause": found.cause,
        "polled": time(app, app.journal.db.value("SELECT polled FROM channels WHERE id = ?", (link.id,))),
        "can_approve": channels.can_approve(link),
        "may_approve": channels.may_approve(link),
        "pairing": bool(people.open_code(link)),
        "paired": [
            {"sender": each.sender, "name": each.name, "allowed": people.is_allowed(each.sender)}
            for each in people.paired(link)
        ],
        "groups": [_group(app, link, each) for each in people.groups(link)],
    }


async def add(
    app: App, kind: str, values: Mapping[str, str], name: str = "", notify: bool | None = None
) -> Json:
    """With a first code."""
    return pair(app, (await app.channels.add(kind, values, name, notify)).name)


async def log_in(app: App, name: str, values: Mapping[str, str]) -> Json:
    return view(app, await app.channels.sign_in(app.channels.get(name), values))


def pair(app: App, name: str) -> Json:
    link = app.channels.get(name)
    code, until = app.channels.people.begin_pairing(link)
    return view(app, link) | {"code": code, "expires": time(app, until)}


def unpair(app: App, name: str, sender: str = "") -> Json:
    link = app.channels.get(name)
    app.channels.people.unpair(link, sender.strip())
    return view(app, link)


def set_notify(app: App, name: str, notify: bool) -> Json:
    return view(app, app.channels.change(app.channels.get(name), notify=notify))


def set_approves(app: App, name: str, wanted: bool) -> Json:
    """To leave one out, the patterns give way to the names of the others."""
    channels, link = app.channels, app.channels.get(name)
    if wanted and not channels.can_approve(link):
        raise GillieError(f"{link.name} does not prove who wrote, so it never approves: answer in the app.")
    if wanted != channels.may_approve(link):
        others = [each.name for each in channels.all() if each.id != link.id and channels.may_approve(each)]
        names = [*app.config().channels.approvers, link.name] if wanted else others
        configure(app.config, {"channels.approvers": names})
    return view(app, link)


def remove(app: App, name: str) -> None:
    link = app.channels.get(name)
    for group in app.channels.people.groups(link):
        _drop_source(app, group)
    app.channels.remove(link)


async def test(app: App, name: str) -> list[Json]:
    """One that could not go is not tried again, so it has failed."""
    return [
        {"to": each.person, "state": each.state.replace("waiting", "failed"), "detail": each.detail}
        for each in await notifying.test(app.channels, app.channels.get(name))
    ]


def groups(app: App) -> list[Json]:
    return [_group(app, *each) for each in _groups(app)]


async def join_group(app: App, name: str) -> Json:
    link, group = _find(app, name)
    if group.state != "joined":
        try:
            async with app.channels.opened(link) as adapter:
                await adapter.join(Incoming(group.chat, group.chat, "", "invitation", private=False))
        except GillieError as error:
            raise GillieError(app.channels.explain(link, error)) from None
        app.channels.people.set_group(link, group.chat, group.name, "joined")
    return _group(app, *_find(app, group.id))


async def leave_group(app: App, name: str) -> None:
    """Gillie stops reading it even if the service cannot be told."""
    link, group = _find(app, name)
    _drop_source(app, group)
    app.channels.people.set_group(link, group.chat, group.name, "left")
    try:
        async with app.channels.opened(link) as adapter:
            with contextlib.suppress(Refused):  # it is out already
                await adapter.leave(group.chat)
    except GillieError as error:
        why = app.channels.explain(link, error)
        raise GillieError(f"Gillie reads it no more, but is still a member: remove it there. {why}") from None


async def feed_from(app: App, name: str, wanted: bool) -> Json:
    link, group = _find(app, name)
    if not wanted:
        _drop_source(app, group)
    elif group.state != "joined":
        raise GillieError(f"Gillie is not in that group: run gillie channel groups join {group.id} first.")
    elif not source_of(app, group):
        called = places.name_from(group.name, "group")
        source = await app.sources.add(Source(name=called, kind="messages", location=group.id))
        ChannelDesk(app).feed(link, group, ())
        await app.sources.syncing.anew(source)
    return _group(app, link, group)


def _drop_source(app: App, group: Group) -> None:
    if source := source_of(app, group):
        app.sources.remove(source.name)


def _groups(app: App) -> list[tuple[Link, Group]]:
    return [(link, each) for link in app.channels.all() for each in app.channels.people.groups(link)]


def _find(app: App, name: str) -> tuple[Link, Group]:
    """By its id alone, since anyone can give a group the name of another."""
    for link, group in _groups(app):
        if group.id == name.strip():
            return link, group
    raise NotFound(f"There is no group with the id {brief(name, 40)}: gillie channel groups lists them.")


def _group(app: App, link: Link, group: Group) -> Json:
    source = source_of(app, group)
    named = {"id": group.id, "channel": link.name, "chat": group.chat, "name": group.name}
    return named | {"state": group.state, "source": source.name if source else ""}
