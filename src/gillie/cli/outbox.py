"""Commands for what Gillie told the owner, and what it held back."""

import cyclopts

from gillie.cli.terminal import FAILED, JsonFlag, one_line, opened, print_json, print_list
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.desk import outbox as desk

outbox = cyclopts.App(name="outbox", help="See what Gillie told you, and what it held back.")


@outbox.default
@outbox.command(name="list")
async def show(*, held: bool = False, limit: int = desk.USUAL_PAGE, json: JsonFlag = False) -> None:
    """List the messages, newest first.

    Parameters
    ----------
    held
        Only what is held back.
    limit
        How many at most.
    """
    if limit < 1:
        raise GillieError("That limit leaves nothing to list: give a number from 1 up.")
    async with opened() as app:
        messages = desk.listed(app, held, limit=min(limit, desk.NEWEST))
    if json or not messages:
        print_list(
            messages, (), json, "Nothing is held back." if held else "Gillie has sent you nothing yet."
        )
    else:
        print("\n".join(map(_lines, messages)))


@outbox.command
async def release(id: str, /, *, json: JsonFlag = False) -> int:  # noqa: A002
    """Send a message that was held back, now."""
    async with opened() as app:
        return _result(await desk.send(app, id), json)


@outbox.command
async def retry(id: str, /, *, json: JsonFlag = False) -> int:  # noqa: A002
    """Try a message again on each channel that it has not reached."""
    return await release(id, json=json)


@outbox.command(name="test")
async def send_test(*, json: JsonFlag = False) -> int:
    """Send a test message through every channel, and show the result of each."""
    async with opened() as app:
        return _result(await desk.test(app), json)


def _result(message: Json, as_json: bool) -> int:
    if as_json:
        print_json(message)
    else:
        print_list(message["deliveries"], ("channel", "state", "detail"), False, "")
    return FAILED if any(each["state"] in ("waiting", "failed") for each in message["deliveries"]) else 0


def _lines(message: Json) -> str:
    words = one_line(": ".join(filter(None, (message["title"], message["text"]))), 100)
    deliveries = message["deliveries"]
    states = ", ".join(f"{each['channel']} {each['state']}" for each in deliveries)
    reasons = dict.fromkeys(
        each["detail"] for each in deliveries if each["state"] in ("held", "waiting", "failed")
    )
    head = f"{message['id']}  {message['time'][:16].replace('T', ' ')}  {message['kind']}  {words}"
    return "\n  ".join([head, states, *(one_line(each, 400) for each in reasons if each)])
