"""The operator's commands for people, roles and reports. They need only the database and the master key."""

import contextlib
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

import cyclopts

from gillie.cli.terminal import FAILED, JsonFlag, agrees, interactive, print_json, print_list, tell
from gillie.core.errors import GillieError
from gillie.hosted.gateway.options import ADDRESS, Door, origin
from gillie.hosted.options import PREFIX, prepare

if TYPE_CHECKING:
    from gillie.hosted.homes import Homes

Address = Annotated[
    str, cyclopts.Parameter(env_var=f"{PREFIX}ADDRESS", help="The gateway's, as people open it.")
]
Format = Annotated[Literal["jsonl", "csv"], cyclopts.Parameter(name="--format", help="How rows are written.")]

_FROM_VARIABLES = cyclopts.config.Env(PREFIX, command=False)

serve = cyclopts.App(name="serve", help="Serve the pages, sign-in and webhooks.", config=_FROM_VARIABLES)
doctor = cyclopts.App(name="doctor", help="Try each part of a hosted Gillie.", config=_FROM_VARIABLES)


@contextlib.contextmanager
def connected() -> Iterator["Homes"]:
    prepare()
    from gillie.hosted.homes import Homes
    from gillie.hosted.postgres import Postgres

    with contextlib.closing(Postgres.from_environment()) as database:
        yield Homes(database)


@serve.default
async def run_gateway(*, door: Annotated[Door, cyclopts.Parameter(name="*")] = Door()) -> None:  # noqa: B008
    """Serve until interrupted. GILLIE_HOSTED_DATABASE and GILLIE_HOSTED_KEY must be set."""
    prepare()
    from gillie.hosted.gateway import site

    await site.serve(
        door, lambda address: print(f"The gateway is at {address} (Ctrl-C stops it).", flush=True)
    )


@doctor.default
async def examine(
    *, relay: str = "", sandboxes: str = "", issuer: str = "", wait: float = 30, json: JsonFlag = False
) -> int:
    """Try the database, the relay, the sandboxes, the issuer, a worker and the roles.

    Parameters
    ----------
    relay
        As for a worker.
    sandboxes
        As for a worker.
    issuer
        As for the gateway.
    wait
        Seconds that a worker has to answer.
    """
    prepare()
    from gillie.hosted.gateway import doctor

    found = await doctor.examine(relay, sandboxes, issuer, wait)
    print_list(found, ("check", "state", "detail"), json, "")
    return FAILED * any(each["state"] == "failed" for each in found)


def invite(
    name: str,
    /,
    *,
    budget: float | None = None,
    hours: float = 72,
    home: Annotated[bool, cyclopts.Parameter(negative="--no-home")] = True,
    again: bool = False,
    address: Address = ADDRESS,
    json: JsonFlag = False,
) -> None:
    """Print a one-time link for a person. Where the gateway has no issuer, it alone signs them in.

    Parameters
    ----------
    name
        One word, which receipts show.
    budget
        Dollars a day for their home. A new one gets 1.
    hours
        How long the link lasts.
    home
        With --no-home they get none, and can only approve for roles.
    again
        For someone who is here already. Whoever uses the link is that person, with their home.
    """
    with connected() as homes:
        from gillie.hosted.gateway.people import MOST_HOURS, People, checked_budget

        if not 0 < hours <= MOST_HOURS:
            raise GillieError(f"A link lasts up to {MOST_HOURS} hours: give a number in that range.")
        if budget is not None and not home:
            raise GillieError("A budget is for a home: leave out --budget, or --no-home.")
        people, address, dollars = (
            People(homes),
            origin(address),
            budget is not None and checked_budget(budget),
        )
        name = people.known(name) if again else people.add(name)
        # Another link for someone who only approves must not give them a home unasked.
        own = people.house(name, budget) if home and (dollars or not again) else people.home_of(name)
        token, until = people.invite(name, hours)
    link = f"{address}/invitations/{token}"
    if json:
        print_json({"name": name, "home": own or None, "link": link, "expires": until.isoformat()})
    else:
        print(link)
        tell(f"Give that to {name} alone. It works once, within {hours:g} hours.")


