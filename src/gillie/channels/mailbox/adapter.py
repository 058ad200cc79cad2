"""The mailbox as a channel. It needs no home: `check` gives a cursor, and `poll` everyone's mail after it."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace

from gillie.channels.contract import (
    Account,
    Adapter,
    Address,
    Attachment,
    Batch,
    ChannelError,
    Field,
    Incoming,
    NotSent,
    Part,
    Refused,
    Traits,
    Unauthorized,
    Unknown,
    Wait,
)
from gillie.channels.events import MailReceived
from gillie.channels.mailbox import bodies, folders, letters, proof, reading
from gillie.channels.mailbox.folders import INBOX, Stored
from gillie.channels.mailbox.letters import Letter
from gillie.core.errors import GillieError
from gillie.core.words import brief
from gillie.text.mail import parts, recipients
from gillie.wire import imap
from gillie.wire.mail import Login, MailFault, Server
from gillie.wire.smtp import Rejected, Smtp

FIRST_BYTES = 1_000_000  # of a mail; the rest is fetched only where its sender is proven
HEADER_BYTES = 100_000
BATCH_SECONDS, LARGE_SECONDS = 2, 12  # with `bodies.SECONDS`, less than the hub gives a poll
LOOK_SECONDS = 15  # where the server has no IDLE
LATER_SECONDS = 300  # where it says to try later
FILING_SECONDS = 30
# Since yesterday. They end a loop with a machine that does not say that it is one.
MOST_IN_A_THREAD, MOST_TO_ONE = 30, 300

log = logging.getLogger(__name__)


class Mailbox(Adapter):
    title = "Own mailbox"
    form = (
        Field("address", "Address", "A mailbox for Gillie alone, and not your own."),
        Field("password", "Password", "Most providers want an app password.", secret=True),
        Field("owner", "Your name", "Mail to others says that it was written on your behalf."),
        Field("imap", "IMAP server", "If it is not imaps://imap. and the address's domain.", required=False),
        Field("smtp", "SMTP server", "If it is not smtps://smtp. and the address's domain.", required=False),
        Field("user", "User name", "If it is not the address.", required=False),
        Field(
            "verifier",
            "Verifier",
            "The name that begins the server's Authentication-Results header, if it is not in its domain.",
            required=False,
        ),
    )
    traits = Traits(20_000, files=True, notifies=False)

    def __init__(self, values: Mapping[str, str], identity: str = "") -> None:
        super().__init__(values, identity)
        self.address = recipients.mailbox(values["address"]).lower()
        if not self.address:
            raise GillieError("That is no mail address: give one such as gillie@example.org.")
        domain = self.address.rpartition("@")[2]
        self._imap = _server(values.get("imap") or f"imap.{domain}", "imaps")
        self._smtp = _server(values.get("smtp") or f"smtp.{domain}", "smtps")
        self._login = Login(values.get("user") or self.address, values.get("password", ""))
        self._verifier = values.get("verifier") or proof.usual_verifier(self._imap.host)
        self._listener: imap.Imap | None = None

    async def cursor_now(self) -> str:
        async with self.connected() as client:
            return await _cursor_at(client, time.time(), renumbered=False)

    async def check(self) -> Account:
        cursor = await self.cursor_now()
        with self._faults(), contextlib.closing(Smtp(self._smtp)) as smtp:
            await asyncio.to_thread(smtp.sign_in, self._login)
        return Account(self.address, cursor)

    async def poll(self, cursor: str, seconds: float) -> Batch:
        try:
            with self._faults():
                if not self._listener:
                    self._listener = imap.Imap(self._imap, self._login)
                    await self._listener.connect()
                return await self._poll(self._listener, cursor, seconds)
        except BaseException:
            await self.close()
            raise

    async def send(self, to: Address, part: Part) -> str:
        if not (address := recipients.mailbox(to.chat)):
            raise Refused("That is no address that mail can go to.")
        subject = part.title or (part.file.name if part.file else brief(part.text, 60))
        name = letters.message_id(part.key, self.address)
        letter = Letter(name, (address,), subject, part.text, file=part.file)
        if to.reply_to:
            async with self.connected() as client:
                earlier, references = await self.thread(client, to.reply_to)
                await _admit_reply(client, address, references)
            again = earlier if earlier.lower().startswith("re:") else f"Re: {earlier}"
            letter = replace(letter, subject=again if earlier else subject, references=references)
        await self.post(letter)
        return name

    async def post(self, letter: Letter) -> bool:
        """Send it once, and say whether it can be read back from Sent."""
        raw = letter.as_bytes("Gillie", self.address)
        with self._faults(), contextlib.closing(Smtp(self._smtp)) as smtp:
            await asyncio.to_thread(smtp.sign_in, self._login)
            await asyncio.to_thread(smtp.address, self.address, letter.to, len(raw))
            try:
                await asyncio.to_thread(smtp.hand_over, raw)
            except MailFault:
                raise Unknown(f"The connection to {self._smtp} broke off.") from None
        with contextlib.suppress(ChannelError, TimeoutError):  # whatever goes wrong now, it has gone
            async with asyncio.timeout(FILING_SECONDS), self.connected() as client:
                return await folders.file_sent(client, letter.id, raw)
        return False

    async def thread(self, client: imap.Imap, message_id: str) -> tuple[str, tuple[str, ...]]:
        """The subject of a mail in the inbox, and the references of a reply to it."""
        if not letters.is_id(message_id):
            return "", ()
        await client.open(INBOX)
        for uid in (await folders.with_id(client, message_id))[:1]:
            if found := await folders.stored(client, uid, HEADER_BYTES):
                head = self.envelope(found.raw).head
                return head.subject, (*filter(letters.is_id, head.references), message_id)
        return "", (message_id,)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        validity, uid, number = map(int, attachment.ref.split())
        found = await self._whole(validity, uid)
        if not found or len(found.raw) < found.size > parts.LARGEST:
            raise Refused("Its mail is gone from the inbox, or too large.")
        if not 0 < len(data := await bodies.file(found.raw, number)) <= limit:
            raise Refused(f"It is empty, or has over {limit // 10**6} MB.")
        return data

    def news(self, message: Incoming) -> MailReceived:
        return MailReceived(
            id=message.id,
            to=self.address,
            sender=brief(message.sender, 254),
            name=brief(message.sender_name),
            subject=brief(message.subject, 200),
            text=brief(message.text.removeprefix(message.subject) or message.quoted, 500),
            automatic=message.automatic,
            proven=not message.doubt,
        )

    def envelope(self, raw: bytes) -> reading.Envelope:
        return reading.Envelope(raw, self.address, self._verifier)

    @contextlib.asynccontextmanager
    async def connected(self) -> AsyncIterator[imap.Imap]:
        with self._faults():
            async with imap.connected(self._imap, self._login) as client:
                yield client

    async def close(self) -> None:
        if self._listener:
            self._listener.close()
            self._listener = None

    async def _poll(self, client: imap.Imap, cursor: str, seconds: float) -> Batch:
        validity, last, latest = map(int, cursor.split())
        if (await client.open(INBOX)).get("UIDVALIDITY", 0) != validity:
            return Batch((), await _cursor_at(client, latest, renumbered=True))
        if not (uids := await _after(client, last)) and seconds:
            if b"IDLE" in client.capabilities:
                await client.idle(seconds)
            else:
                await asyncio.sleep(min(seconds, LOOK_SECONDS))
                await client.run("NOOP")
            uids = await _after(client, last)
        messages, until = [], time.monotonic() + BATCH_SECONDS
        for last in uids:
            if found := await _first_bytes(client, last):
                latest = max(latest, int(min(found.time, time.time())))
                if (envelope := self.envelope(found.raw)).sender != self.address:
                    messages.append(await self._read(envelope, found, validity, last))
            if time.monotonic() > until:
                break
        return Batch(messages, f"{validity} {last} {latest}")

    async def _read(self, envelope: reading.Envelope, found: Stored, validity: int, uid: int) -> Incoming:
        cut = len(found.raw) >= FIRST_BYTES
        if cut and found.size <= parts.LARGEST and not (envelope.doubt or envelope.automatic):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LARGE_SECONDS):
                    if whole := await self._whole(validity, uid):
                        found, cut = whole, False
        body = await bodies.read(found.raw)
        if cut:
            body = bodies.Body(body.text, flaw="Only the start of this large mail was read, and no file.")
        return reading.incoming(envelope, body, f"{validity} {uid}", found.time)

    async def _whole(self, validity: int, uid: int) -> Stored | None:
        async with self.connected() as client:
            same = (await client.open(INBOX)).get("UIDVALIDITY", 0) == validity
            return await folders.stored(client, uid, parts.LARGEST) if same else None

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except Rejected as error:
            if not error.passing:
                raise Refused(str(error)) from None
            raise Wait(LATER_SECONDS) from None
        except MailFault as error:
            raise (Unauthorized if error.state == "unauthorized" else NotSent)(str(error)) from None
        except (OSError, EOFError) as error:
            raise NotSent(str(self._imap.lost(error))) from None


def _server(text: str, scheme: str) -> Server:
    """A bare name is reached with TLS, unless its port is one that begins in the clear."""
    starts_clear = text.endswith((":143", ":587", ":25"))
    return Server.at(text if "://" in text else f"{scheme[:-1] if starts_clear else scheme}://{text}")


async def _after(client: imap.Imap, last: int) -> list[int]:
    return [uid for uid in await folders.search(client, f"UID {last + 1}:*") if uid > last]


async def _first_bytes(client: imap.Imap, uid: int) -> Stored | None:
    """One that the server cannot give must not hold up those after it."""
    for _ in range(3):
        with contextlib.suppress(imap.Refused):
            async with client.surviving():
                return await folders.stored(client, uid, FIRST_BYTES)
    log.warning("%s does not give mail %d of the inbox, which is passed over.", client.server, uid)
    return None


async def _cursor_at(client: imap.Imap, moment: float, *, renumbered: bool) -> str:
    """The folder's validity, the last UID that is dealt with, and a time by which to find that again."""
    validity = (await client.open(INBOX)).get("UIDVALIDITY", 0)
    last = max(await folders.search(client, "ALL"), default=0)
    for uid in await folders.search(client, folders.since(moment)) if renumbered else ():
        if (found := await folders.stored(client, uid, 1)) and found.time >= moment:
            last = uid - 1
            break
    return f"{validity} {last} {int(moment)}"


async def _admit_reply(client: imap.Imap, address: str, references: tuple[str, ...]) -> None:
    await folders.open_sent(client)
    lately = (folders.since(time.time()), "TO", address.encode())
    if len(await folders.search(client, *lately)) >= MOST_TO_ONE:
        raise Refused(f"{MOST_TO_ONE} mails went to that address since yesterday: use the app for today.")
    for first in references[:1]:
        if (
            len(await folders.search(client, *lately, "HEADER References", first.encode()))
            >= MOST_IN_A_THREAD
        ):
            raise Refused(f"That thread had {MOST_IN_A_THREAD} replies since yesterday: write a new mail.")
