"""Reading the roles' mail. Gateways take turns, and a mail's key makes a second reading harmless."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping

from gillie.channels.contract import Incoming
from gillie.channels.mailbox.adapter import Mailbox
from gillie.core.errors import GillieError
from gillie.core.words import brief
from gillie.hosted.gateway.service import Gateway
from gillie.hosted.postgres import Outage
from gillie.routines.triggers.watches import key_of

MOST_AT_ONCE = 20
TURN_SECONDS = 120

log = logging.getLogger(__name__)


async def tried(values: Mapping[str, str]) -> str:
    """Gives the cursor after all that is there, so that old mail starts nothing."""
    return await Mailbox(values).cursor_now()


async def keep(gateway: Gateway) -> None:
    """For ever. A slow server holds up only its own role."""
    seconds, reading = gateway.door.mail_seconds, dict[str, asyncio.Task[None]]()
    async with asyncio.TaskGroup() as group:
        while True:
            reading = {home: task for home, task in reading.items() if not task.done()}
            with contextlib.suppress(Outage):
                for home, sealed, cursor in gateway.database.run(
                    "UPDATE hosted.roles SET polled = now() WHERE home IN (SELECT home FROM hosted.roles "
                    "WHERE mailbox IS NOT NULL AND polled < now() - make_interval(secs => %s) "
                    "AND home != ALL(%s) ORDER BY polled LIMIT %s FOR UPDATE SKIP LOCKED) "
                    "RETURNING home, mailbox, cursor",
                    (float(seconds), list(reading), MOST_AT_ONCE - len(reading)),
                ):
                    reading[home] = group.create_task(read(gateway, home, sealed, cursor))
            await asyncio.sleep(min(seconds, 1))


async def read(gateway: Gateway, home: str, sealed: bytes, cursor: str) -> None:
    trouble = ""
    try:
        box = Mailbox(gateway.roles.mailbox(home, sealed))
        async with asyncio.timeout(TURN_SECONDS), contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(box.close)
            while (batch := await box.poll(cursor, 0)).cursor != cursor:
                for each in batch.messages:
                    if not each.automatic:
                        key = key_of("mail", f"{each.sender} {each.id}".encode(errors="replace"))
                        gateway.roles.queue(home, key, _cause(each))
                cursor = batch.cursor
    except GillieError as error:
        trouble = str(error)
    except TimeoutError:
        trouble = f"Its mailbox was not read to the end in {TURN_SECONDS} seconds: check the server."
    except Exception as error:  # one mailbox must not end the gateway
        log.exception("The mailbox of home %s broke", home)
        trouble = f"Reading its mailbox broke ({type(error).__name__}): please report it."
    with contextlib.suppress(Outage):
        query = "UPDATE hosted.roles SET cursor = %s, trouble = %s WHERE home = %s AND mailbox = %s"
        gateway.database.run(query, (cursor, trouble.replace("\0", ""), home, sealed))


def _cause(mail: Incoming) -> str:
    """The audit trail shows the first line."""
    sender = brief(mail.sender, 254) + " (not proven)" * bool(mail.doubt)
    lines = [
        f"A mail from {sender}: {brief(mail.subject, 100)}",
        f"Message-ID: {mail.id}",
        *(f"Attached, and not read: {brief(each.name)}" for each in mail.attachments[:10]),
    ]
    return "\n\n".join(filter(None, ("\n".join(lines), mail.text, mail.quoted)))