def homes(*, json: JsonFlag = False) -> None:
    """List people and roles, with today's spending."""
    with connected() as found:
        from gillie.hosted.gateway.reports import overview

        rows = overview(found)
    shown = [e | {"today": e["budget"] and f"${e['spent']:.2f} of ${e['budget']:g}"} for e in rows]
    empty = "Nobody is here yet: run gillie host invite."
    print_list(rows if json else shown, ("name", "kind", "state", "today", "home"), json, empty)


def budget(name: str, dollars: float, /, *, json: JsonFlag = False) -> None:
    """Set the dollars that a person or a role may spend in a day."""
    with connected() as found:
        from gillie.hosted.gateway.people import BUDGET, checked_budget
        from gillie.hosted.gateway.reports import home_named

        found.configure(home := home_named(found, name), {BUDGET: checked_budget(dollars)})
        found.post(home, "wake")  # for what has waited for money
    report({"home": home, "budget": dollars}, f"{name} may spend ${dollars:g} a day.", json)


def sign_out(name: str, /, *, json: JsonFlag = False) -> None:
    """End all of a person's sessions."""
    with connected() as found:
        from gillie.hosted.gateway.people import People

        people = People(found)
        ended = people.sign_out_everywhere(people.known(name))
    report({"ended": ended}, f"Sessions ended: {ended}.", json)


def remove(name: str, /, *, yes: bool = False, json: JsonFlag = False) -> None:
    """Remove a person or a role, and erase its home with its sandbox, audit trail and bills.

    Parameters
    ----------
    yes
        Do it without being asked.
    """
    with connected() as found:
        from gillie.hosted.gateway.people import People
        from gillie.hosted.gateway.reports import home_named

        people, person = People(found), ""
        with contextlib.suppress(GillieError):
            person = people.known(name)
        home = people.home_of(person) if person else home_named(found, name)
        if not (yes or (interactive() and agrees(f"Erase {name} for good, with the audit trail and bills?"))):
            raise GillieError("Nothing was removed: export what you need first, then add --yes.")
        people.remove(person) if person else found.erase(home)
    report({"removed": name, "home": home or None}, f"{name} is removed. A worker erases what is left.", json)


async def audit(name: str, /, *, form: Format = "jsonl", json: JsonFlag = False) -> None:
    """Print a home's audit trail: who asked, who approved, under whose identity, and the outcome."""
    with connected() as found:
        from gillie.hosted.gateway import reports

        await _export(reports.audit(found, reports.home_named(found, name)), reports.AUDIT, form, json)


async def usage(
    name: str = "",
    /,
    *,
    since: date | None = None,
    until: date | None = None,
    form: Format = "jsonl",
    json: JsonFlag = False,
) -> None:
    """Print calls, tokens and dollars by day and model, of one home or of all.

    Parameters
    ----------
    since
        The first day, in UTC.
    until
        The last day.
    """
    with connected() as found:
        from gillie.hosted.gateway import reports

        home = reports.home_named(found, name) if name else None
        await _export(
            reports.usage(found, home, since or date.min, until or date.max), reports.USAGE, form, json
        )


def report(value: Any, sentence: str, as_json: bool) -> None:
    print_json(value) if as_json else tell(sentence)


async def _export(
    pages: AsyncIterator[list[Any]], columns: Sequence[str], form: Format, as_json: bool
) -> None:
    from gillie.hosted.gateway.reports import written

    if as_json:
        print_json([row async for page in pages for row in page])
        return
    async for piece in written(pages, columns, form):
        sys.stdout.buffer.write(piece.encode())


COMMANDS = (serve, invite, homes, budget, sign_out, remove, audit, usage, doctor)
