"""Today, as the owner sees it and acts on it."""

from datetime import datetime, time, timedelta

from gillie import times
from gillie.app import App
from gillie.attention import drafts, patterns, refining, views
from gillie.attention.brief import Brief
from gillie.attention.events import How
from gillie.attention.interests import Notable
from gillie.attention.ledger import Entry
from gillie.attention.quoting import own_words
from gillie.core.errors import GillieError, NotFound, TooLarge
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.records import Json
from gillie.core.words import brief
from gillie.desk import earning, memory
from gillie.desk.work import time as iso
from gillie.memory import wording as notes
from gillie.memory.events import Via
from gillie.sources.calendar import wording
from gillie.sources.mail import account
from gillie.sources.mail import reading as mail

MOST_OMITTED = 1_000
LONGEST_REPLY = 100_000
REPLIES = "Replies"  # the conversation that holds what was sent from Today


def page(app: App, made: Brief) -> Json:
    return {
        "date": made.now.date().isoformat(),
        "edition": "evening" if made.evening else "morning",
        "sources": [
            {
                "name": e.source.name,
                "kind": e.source.kind,
                "state": e.state,
                "detail": e.detail,
                "as_of": iso(app, e.as_of),
            }
            for e in made.sources
        ],
        "notes": made.survey.notes,
        "agenda": [wording.view(each) | {"when": wording.when(each)} for each in made.agenda],
        "items": views.items(made),
        "omitted": [
            {"id": each.id, "title": each.title, "reason": each.reason, "with": each.sender}
            for each in made.omitted[:MOST_OMITTED]
        ],
        "omitted_count": len(made.omitted),
        "ledger": views.ledger(made, others=True),
        "proposals": proposals(app, made),
        "interests": interests(made),
        "demo": bool(app.environment.get("GILLIE_DEMO")),
    }


async def refined(app: App) -> tuple[Brief, str]:
    """With why the model did nothing, if so."""
    why = await refining.refine(app.attention, await app.attention.brief())
    return await app.attention.brief(), why


async def decide(app: App, name: str, how: How, until: str = "", same_as: str = "") -> Json:
    survey = await app.attention.survey()
    item, other = survey.find(name), survey.find(same_as) if how == "same" else None
    wakes = _waking(app, until) if how == "snoozed" else 0
    app.attention.decide(item, how, until=wakes, same_as=other)
    return {"id": item.id, "title": item.title, "how": how, "until": iso(app, wakes or None)}


async def draft(app: App, name: str, wish: str = "") -> Json:
    _check_length(wish)
    survey = await app.attention.survey()
    item = survey.find(name)
    said = item.latest if isinstance(item, Entry) else item.said
    if said.kind == "feed":
        raise GillieError("That is an article, so there is nobody to reply to.")
    thread = [each for each in survey.thread(said) if each.time <= said.time]
    made = await drafts.draft(app.attention, thread, survey.names, wish, _other(item))
    return {
        "text": made.text,
        "by_model": made.by_model,
        "note": made.note,
        "cannot_send": _obstacle(app, item),
    }


async def reply(app: App, name: str, text: str, drafted: str = "", key: str = "") -> str:
    """The owner's own call of `reply_mail`, which goes through the gate like any other. Gives its run."""
    _check_length(text)
    survey = await app.attention.survey()
    item = survey.find(name)
    if why := _obstacle(app, item) or ("" if text.strip() else "The reply is empty: write it first."):
        raise GillieError(why)
    said = item.latest if isinstance(item, Entry) else item.said
    conversation = app.conversations.open(REPLIES)
    with app.journal.db.transaction():
        if key and (known := app.conversations.run_of_message(conversation, key)):
            return known
        sent = (each for each in survey.thread(said) if each.stance == "from me" and each.time >= said.time)
        if own_words(text.replace("\r", ""))[0].split() in [each.text.split() for each in sent]:
            raise GillieError("You have already sent that reply.")
        drafts.note_edits(app.attention, drafted, text, _other(item))
        words, arguments = f"Send my reply to “{brief(said.subject)}”.", {"id": said.id, "body": text}
        return app.runner.direct.call(conversation, words, "reply_mail", arguments, PRIVATE | UNTRUSTED, key)


def proposals(app: App, made: Brief) -> list[Json]:
    return [*patterns.proposals(app.attention, made.survey), *earning.proposals(app)]


async def answer(app: App, name: str, accepted: bool) -> None:
    if name.startswith("offer-"):
        earning.answer(app, name, accepted)
    else:
        patterns.answer(app.attention, await app.attention.survey(), name, accepted)


def interests(made: Brief) -> list[Json]:
    return [{"name": each.name, "kind": each.kind, "fact": each.fact} for each in made.survey.interests]


def add_interest(app: App, name: str, via: Via) -> Json:
    if not any(map(str.isalnum, name)):
        raise GillieError("That interest has no words: name it, such as beekeeping.")
    return memory.add(app, f"Interest: {name.strip()}", via, notes.USER)


def _other(item: Entry | Notable) -> str:
    return item.evidence[-1].other if isinstance(item, Entry) else item.said.sender


def _obstacle(app: App, item: Entry | Notable) -> str:
    said = item.latest if isinstance(item, Entry) else item.said
    if said.kind != "mail":
        return "Gillie cannot send to a chat: copy the reply there."
    try:
        source = mail.get(app.sources, said.id).source
    except NotFound:
        return "That mail is gone."
    if not account.is_account(source):
        return "That mail is from a file: copy the reply to your mail program."
    return "" if source.writable else "That account is read-only: allow writing under Settings, Connections."


def _waking(app: App, until: str) -> float:
    now, zone = app.journal.now(), app.zone()
    if not until.strip():
        return datetime.combine(datetime.fromtimestamp(now, zone) + timedelta(1), time(4), zone).timestamp()
    if (wakes := times.read(until, now, zone).after(now)) is None:
        raise GillieError("That time has passed: name a later one.")
    return wakes


def _check_length(text: str) -> None:
    if len(text) > LONGEST_REPLY:
        raise TooLarge(f"A reply may have {LONGEST_REPLY:,} characters: shorten it.")
