"""Commands for reading, correcting and forgetting what Gillie knows."""

from datetime import date
from typing import Annotated, Any

import cyclopts

from gillie.cli.editing import edited
from gillie.cli.terminal import (
    WAITING,
    JsonFlag,
    More,
    Words,
    agrees,
    interactive,
    one_line,
    opened,
    plain,
    print_json,
    print_list,
    tell,
)
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.core.words import counted
from gillie.desk import memory as desk
from gillie.memory import history, learning, markdown, tidying, wording
from gillie.memory.facts import DEFAULT_NAME

memory = cyclopts.App(name="memory", help="Read, correct and forget what Gillie knows.")

_PROPOSALS = {
    "merge": "These say the same",
    "contradiction": "These may contradict each other",
    "expired": "This has expired",
    "unused": "This has not come up for a year",
}


@memory.default
@memory.command(name="list")
async def notes(*, json: JsonFlag = False) -> None:
    """List the notes."""
    async with opened() as app:
        rows = desk.notes(app)
        if not (json or app.home.encrypted):
            tell(f"The notes in {app.home.memory}:")
    shown = [row | {"facts": counted(row["facts"], "fact")} for row in rows]
    print_list(rows if json else shown, ("note", "facts", "fault"), json, "")
    if not json:
        tell("To see the facts in one: gillie memory show NOTE")


@memory.command
async def add(
    text: Words,
    /,
    *more: More,
    about: str = "",
    note: str = "",
    replaces: str = "",
    until: date | None = None,
    scope: str = "",
    json: JsonFlag = False,
) -> None:
    """Add a fact of your own, or correct one with --replaces.

    Parameters
    ----------
    about
        A person's name, "project NAME" or "diary".
    note
        The note that it goes into, such as SOUL.md.
    replaces
        The id of a fact that it corrects.
    until
        Its last day, as YYYY-MM-DD.
    scope
        The one conversation or topic that it holds for.
    """
    text = " ".join((text, *more))
    async with opened() as app:
        added = desk.add(app, wording.qualified(text, until, scope), "terminal", note, about, replaces)
    known = added["outcome"] == "known"
    _say(added, f"{'Known already' if known else 'Added'} as {added['id']} in {added['note']}.", json)


@memory.command
async def search(query: Words, /, *more: More, limit: int = 10, json: JsonFlag = False) -> None:
    """Search facts and past messages. The query may name a time, such as "last week"."""
    async with opened() as app:
        hits = await desk.search(app, " ".join((query, *more)), limit)
    shown = [hit | {"time": hit["time"][:10], "speaker": hit.get("note") or hit["speaker"]} for hit in hits]
    print_list(hits if json else shown, ("id", "time", "speaker", "text"), json, "Nothing matches.")


@memory.command
async def show(note: str = wording.MEMORY, /, *, json: JsonFlag = False) -> None:
    """List the facts of a note, such as USER.md, with their ids."""
    note = note if note.lower().endswith(".md") else f"{note}.md"
    async with opened() as app:
        facts = [line for line in desk.note(app, note)["lines"] if line["fact"]]
    shown = [each | {"author": _author(each)} for each in facts]
    empty = f"{note} has no facts: gillie memory lists the notes."
    print_list(facts if json else shown, ("id", "author", "text"), json, empty)
    if facts and not json:
        tell('To correct one: gillie memory add "TEXT" --replaces ID')


@memory.command
async def edit(note: str = wording.MEMORY, /) -> None:
    """Open a note in your editor, which VISUAL or EDITOR names."""
    async with opened() as app:
        before = app.memory.notes.text(note)
        with edited(before, note.rpartition("/")[2], app.home, app.environment) as after:
            change = app.memory.notes.save(note, after, "terminal", markdown.parse(before).revision)
        tell(f"Saved {note}." if history.changed(app.memory, change) else "Nothing was changed.")


@memory.command
async def why(fact: str, /, *, json: JsonFlag = False) -> None:
    """Show where a fact came from, and what it replaced."""
    async with opened() as app:
        found = desk.why(app, fact)
    rows = [found["text"], f"In {found['note']}, by {_author(found)}, on {found['time'][:10]}."]
    if message := found["message"]:
        rows.append(
            f"From your message in {message['title']}: {one_line(message['text'] or '(forgotten)', 400)}"
        )
    if not found["current"]:
        later = found["replaced_by"]
        rows.append(f"Replaced by {later['id']}: {later['text']}" if later else "It has been removed.")
    _say(found, "\n".join([*rows, "", *map(_change, found["history"])]), json)


@memory.command
async def confirm(*facts: str, note: str = "", json: JsonFlag = False) -> None:
    """Vouch for facts that a model or an import brought, or for all in a note."""
    if not (facts or note):
        raise GillieError("Name the facts to confirm, or a note with --note: gillie memory tidy lists them.")
    async with opened() as app:
        inside = [line["id"] for line in desk.note(app, note)["lines"] if line["fact"]] if note else []
        lines = [desk.fact(app, line) for line in app.memory.facts.confirm([*facts, *inside], "terminal")]
    _say(lines, f"Confirmed {counted(len(lines), 'fact')}.", json)


@memory.command
async def remove(fact: str, /, *, json: JsonFlag = False) -> None:
    """Take a fact out of its note. Unlike forget, this can be undone."""
    async with opened() as app:
        change = app.memory.facts.remove(fact, "terminal")
    _say({"change": change}, f"Removed. gillie memory undo {change} brings it back.", json)


@memory.command(name="history")
async def changes(note: str = "", /, *, limit: int = 20, json: JsonFlag = False) -> None:
    """List the latest changes, of one note or of all."""
    async with opened() as app:
        found = desk.changes(app, note, limit=limit)
    _say(found, "\n".join(map(_change, found)) or "Nothing has been changed yet.", json)


