"""Commands for the brief, the ledger and what Gillie proposes."""

import textwrap
from collections.abc import Iterator

import cyclopts

from gillie.app import App
from gillie.attention import views
from gillie.attention.brief import Brief
from gillie.attention.events import How
from gillie.cli import talk
from gillie.cli.terminal import JsonFlag, one_line, opened, plain, print_json, print_list, read_input, tell
from gillie.cli.unattended import local, show
from gillie.core.records import Json
from gillie.desk import today as desk

item = cyclopts.App(name="item", help="Settle an item of the brief or the ledger, or reply to it.")
proposals = cyclopts.App(name="proposals", help="See what Gillie proposes from your habits, and answer.")
interests = cyclopts.App(name="interests", help="List what counts as worth knowing, and add to it.")

_NOTHING = "No mail, chat, calendar or feed is connected. Try gillie demo, or gillie source add mail ADDRESS."
_KINDS = {"owe": "asked of you", "promised": "you promised", "waiting": "you wait for"}


async def brief(*, omitted: bool = False, refine: bool = False, json: JsonFlag = False) -> None:
    """Show what matters today. It calls no model unless you ask it to.

    Parameters
    ----------
    omitted
        Also list what was left out, and why.
    refine
        Have the light model word the new items, in one call.
    """
    async with opened() as app:
        await app.attention.freshen()
        made, why = await desk.refined(app) if refine else (await app.attention.brief(), "")
        for sentence in filter(None, (why, "" if made.sources else _NOTHING)):
            tell(sentence)
        if json:
            print_json(desk.page(app, made))
        elif made.sources:
            print(text_of(app, made, omitted))


async def obligations(*, others: bool = False, settled: bool = False, json: JsonFlag = False) -> None:
    """List what you were asked for or promised, and have not done.

    Parameters
    ----------
    others
        Also what others owe you.
    settled
        Also what is closed, done or dismissed.
    """
    async with opened() as app:
        await app.attention.freshen()
        made = await app.attention.brief()
        doubts = [*app.sources.caveats(app.sources.all("mail", "messages")), *made.survey.notes]
        doubts += made.survey.limits
        for sentence in doubts if made.sources else [_NOTHING]:
            tell(sentence)
        rows = views.ledger(made, others=others, settled=settled)
    if json:
        print_json(rows)
    elif rows:
        print(plain("\n".join(line for each in rows for line in _item(each, _KINDS[each["kind"]]))))
    elif made.sources:
        tell("None was found in what could be read." if doubts else "Nothing is open.")


def text_of(app: App, made: Brief, omitted: bool = False, hinting: bool = True) -> str:
    page = desk.page(app, made)
    lines = [f"! {each}" for each in (*(one.sentence(app.zone()) for one in made.troubled), *page["notes"])]
    lines.append(f"{made.now:%A, %d %B}")
    for lane, heading in (("needs_you", "Needs you"), ("worth_knowing", "Worth knowing")):
        own = [
            line
            for each in page["items"]
            if each["lane"] == lane
            for line in _item(each, each.get("matches", ""))
        ]
        lines += [
            "",
            heading,
            *(own or ["  Nothing, in what could be read." if made.troubled else "  Nothing."]),
        ]
    if page["agenda"]:
        lines += ["", "Agenda", *(f"  {each['when']}  {one_line(each['title'])}" for each in page["agenda"])]
    if omitted:
        lines += ["", "Left out", *(f"  {one_line(e['title'], 60)}: {e['reason']}" for e in page["omitted"])]
    hints = (
        (0 if omitted else page["omitted_count"], "left out: gillie brief --omitted"),
        (
            sum(each["kind"] != "owe" for each in page["ledger"]),
            "promised or awaited: gillie obligations --others",
        ),
        (sum(each["state"] != "accepted" for each in page["proposals"]), "proposed: gillie proposals"),
    )
    lines += ["", *(f"{count:,} {hint}" for count, hint in hints if count and hinting)]
    return plain("\n".join(lines)).rstrip()


