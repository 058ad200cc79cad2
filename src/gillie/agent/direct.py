"""Runs of one call that no model made: the owner's own, another agent's, or another device's."""

import json
from collections.abc import Callable

from gillie.agent.conversations import Conversations
from gillie.core import sharing
from gillie.core.charters import Charter, Post
from gillie.core.clients import ROUTE, ClientCalled, conversation_at
from gillie.core.errors import GillieError
from gillie.core.events import Briefed, Event, ModelReplied, OwnerMessage, RunStarted
from gillie.core.labels import PRIVATE, UNTRUSTED, Labels
from gillie.core.messages import Message, ToolCall, Usage
from gillie.core.records import Json, new_id
from gillie.journal.store import Journal


class Direct:
    def __init__(
        self,
        journal: Journal,
        conversations: Conversations,
        begin: Callable[[str], str],
        zone: Callable[[], str],
    ) -> None:
        self._journal, self._conversations, self._begin, self._zone = journal, conversations, begin, zone

    def call(
        self, conversation: str, words: str, tool: str, arguments: Json, labels: Labels, key: str
    ) -> str:
        """For the owner. Its arguments count as nobody's typing."""
        with self._journal.db.transaction():
            if self._conversations.open_run(conversation):
                raise GillieError("An earlier request is still open: approve, deny or stop it first.")
            run = self._begin(conversation)
            said = OwnerMessage(text=words, zone=self._zone(), key=key, chosen=True)
            self._make(
                self._journal.append(said, labels, conversation=conversation, run=run), tool, arguments
            )
        return run

    def call_for(self, called: ClientCalled, tool: str, arguments: Json) -> str:
        """For another agent. Its words are untrusted, and no message of the owner's."""
        conversation = conversation_at(called.client, self._journal.now(), new_id(6))
        return self.take_call(conversation, called, tool, arguments, PRIVATE | UNTRUSTED)

    def take_call(
        self, conversation: str, called: ClientCalled, tool: str, arguments: Json, labels: Labels
    ) -> str:
        """From an agent or a device. It brings its labels, and no authority."""
        run = new_id()
        post: Post = "device" if called.seat else "client"
        given = ", ".join(
            f"{name}: {json.dumps(each, ensure_ascii=False)}" for name, each in arguments.items()
        )
        note = f"From the {'device' if called.seat else 'agent'} {called.client}, not from the owner."
        brief = Briefed(text=f"{called.client}: {tool}({given})", note=note, zone=self._zone())
        with self._journal.db.transaction():
            for payload in (RunStarted(charter=Charter(post=post, tools=(tool,))), called):
                self._journal.append(payload, conversation=conversation, run=run)
            heard = self._journal.append(brief, labels, conversation=conversation, run=run)
            self._make(heard, tool, arguments, f"{sharing.ROUTE if called.seat else ROUTE}:{called.client}")
        return run

    def _make(self, heard: Event, tool: str, arguments: Json, agent: str = "") -> None:
        calls = (ToolCall(id=f"call_{new_id()}", name=tool, arguments=arguments, ref=new_id(10)),)
        made = ModelReplied(
            message=Message(role="assistant", calls=calls, model=agent),
            usage=Usage(),
            cost=0,
            seconds=0,
            backstage=bool(agent),
            direct=True,
            heard=(heard.id,),
        )
        self._journal.append(made, heard.labels, [heard.id], conversation=heard.conversation, run=heard.run)
