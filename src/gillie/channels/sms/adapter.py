"""A phone number as a channel. It reads the account's logs of texts and calls, so no port is open."""

import asyncio
import hmac
import json
import re
import time
from collections.abc import Mapping

from gillie.channels import quoting
from gillie.channels.contract import (
    Account,
    Adapter,
    Address,
    Attachment,
    Batch,
    Field,
    Incoming,
    Part,
    Refused,
    Traits,
    Unknown,
)
from gillie.channels.events import CallMissed, TextReceived, VoicemailLeft
from gillie.channels.sms.client import Client, is_sid, time_of
from gillie.core.errors import GillieError
from gillie.core.events import Payload
from gillie.core.records import Json
from gillie.core.words import brief

LOOK_SECONDS = 10
LATE_SECONDS = 900  # by which an entry may show after a newer one
PENDING_SECONDS = 5 * 3600  # for a call to end, and for its recording to be ready
MOST_CALLS = 5  # in one poll, since each costs a request
SHORTEST_WORD = 6

NO_WORD = "It does not begin with your word. A sender's number can be forged, so that alone is no proof."


def number_in(text: str) -> str:
    """In the international form, or nothing."""
    bare = re.sub(r"[ ().-]", "", text)
    return bare if re.fullmatch(r"\+[1-9][0-9]{6,14}", bare) else ""


