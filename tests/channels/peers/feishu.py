"""People at the stand-in for Feishu."""

import json

from gillie.channels.feishu.adapter import Feishu
from tests.channels.peers.base import Peer, Seen
from tests.support import feishu
from tests.support.feishu import APP, BOT, SECRET

GROUP = "oc_group"


class FeishuPeer(Peer):
    kind, traits = "feishu", Feishu.traits

    def __init__(self, request):
        self.service = feishu.Feishu()
        request.addfinalizer(self.service.close)
        self.service.reads_groups = True
        self.values = {"server": self.service.server.url, "app": APP, "secret": SECRET}
        self.wrong = self.values | {"secret": "not-the-app-secret"}
        self.senders = {who: f"ou_{who}" for who in ("owner", "stranger")}

    def post(self, kind, content, who="owner", **fields):
        return self.service.write(f"oc_{who}", self.senders[who], kind, content, **fields)

    def write(self, text, who="owner", reply_to=None, quoted=""):
        fields = {"parent_id": reply_to.id} if reply_to else {}
        self.post("text", {"text": f"> {quoted}\n{text}" if quoted else text}, who, **fields)

    def seen(self, who="owner"):
        return [self._seen(each) for each in self.service.sent(f"oc_{who}")]

    def attach(self, name, data, kind):
        if kind == "picture":
            self.post("image", {"image_key": self.service.store("image", data)})
        elif kind == "voice":
            self.post("audio", {"file_key": self.service.store("file", data), "duration": 1000})
        else:
            self.post("file", {"file_key": self.service.store("file", data), "file_name": name})

    def press(self, seen, index, chat="oc_owner"):
        event = {
            "operator": {"open_id": self.senders["owner"]},
            "action": {"tag": "button", "value": seen.buttons[index]},
            "context": {"open_message_id": seen.id, "open_chat_id": chat},
        }
        self.service.push("card.action.trigger", event)

    def open_group(self, who):
        self.service.chats[GROUP] = "group"
        added = {"chat_id": GROUP, "name": "Choir", "operator_id": {"open_id": self.senders[who]}}
        self.service.push("im.chat.member.bot.added_v1", added)

    def write_in_group(self, text, who, addressed=False):
        content = {"text": "@_user_1 " * addressed + text}
        return self.service.write(GROUP, self.senders[who], "text", content, [BOT] * addressed)

    def seen_in_group(self):
        return [self._seen(each) for each in self.service.sent(GROUP)]

    def flood(self, after, seconds):
        self.service.faults += [None] * after + [feishu.limited(seconds)]

    def lose_answer(self):
        self.service.faults.append("lost")

    def hang(self, on):
        self.service.hanging = on

    def revoke(self):
        self.service.secret, self.service.tokens = "another-app-secret", set()
        self.service.era += 1

    def _seen(self, item):
        name, kind, content = item["message_id"], item["msg_type"], json.loads(item["body"]["content"])
        if kind == "post":
            return Seen(name, content["zh_cn"]["content"][0][0]["text"])
        if kind != "interactive":
            return Seen(name, "", file=self.service.files[content[f"{kind}_key"]])
        words, *buttons = content["body"]["elements"]
        values = tuple(each["behaviors"][0]["value"] for each in buttons)
        return Seen(name, words.get("text", words)["content"], values)
