"""People at the stand-in for Telegram."""

import itertools

from gillie.channels.telegram.adapter import Telegram
from tests.channels.peers.base import Peer, Seen
from tests.support import telegram
from tests.support.telegram import BOT, TOKEN, Failure, units

PEOPLE = {"owner": {"id": 5_000_000_001, "first_name": "Ada"}, "stranger": {"id": 42, "first_name": "Eve"}}
GROUP = {"id": -1001234, "type": "supergroup", "title": "Choir"}


def chat_of(who):
    return {"id": PEOPLE[who]["id"], "type": "private"}


class TelegramPeer(Peer):
    kind, traits = "telegram", Telegram.traits

    def __init__(self, request):
        self.service, self._presses = telegram.Telegram(), itertools.count()
        request.addfinalizer(self.service.close)
        self.service.privacy = False
        self.values = {"server": self.service.server.url, "token": TOKEN}
        self.wrong = self.values | {"token": "7001:AAnot-the-token_0123456789abcdefghij"}
        self.senders = {who: str(each["id"]) for who, each in PEOPLE.items()}

    def post(self, who="owner", **fields):
        return self.service.write(chat_of(who), PEOPLE[who], **fields)

    def write(self, text, who="owner", reply_to=None, quoted=""):
        fields = {"text": text}
        if quoted:
            quote = {"type": "blockquote", "offset": 0, "length": units(quoted)}
            fields = {"text": f"{quoted}\n{text}", "entities": [quote]}
        if reply_to:
            fields["reply_to_message"] = {"message_id": int(reply_to.id), "from": BOT, "text": reply_to.text}
        self.post(who, **fields)

    def seen(self, who="owner"):
        return self._seen(chat_of(who))

    def attach(self, name, data, kind):
        file = self.service.store(data)
        sizes = [self.service.store(b"thumbnail") | {"width": 90}, file | {"width": 1280}]
        fields = {
            "file": {"document": file | {"file_name": name}},
            "picture": {"photo": sizes},
            "voice": {"voice": file | {"mime_type": "audio/ogg", "duration": 1}},
        }
        self.post(**fields[kind])

    def press(self, seen, index):
        message = {"message_id": int(seen.id), "chat": chat_of("owner")}
        press = {"id": str(next(self._presses)), "from": PEOPLE["owner"], "message": message}
        self.service.push(callback_query=press | {"data": seen.buttons[index]})

    def open_group(self, who):
        self.service.set_member(GROUP, PEOPLE[who], "member")

    def write_in_group(self, text, who, addressed=False):
        name = f"@{BOT['username'].lower()}"
        mention = {"type": "mention", "offset": units(text) + 1, "length": len(name)}
        fields = {"text": f"{text} {name}", "entities": [mention]} if addressed else {"text": text}
        self.service.write(GROUP, PEOPLE[who], **fields)

    def seen_in_group(self):
        return self._seen(GROUP)

    def flood(self, after, seconds):
        self.service.faults += [None] * after + [Failure(429, "Too Many Requests", retry_after=seconds)]

    def lose_answer(self):
        self.service.faults.append("lost")

    def hang(self, on):
        self.service.hanging = on

    def revoke(self):
        self.service.token = "7001:AAanother-token_0123456789abcdefghij"

    def _seen(self, chat):
        return [
            Seen(
                str(each["message_id"]),
                each.get("text", ""),
                tuple(one["callback_data"] for one in each.get("buttons", ())),
                each.get("file"),
            )
            for each in list(self.service.sent)
            if each["chat"]["id"] == chat["id"]
        ]