class Sms(Adapter):
    title = "Own phone number"
    form = (
        Field("number", "Number", "The account's number for Gillie, with + and the country."),
        Field("account", "Account SID", "Twilio's console shows it."),
        Field("token", "Auth token", "Twilio's console shows it.", secret=True),
        Field("owner", "Your name", "Texts to others say that they were written on your behalf."),
        Field(
            "word",
            "Your word",
            "A sender's number can be forged. Make up a word, and begin each text with it, the code too.",
            secret=True,
            required=False,
        ),
        Field("trust", "What proves you", "word, or number if that alone is to count.", default="word"),
        Field("server", "Server", "For another service with Twilio's API.", default="https://api.twilio.com"),
    )
    traits = Traits(1_600, notifies=False)

    def __init__(self, values: Mapping[str, str], identity: str = "") -> None:
        super().__init__(values, identity)
        self._number, self._word = number_in(values["number"]), values.get("word", "")
        if not self._number:
            raise GillieError("That is no phone number: give it with + and the country, as in +14155550100.")
        self._client = Client(values["server"], values["account"], values.get("token", ""))

    async def check(self) -> Account:
        if self.values["trust"] not in ("word", "number"):
            raise GillieError("The field trust is word or number: give one of them.")
        if self.values["trust"] == "word" and not (len(self._word) >= SHORTEST_WORD and self._word.isalnum()):
            raise GillieError(
                f"A sender's number can be forged: give a word of at least {SHORTEST_WORD} letters or digits "
                "to begin your texts with, or set trust to number."
            )
        query = {"PhoneNumber": self._number}
        numbers = await self._client.listed("IncomingPhoneNumbers", "incoming_phone_numbers", query)
        if all(each.get("phone_number") != self._number for each in numbers):
            raise Refused(f"The account has no number {self._number}: check it in the console.")
        since = time.time() - LATE_SECONDS
        texts, calls = await self._entries(since)
        return Account(self._number, _cursor(since, {each["sid"]: time_of(each) for each in texts + calls}))

    async def poll(self, cursor: str, seconds: float) -> Batch:
        await asyncio.sleep(min(seconds, LOOK_SECONDS))
        since, seen = json.loads(cursor)
        texts, calls = ([e for e in some if e["sid"] not in seen] for some in await self._entries(since))
        messages = [self._text(each) for each in texts if each.get("status") != "receiving"]
        for each in calls[:MOST_CALLS]:
            messages += filter(None, [await self._call(each)])
        seen |= {each.id: each.time for each in messages}
        pending = [time_of(each) for each in texts + calls if each["sid"] not in seen]
        since = max(since, min([max(seen.values(), default=0) - LATE_SECONDS, *pending]))
        return Batch(sorted(messages, key=lambda each: each.time), _cursor(since, seen))

    async def send(self, to: Address, part: Part) -> str:
        form = {"From": self._number, "To": to.chat, "Body": part.text}
        if not is_sid(sid := (await self._client.call("POST", "Messages", data=form)).get("sid")):
            raise Unknown("The service gave the text no id.")
        return str(sid)

    async def status(self, sid: str) -> tuple[str, int | None]:
        """Of a text that was sent, with the code of its error."""
        found = await self._client.call("GET", f"Messages/{sid}")
        return str(found.get("status")), code if isinstance(code := found.get("error_code"), int) else None

    def measure(self, text: str, markup: bool) -> int:
        return len(text.encode("utf-16-le", errors="replace")) // 2

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return await self._client.recording(attachment.ref, limit)

    def news(self, message: Incoming) -> Payload:
        to, sender = self._number, brief(message.sender)
        if message.kind != "call":
            return TextReceived(to=to, sender=sender, text=f"{message.text}\n{message.quoted}".strip())
        if not message.attachments:
            return CallMissed(to=to, sender=sender)
        recording, words = message.attachments[0].ref, brief(message.text, 4_000)
        return VoicemailLeft(to=to, sender=sender, text=words, recording=recording, fault=message.quoted)

    async def close(self) -> None:
        await self._client.close()

    async def _entries(self, since: float) -> tuple[list[Json], list[Json]]:
        """The texts and the calls that came in, the oldest first."""
        day = time.strftime("%Y-%m-%d", time.gmtime(since - 86_400))
        texts = await self._client.listed(
            "Messages", "messages", {"To": self._number, "DateSent>": day}, since
        )
        calls = await self._client.listed("Calls", "calls", {"To": self._number, "StartTime>": day}, since)

        def inbound(entries: list[Json]) -> list[Json]:
            came = (e for e in entries if e.get("direction") == "inbound" and e.get("from") != self._number)
            return list({each["sid"]: each for each in came}.values())[::-1]

        return inbound(texts), inbound(calls)

    def _text(self, entry: Json) -> Incoming:
        sender, body = str(entry.get("from") or ""), str(entry.get("body") or "").strip()
        first = re.match(r"(\w*)[\s,:.，：。]*", body)
        assert first
        said, word = (each.casefold().encode(errors="replace") for each in (first[1], self._word))
        worded = bool(word) and hmac.compare_digest(said, word)
        body = body[first.end() :] if worded else body
        if self._word:  # wherever else it stands, it is not to be stored
            body = re.sub(re.escape(self._word), "…", body, flags=re.IGNORECASE)
        if str(entry.get("num_media") or 0) != "0":
            body += "\n> [A picture or a file came with it, which Gillie cannot read by SMS.]"
        text, quoted = quoting.split(body)
        proven = worded or self.values["trust"] == "number"
        return Incoming(
            entry["sid"],
            sender,
            sender,
            text=text,
            quoted=quoted,
            proven=proven,
            doubt="" if proven else NO_WORD,
            thread=(sender,),
            time=time_of(entry),
        )

    async def _call(self, entry: Json) -> Incoming | None:
        """None while it lasts, or its recording is not ready."""
        sid, sender, began = entry["sid"], str(entry.get("from") or ""), time_of(entry)
        patient = time.time() - began < PENDING_SECONDS
        if patient and entry.get("status") in ("queued", "ringing", "in-progress"):
            return None
        try:
            recordings = await self._client.listed(f"Calls/{sid}/Recordings", "recordings", {})
        except Refused:
            recordings = []
        if patient and any(each.get("status") in ("in-progress", "processing") for each in recordings):
            return None
        ready = [each["sid"] for each in recordings if each.get("status") == "completed"]
        voicemail = tuple(Attachment("voice", "voicemail.wav", each, "audio/wav") for each in ready[:1])
        return Incoming(sid, sender, sender, "call", attachments=voicemail, proven=False, time=began)


def _cursor(since: float, seen: Mapping[str, float]) -> str:
    """The logs have no cursor of their own: this is a time, and what was dealt with after it."""
    return json.dumps([int(since), {sid: int(at) for sid, at in seen.items() if at >= int(since)}])
