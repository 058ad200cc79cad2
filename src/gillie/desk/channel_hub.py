"""What the owner does through a channel goes the same ways as in the app."""

from collections.abc import AsyncIterator, Sequence

from gillie.app import App
from gillie.channels import groups, kinds
from gillie.channels.contract import Incoming
from gillie.channels.events import Link
from gillie.channels.hub import Hub
from gillie.channels.people import Group
from gillie.core.actions import Scope
from gillie.core.charters import whole
from gillie.core.events import MAIN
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

    async def store(self, name: str, data: bytes) -> str:
        async def chunks() -> AsyncIterator[bytes]:
            yield data

        return self._app.folders.show(await attachments.store(self._app, name, chunks()))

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

        app, service = self._app, kinds.load(link.kind).title
        chat, now = exports.Chat(key_of(group.id), service, group.name, "group"), app.journal.now()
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
                text=groups.words(each),
                mentions=tuple(f"{service}:{who}" for who in each.mentions),
                reply_to=key_of(group.id, each.reply_to) if each.reply_to else None,
            )
            for each in messages
        ]
        owners = [f"{service}:{each.sender}" for each in app.channels.people.owners(link)]
        with app.sources.cache(source) as cache:
            live.store(cache, chat, owners, said, now)
