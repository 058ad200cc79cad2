"""Two services in the test's memory. Unlike Matrix, neither has a safe second try, and one cannot approve."""

import asyncio
from dataclasses import replace

from gillie.channels import contract, kinds
from gillie.channels.contract import Account, Attachment, Batch, Field, Incoming, Traits
from gillie.core.events import Notice
from tests.channels.peers.base import Peer, Seen

TOKEN = "planted-token-4711"


class Chat(contract.Adapter):
    title, peer = "Chat", None
    form = (Field("token", "Token", secret=True),)
    traits = Traits(500, markup=True, buttons=True, groups=True, files=True, approves=True)

    async def check(self):
        self._admit()
        return Account("gillie", str(len(self.peer.inbox)))

    async def poll(self, cursor, seconds):
        peer, until = self.peer, asyncio.get_running_loop().time() + seconds
        while peer.hanging or (not peer.inbox[int(cursor) :] and asyncio.get_running_loop().time() < until):
            await asyncio.sleep(0.01)
        self._admit()
        if peer.poll_fault:
            raise peer.poll_fault
        return Batch(peer.inbox[int(cursor) :], str(len(peer.inbox)))

    async def send(self, to, part):
        self._admit()
        fault = self.peer.faults.pop(0) if self.peer.faults else None
        if isinstance(fault, Exception) and not isinstance(fault, contract.Unknown):
            raise fault
        self.peer.sent.append((to.chat, part))
        if fault == "hang":
            await asyncio.Event().wait()
        if fault:
            raise fault
        return part.key

    async def fetch(self, attachment, limit):
        return attachment.ref.encode("latin-1")

    def measure(self, text, markup):
        return len(text.encode("utf-16-le")) // 2

    def _admit(self):
        if self.values["token"] != self.peer.token:  # as a careless adapter would, it quotes the secret
            raise contract.Unauthorized(f"/bot{self.values['token']} was refused.")


class Letters(Chat):
    title, traits = "Letters", Traits(500)

    def news(self, message):
        return Notice(text=message.text) if message.text.startswith("news") else None


class ChatPeer(Peer):
    kind, adapter, traits = "chat", Chat, Chat.traits

    def __init__(self, request):
        self.values, self.wrong = {"token": TOKEN}, {"token": "not-the-token"}
        self.senders = {"owner": "owner", "stranger": "stranger"}
        self.inbox, self.sent, self.faults = [], [], []
        self.token, self.hanging, self.poll_fault = TOKEN, False, None
        patch = request.getfixturevalue("monkeypatch")
        patch.setitem(kinds.KINDS, self.kind, f"{__name__}:{self.adapter.__name__}")
        patch.setattr(self.adapter, "peer", self)

    def arrive(self, who="owner", **more):
        self.inbox.append(replace(Incoming(str(len(self.inbox)), who, who), **more))

    def write(self, text, who="owner", reply_to=None, quoted=""):
        self.arrive(who, text=text, quoted=quoted, reply_to=reply_to.id if reply_to else "")

    def seen(self, who="owner"):
        return [
            Seen(e.key, e.text, e.buttons, e.file and e.file.data) for chat, e in self.sent if chat == who
        ]

    def attach(self, name, data, kind):
        self.arrive(attachments=(Attachment(kind, name, data.decode("latin-1"), "audio/ogg"),))

    def press(self, seen, index):
        self.arrive(kind="press", text=seen.buttons[index].value)

    def open_group(self, who):
        self.arrive(who, kind="invitation", chat="group", private=False, chat_name="Choir")

    def write_in_group(self, text, who, addressed=False):
        self.arrive(who, text=text, chat="group", private=False, addressed=addressed)

    def seen_in_group(self):
        return self.seen("group")

    def flood(self, after, seconds):
        self.faults += [None] * after + [contract.Wait(seconds)]

    def lose_answer(self):
        self.faults.append(contract.Unknown("The connection broke off."))

    def hang(self, on):
        self.hanging = on

    def revoke(self):
        self.token = "another"


class LetterPeer(ChatPeer):
    kind, adapter, traits = "letters", Letters, Letters.traits