@memory.command
async def undo(change: str = "", /, *, json: JsonFlag = False) -> None:
    """Reverse a change, or else the latest."""
    async with opened() as app:
        change = change or next((each["id"] for each in desk.changes(app, limit=1)), "")
        if not change:
            raise GillieError("Nothing in memory has been changed yet, so there is nothing to undo.")
        undoing = history.undo(app.memory, change)
        done = (
            desk.change(app, history.entry(app.memory, undoing))
            if history.changed(app.memory, undoing)
            else None
        )
    _say(done, _change(done) if done else "That was undone already.", json)


@memory.command
async def tidy(*, accept: str = "", other: str = "", dismiss: str = "", json: JsonFlag = False) -> None:
    """List proposals to merge and clear out facts, or answer one.

    Parameters
    ----------
    accept
        The proposal to carry out.
    other
        The proposal in which the other fact is to go.
    dismiss
        The proposal to turn down.
    """
    async with opened() as app:
        for name in filter(None, (accept, other)):
            tidying.accept(app.memory, name, other=name == other)
        if dismiss:
            tidying.dismiss(app.memory, dismiss)
        review = desk.review(app)
    rows = []
    for each in review["proposals"]:
        rows.append(f"{each['id']}  {_PROPOSALS[each['kind']]}:")
        rows += [f"    {side}  {each[side]['text']}" for side in ("drop", "keep") if each[side]]
    if review["proposals"]:
        rows.append("Answer with: gillie memory tidy --accept ID, --other ID or --dismiss ID")
    if review["unconfirmed"]:
        count = counted(review["unconfirmed_count"], "fact")
        rows.append(f"{count} from outside, for gillie memory confirm:")
        rows += [
            f"    {each['id']}  {each['note']}  {one_line(each['text'])}" for each in review["unconfirmed"]
        ]
    _say(review, "\n".join(rows) or "There is nothing to tidy.", json)


@memory.command
async def forget(
    name: Annotated[str, cyclopts.Parameter(name="ID")] = "",
    /,
    *,
    conversation: str = "",
    preview: bool = False,
    yes: bool = False,
    json: JsonFlag = False,
) -> int:
    """Erase a fact, message, conversation, to-do, routine, goal or task for good, with all that repeats it.

    Parameters
    ----------
    preview
        Only say what would go.
    yes
        Do not ask first in a terminal.
    """
    async with opened() as app:
        if not preview:
            app.memory.finish_forgetting()  # which a crash may have cut off
        if interactive() and not (preview or yes or json):
            print(plain(_forgetting(desk.forget(app, name, conversation, preview=True))))
            if not agrees("Erase this for good?"):
                raise GillieError("Nothing was forgotten.")
        report = desk.forget(app, name, conversation, preview=preview)
    _say(report, _forgetting(report), json)
    return WAITING if report["status"] == "waiting" else 0


@memory.command
async def learn(*, json: JsonFlag = False) -> None:
    """Look through your new messages for facts now. The daemon does so by itself."""
    async with opened() as app:
        added = []
        while learning.unread(app.memory):
            added += await learning.learn(app.memory, app.models)
        facts = [desk.fact(app, each.line) for each in added if each.outcome != "known"]
    print_list(facts, ("id", "note", "text"), json, "There was nothing new to learn.")


@memory.command
async def name(name: str = "", /, *, json: JsonFlag = False) -> None:
    """Show or change what you call your agent."""
    async with opened() as app:
        app.memory.notes.sync()
        if name:
            app.memory.facts.rename(name, "terminal")
        called = app.memory.facts.name() or DEFAULT_NAME
    _say({"name": called}, called, json)


def _say(value: Any, text: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        print(plain(text))


def _author(fact: Json) -> str:
    who = {"owner": "you", "import": f"import from {fact['by']}"}.get(fact["author"], fact["by"])
    return f"{who}{', confirmed' * fact['confirmed']}{', unconfirmed' * fact['unconfirmed']}"


def _change(change: Json) -> str:
    rows = [f"{change['id']}  {change['time'][:16].replace('T', ' ')}  {change['via']}"]
    for step in change["steps"]:
        line = step["after"] or step["before"]
        was = f" (was: {one_line(step['before']['text'])})" if step["what"] == "edited" else ""
        rows.append(f"    {step['what']:9} {line['note']}: {one_line(line['text'])}{was}")
    return "\n".join(rows)


def _forgetting(report: Json) -> str:
    amounts = [counted(len(report["facts"]), "fact"), counted(report["messages"], "message")]
    start = {"preview": "This would erase", "waiting": "To be erased:", "forgotten": "Erased"}[
        report["status"]
    ]
    rows = [f"{start} {', '.join(amounts)} and {counted(report['others'], 'related record')}."]
    rows += [f"    {one_line(text)}" for text in report["facts"] if report["status"] == "preview"]
    if report["work"]:
        rows.append("These are erased with it:" if report["status"] == "forgotten" else "These go with it:")
        rows += [f"    {each['id']}  {one_line(each['text'])}" for each in report["work"]]
    if report["waits_for"]:
        rows.append(
            f"Erasing waits until the run in {', '.join(report['waits_for'])} ends: gillie stop ends it."
        )
    if report["mentions"]:
        rows.append("These have the same words, and stay unless you forget them too:")
        rows += [f"    {each['event']}  {one_line(each['text'])}" for each in report["mentions"]]
    rows += [
        f"{path} may still hold those words: edit or delete it yourself." for path in report["leftovers"]
    ]
    return "\n".join(rows)
