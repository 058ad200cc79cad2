"""Matrix under the contract. Reactions serve as buttons, and a transaction id makes a second try safe."""

import contextlib
import json
from collections.abc import Mapping, Sequence

from gillie.channels import contract
from gillie.channels.contract import Account, Address, Attachment, Batch, Field, Incoming, Part, Refused
from gillie.channels.matrix import contents
from gillie.channels.matrix.client import Client, path
from gillie.channels.matrix.rooms import Rooms, sync_filter
from gillie.core.records import Json, new_id

NOT_ALONE = "Others are in that room now, or you have left it: write to Gillie in a room of you two alone."


class Matrix(contract.Adapter):
    title = "Matrix"
    form = (
        Field("server", "Homeserver", "Its address, such as https://matrix.org."),
        Field("user", "User", "An account for Gillie alone, such as @gillie:matrix.org.", required=False),
        Field("password", "Password", "That account's. Without a user, give an access token.", secret=True),
    )
    traits = contract.Traits(
        longest=24_000,  # bytes of content; a whole event may have 65,536
        markup=True,
        buttons=True,
        groups=True,
        files=True,
        approves=True,
        idempotent=True,
    )

    def __init__(self, values: Mapping[str, str], identity: str = "") -> None:
        super().__init__(values, identity)
        self._client = Client(values["server"], values.get("token", ""))
        self._rooms = Rooms(self._client, identity)

    async def check(self) -> Account:
        """Only the token is kept, which the owner can end at the server like any other session."""
        client, user, secret = self._client, self.values["user"], self.values["password"]
        client.token = await self._log_in(user, secret) if user else secret
        me = str((await client.call("GET", path("account", "whoami")))["user_id"])
        return Account(me, str((await self._as_it_stands())["next_batch"]), {"token": client.token})

    async def poll(self, cursor: str, seconds: float) -> Batch:
        # One that does not wait may repeat a cursor, which Synapse would answer from its cache.
        wanted = sync_filter() if seconds else sync_filter(not_types=[new_id()])
        synced = await self._sync(since=cursor, timeout=int(seconds * 1000), filter=wanted)
        return Batch(await self._rooms.read(synced, cursor), str(synced["next_batch"]))

    async def send(self, to: Address, part: Part) -> str:
        if to.person and (await self._rooms.others(to.chat)).keys() != {to.person}:
            raise Refused(NOT_ALONE)
        if file := part.file:
            content = contents.of_file(file, await self._client.upload(file.name, file.media_type, file.data))
        else:
            content = contents.of_text(part)
        if to.reply_to and not to.person:
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": to.reply_to}}
        event = await self._put(to.chat, "m.room.message", part.key, content)
        with contextlib.suppress(contract.ChannelError):  # the text says how to answer without them
            for number, button in enumerate(part.buttons):
                relation = {"rel_type": "m.annotation", "event_id": event, "key": button.symbol}
                await self._put(to.chat, "m.reaction", f"{part.key}-{number}", {"m.relates_to": relation})
        return event

    def measure(self, text: str, markup: bool) -> int:
        return len(json.dumps(contents.of_text(Part("", text, markup)), ensure_ascii=False).encode())

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return await self._client.download(attachment.ref, limit)

    async def invitations(self) -> Sequence[Incoming]:
        return list(self._rooms.invitations(await self._as_it_stands()))

    async def join(self, invitation: Incoming) -> bool:
        """By its members, since a room without encryption is seldom marked as a direct chat."""
        await self._client.call("POST", path("rooms", invitation.chat, "join"), {})
        return (await self._rooms.others(invitation.chat)).keys() <= {invitation.sender}

    async def leave(self, chat: str) -> None:
        await self._client.call("POST", path("rooms", chat, "leave"), {})

    async def close(self) -> None:
        await self._client.close()

    async def _log_in(self, user: str, password: str) -> str:
        who = {"identifier": {"type": "m.id.user", "user": user}, "initial_device_display_name": "Gillie"}
        try:
            answer = await self._client.call(
                "POST", path("login"), {"type": "m.login.password", "password": password, **who}
            )
        except Refused as error:
            raise contract.Unauthorized(
                f"{error} Check the user and the password, or give an access token and no user."
            ) from None
        return str(answer["access_token"])

    async def _as_it_stands(self) -> Json:
        """With a filter that is new each time, or Synapse answers from a cache that is minutes old."""
        return await self._sync(timeout=0, filter=sync_filter(limit=1, not_types=[new_id()]))

    async def _sync(self, **query: str | int) -> Json:
        synced = await self._client.call("GET", path("sync"), None, set_presence="offline", **query)
        if "next_batch" not in synced:
            raise contract.NotSent("The server does not answer as Matrix does: check its address.")
        return synced

    async def _put(self, room: str, kind: str, key: str, content: Json) -> str:
        return str(
            (await self._client.call("PUT", path("rooms", room, "send", kind, key), content))["event_id"]
        )