@item.command
async def done(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Mark it done."""
    await _decide(id, "done", json)


@item.command
async def dismiss(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Mark it as not relevant, for good."""
    await _decide(id, "dismissed", json)


@item.command
async def snooze(id: str, /, *until: str, json: JsonFlag = False) -> None:  # noqa: A002
    """Hide it until tomorrow, or until a time such as "Monday at 9"."""
    await _decide(id, "snoozed", json, until=" ".join(until))


@item.command
async def same(id: str, other: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Say that it is the same thing as another."""
    await _decide(id, "same", json, same_as=other)


@item.command
async def reopen(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Take back what you decided about it."""
    await _decide(id, "open", json)


@item.command
async def draft(id: str, /, *say: str, json: JsonFlag = False) -> None:  # noqa: A002
    """Print a draft of a reply. Nothing is sent.

    Parameters
    ----------
    say
        What it should say.
    """
    async with opened() as app:
        made = await desk.draft(app, id, " ".join(say))
    if made["note"]:
        tell(made["note"])
    show(made, made["text"], json)


@item.command
async def reply(id: str, text: str = "-", /, *, json: JsonFlag = False) -> int:  # noqa: A002
    """Send this text, or standard input, as your reply, after a yes."""
    text = read_input(4 * desk.LONGEST_REPLY + 4) if text == "-" else text
    return await talk.command(lambda app: desk.reply(app, id, text), json)


@proposals.default
@proposals.command(name="list")
async def list_proposals(*, json: JsonFlag = False) -> None:
    """List them, each with its evidence."""
    async with opened() as app:
        rows = desk.proposals(app, await app.attention.brief())
    if json:
        print_json(rows)
    elif not rows:
        tell("Nothing is proposed.")
    for each in () if json else rows:
        print(f"{each['id']}  {each['state']}  {one_line(each['text'])}")
        print("".join(f"    {one_line(line)}\n" for line in each["evidence"]), end="")


@proposals.command
async def accept(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Accept one."""
    async with opened() as app:
        await desk.answer(app, id, True)
    show({"id": id, "state": "accepted"}, f"Accepted. To reverse that: gillie proposals decline {id}", json)


@proposals.command
async def decline(id: str, /, *, json: JsonFlag = False) -> None:  # noqa: A002
    """Decline one, or reverse one that you accepted."""
    async with opened() as app:
        await desk.answer(app, id, False)
    show({"id": id, "state": "declined"}, "Declined. It will not be proposed again.", json)


@interests.default
@interests.command(name="list")
async def list_interests(*, json: JsonFlag = False) -> None:
    """List the interests, projects and people that you wrote or confirmed in memory."""
    async with opened() as app:
        rows = desk.interests(await app.attention.brief())
    print_list(rows, ("kind", "name", "fact"), json, "There are none. Try: gillie interests add beekeeping")


@interests.command
async def add(name: str, /, *more: str, json: JsonFlag = False) -> None:
    """Add one. It is a line in memory, and gillie memory removes it."""
    async with opened() as app:
        fact = desk.add_interest(app, " ".join((name, *more)), "terminal")
    show(fact, f"Remembered as {fact['id']}.", json)


async def _decide(name: str, how: How, as_json: bool, **more: str) -> None:
    async with opened() as app:
        made = await desk.decide(app, name, how, **more)
        state = {
            "same": "merged",
            "open": "open again",
            "snoozed": f"snoozed until {local(app, made['until'])}",
        }
        show(made, f"“{one_line(made['title'])}” is {state.get(how, how)}.", as_json)


def _item(each: Json, note: str) -> Iterator[str]:
    due = each.get("due") and f"{'was due' if each['overdue'] else 'due'} {each['due']}"
    notes = (note, due, each.get("state", "").removeprefix("open"), each["id"])
    yield f"  {one_line(each['with'], 30)}: {one_line(each['title'], 60)} ({', '.join(filter(None, notes))})"
    for one in each["evidence"][-3:]:
        if one_line(one["quote"], 60) != one_line(each["title"], 60):
            yield from textwrap.wrap(
                f"“{one_line(one['quote'], 300)}”", 100, initial_indent="    ", subsequent_indent="     "
            )
