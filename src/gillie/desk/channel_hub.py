"""What the owner does through a channel goes the same ways as in the app."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from gillie.app import App
from gillie.channels import groups
from gillie.channels.contract import Incoming
from gillie.channels.events import Link
from gillie.channels.hub import Hub
from gillie.channels.people import Group
from gillie.core.actions import Scope
from gillie.core.changes import pack
from gillie.core.charters import whole
from gillie.core.events import MAIN, FileLabelled
from gillie.core.labels import Labels
from gillie.core.words import brief
from gillie.desk import actions, approvals, attachments
from gillie.sentinel.approvals import Approval
from gillie.sources.contract import Source


async def keep(app: App) -> None:
    await Hub(app.channels, ChannelDesk(app)).keep()


def source_of(app: App, group: Group) -> Source | None:
    return next((each for each in app.sources.all("messages") if each.location == group.id), None)


class ChannelDesk:
    def __init__(self, app: App) -> None:
        self._app = app

    async def say(
        self, text: str, by: str, key: str, attachments: Sequence[str], quoted: str, labels: Labels
    ) -> None:
        await actions.say(
            self._app, MAIN, text, by, attachments, key, quoted=quoted, labels=labels, literal=True
        )
        self._app.runner.start(MAIN)

    async def store(self, name: str, data: bytes, labels: Labels) -> str:
        async def chunks() -> AsyncIterator[bytes]:
            yield data

        if len(data) > attachments.LARGEST_ATTACHMENT:
            raise attachments.too_large()
        path = await attachments.store(self._app, name, chunks())
        if labels:
            self._app.journal.append(FileLabelled(path=pack(path), labels=labels))
        return self._app.folders.show(path)

    async def transcribe(self, audio: bytes, media_type: str) -> str:
        return await self._app.voice.transcribe(audio, media_type)

    def stop(self) -> bool:
        if stopped := actions.stop(self._app, MAIN):
            self._app.runner.start(MAIN)
        return bool(stopped)

    def waiting(self) -> list[Approval]:
        return approvals.waiting(self._app)

    def settle(self, approval: str, approved: bool, scope: Scope, by: str) -> tuple[Approval, Scope]:
        settled, scope = approvals.settle(self._app, approval, approved, scope, by)
        if whole(settled.conversation) == MAIN and not settled.device:
            self._app.runner.start(MAIN)
        return settled, scope

    def feed(self, link: Link, group: Group, messages: Sequence[Incoming]) -> None:
        if not (source := source_of(self._app, group)):
            return
        from gillie.sources.messages import exports, live
        from gillie.sources.searching import key_of

        app, service = self._app, self._app.channels.kinds.load(link.kind).title
        chat, now = exports.Chat(key_of(group.id), service, group.name, "group"), app.journal.now()
        own = {each.sender for each in app.channels.people.owners(link)}
        said = [
            exports.Said(
                key=key_of(group.id, each.id),
                chat=chat.key,
                chat_name=chat.name,
                place=f"{link.name}, {brief(each.id)}",
                made=min(each.time or now, now),
                version=0,
                sender=brief(each.sender_name or each.sender),
                who=f"{service}:{each.sender}",
                # What the owner quotes must not count as the owner's promise.
                text=groups.words(replace(each, quoted="") if each.sender in own else each),
                mentions=tuple(f"{service}:{who}" for who in each.mentions),
                reply_to=key_of(group.id, each.reply_to) if each.reply_to else None,
            )
            for each in messages
        ]
        owners = [f"{service}:{sender}" for sender in sorted(own)]
        with app.sources.cache(source) as cache:
            live.store(cache, chat, owners, said, now)
