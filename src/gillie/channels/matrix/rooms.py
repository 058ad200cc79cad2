"""Reading what a sync says of rooms."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import replace

from gillie.channels.contract import Incoming, Refused
from gillie.channels.matrix import contents
from gillie.channels.matrix.client import Client, path
from gillie.core.records import Json

PAGE = 100
MOST_PAGES = 100  # of one room's messages that came while nobody listened

_ENCRYPTION = ("m.room.encrypted", "m.room.encryption")
_TYPES = ("m.room.message", "m.reaction", "m.room.member", *_ENCRYPTION)
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, OverflowError)


def sync_filter(**timeline: object) -> str:
    nothing = {"not_types": ["*"]}
    room = {"account_data": nothing, "ephemeral": nothing, "state": nothing}
    wanted = {"types": _TYPES, "limit": PAGE} | timeline
    return json.dumps({"presence": nothing, "account_data": nothing, "room": room | {"timeline": wanted}})


class Rooms:
    def __init__(self, client: Client, me: str) -> None:
        self._client, self._me = client, me
        self._known: dict[str, dict[str, str]] = {}

    async def others(self, room: str) -> dict[str, str]:
        """Who else is in it or invited to it just now, with their names."""
        found = await self._client.call("GET", path("rooms", room, "members"), not_membership="leave")
        return {
            each["state_key"]: str(each["content"].get("displayname") or "")
            for each in found["chunk"]
            if each["content"].get("membership") in ("join", "invite") and each["state_key"] != self._me
        }

    def invitations(self, synced: Json) -> Iterator[Incoming]:
        for room, told in synced.get("rooms", {}).get("invite", {}).items():
            with contextlib.suppress(*_MALFORMED):
                # The server puts the real invitation last. What comes before it is the inviter's claim.
                state = {(e["type"], e.get("state_key")): e for e in told["invite_state"]["events"]}
                asked, named = state["m.room.member", self._me], state.get(("m.room.name", ""))
                name = str(named["content"].get("name", "")) if named else ""
                direct = asked["content"].get("is_direct") is True
                yield Incoming(room, room, str(asked["sender"]), "invitation", direct, chat_name=name)

    async def read(self, synced: Json, since: str) -> list[Incoming]:
        rooms = synced.get("rooms", {})
        found = [Incoming(room, room, self._me, "left") for room in rooms.get("leave", {})]
        for room, told in rooms.get("join", {}).items():
            with contextlib.suppress(Refused):  # Gillie was put out of it meanwhile
                found += await self._timeline(room, told.get("timeline", {}), since)
        return [*found, *self.invitations(synced)]

    async def _timeline(self, room: str, timeline: Json, since: str) -> list[Incoming]:
        events = timeline.get("events", [])
        if timeline.get("limited") or any(each.get("type") == "m.room.member" for each in events):
            self._known.pop(room, None)
        if timeline.get("limited") and since and timeline.get("prev_batch"):
            events = [*await self._gap(room, since, timeline["prev_batch"]), *events]
        if all(each.get("sender") == self._me for each in events):
            return []
        if room not in self._known:
            self._known[room] = await self.others(room)
        found: list[Incoming] = []
        for event in events:
            with contextlib.suppress(*_MALFORMED, Refused):
                if self._is_my_arrival(event):  # what a group said before is not for Gillie
                    found = [each for each in found if each.private or each.kind == "unreadable"]
                elif event["sender"] != self._me and (message := await self._message(room, event)):
                    found.append(message)
        return found

    async def _gap(self, room: str, start: str, end: str) -> list[Json]:
        events: list[Json] = []
        for _ in range(MOST_PAGES):
            query = {"from": start, "to": end, "dir": "f", "filter": json.dumps({"types": _TYPES})}
            page = await self._client.call("GET", path("rooms", room, "messages"), None, limit=PAGE, **query)
            events += page.get("chunk", [])
            if page.get("end") in (None, start):
                break
            start = page["end"]
        return events

    def _is_my_arrival(self, event: Json) -> bool:
        if (event["type"], event.get("state_key")) != ("m.room.member", self._me):
            return False
        before = (event.get("unsigned") or {}).get("prev_content") or {}
        return bool(event["content"].get("membership") == "join" != before.get("membership"))

    async def _message(self, room: str, event: Json) -> Incoming | None:
        sender, others = str(event["sender"]), self._known[room]
        blank = Incoming(
            str(event["event_id"]),
            room,
            sender,
            private=others.keys() <= {sender},
            sender_name=others.get(sender, ""),
            time=event["origin_server_ts"] / 1000,
        )
        if event["type"] in _ENCRYPTION:
            return replace(blank, kind="unreadable", text=contents.ENCRYPTED)
        if event["type"] == "m.room.message":
            return contents.message(blank, event["content"], self._me)
        if event["type"] != "m.reaction" or not blank.private:
            return None
        relation = event["content"]["m.relates_to"]
        target = await self._client.call("GET", path("rooms", room, "event", relation["event_id"]))
        value = target["content"][contents.BUTTONS][contents.bare(relation["key"])]
        return replace(blank, kind="press", text=str(value)) if target["sender"] == self._me else None
