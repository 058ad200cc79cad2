"""A stand-in for Telegram's Bot API, written from its documentation. It refuses what Telegram refuses."""

import html
import itertools
import json
import re
import threading
import time

from tests.support.multipart import form_of
from tests.support.servers import Server

BOT = {"id": 7001, "is_bot": True, "first_name": "Gillie", "username": "GillieTestBot"}
TOKEN = "7001:AAplanted-token_0123456789abcdefghij"

_TAGS = {"b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "a", "code", "pre", "blockquote"}
_TOKENS = re.compile(r'<(/?)([a-z]+)(?: (?:href|class)="[^"<>]*")?>|&(?:lt|gt|amp|quot|#\d+|#x\w+);|[^<>&]+')


class Failure(Exception):
    def __init__(self, status, description, **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description, "parameters": parameters}


def units(text):
    return len(text.encode("utf-16-le")) // 2


def parsed(markup):
    """The text that is shown."""
    shown, inside, at = [], [], 0
    while at < len(markup):
        found = _TOKENS.match(markup, at)
        closing, tag = found.groups() if found else (None, None)
        opens_badly = tag and not closing and (tag not in _TAGS or (tag == "blockquote" and tag in inside))
        if not found or opens_badly or (closing and inside[-1:] != [tag]):
            raise Failure(400, f"Bad Request: can't parse entities: at byte offset {at}")
        if tag:
            inside = inside[:-1] if closing else [*inside, tag]
        else:
            shown.append(html.unescape(found[0]))
        at = found.end()
    if inside:
        raise Failure(400, "Bad Request: can't parse entities: can't find end tag")
    return "".join(shown)


class Telegram:
    def __init__(self):
        self.token, self.webhook, self.privacy, self.hanging = TOKEN, "", True, False
        self.rival = False  # another program polls all the time
        self.updates, self.sent, self.answered, self.files, self.chats = [], [], [], {}, {}
        self.faults = []  # for the next sends: None, a `Failure`, "lost" or "silent"
        self.numbers, self._messages = itertools.count(900_000), itertools.count(1)
        self._changed, self._poller, self._closed = threading.Condition(), None, threading.Event()
        self.server = Server(self._respond)

    def close(self):
        self._closed.set()
        self.server.close()

    def push(self, **update):
        with self._changed:
            self.updates.append({"update_id": next(self.numbers), **update})
            self._changed.notify_all()

    def write(self, chat, sender, **fields):
        """In privacy mode a bot gets of a group only commands that name it, and replies to it."""
        message = {"message_id": next(self._messages), "date": int(time.time()), "chat": chat, "from": sender}
        command = re.match(rf"/\w+@{BOT['username']}\b", fields.get("text", ""), re.IGNORECASE)
        reply = fields.get("reply_to_message", {}).get("from") == BOT
        if chat["type"] == "private":
            self.chats[chat["id"]] = chat
        if chat["type"] == "private" or (chat["id"] in self.chats and (command or reply or not self.privacy)):
            self.push(message=message | fields)
        return message | fields

    def set_member(self, chat, by, status):
        old = "member" if self.chats.pop(chat["id"], None) else "left"
        self.chats |= {chat["id"]: chat} if status == "member" else {}
        change = {"old_chat_member": {"user": BOT, "status": old}}
        change |= {"new_chat_member": {"user": BOT, "status": status}}
        self.push(my_chat_member={"chat": chat, "from": by, "date": int(time.time()), **change})

    def store(self, data):
        self.files[name := f"file_{len(self.files)}"] = data
        return {"file_id": name, "file_unique_id": name, "file_size": len(data)}

    def _respond(self, seen):
        try:
            found = re.fullmatch(r"(/file)?/bot([^/]+)/(.+)", seen.path)
            if found and found[2] != self.token:
                raise Failure(401, "Unauthorized")
            if found and found[1]:
                return 200, {}, self.files[found[3].removeprefix("documents/")]
            if not (found and (method := getattr(self, f"_{found[3].lower()}", None))):
                raise Failure(404, "Not Found")
            values = json.loads(seen.body) if "json" in seen.headers["Content-Type"] else form_of(seen)
            return 200, {}, json.dumps({"ok": True, "result": method(**values)}).encode()
        except Failure as failure:
            return failure.status, {}, json.dumps(failure.body).encode()

    def _getme(self):
        return BOT | {"can_read_all_group_messages": not self.privacy}

    def _getwebhookinfo(self):
        return {"url": self.webhook, "pending_update_count": len(self.updates)}

    def _getupdates(self, timeout=0, offset=0, allowed_updates=()):
        if self.webhook:
            raise Failure(409, "Conflict: can't use getUpdates method while webhook is active")
        with self._changed:
            self.updates = [each for each in self.updates if each["update_id"] >= offset]
            self._poller, end = (me := object()), time.monotonic() + timeout
            self._changed.notify_all()
            while not self._closed.is_set():
                if self._poller is not me or self.rival:
                    raise Failure(409, "Conflict: terminated by other getUpdates request")
                if not self.hanging and (self.updates or time.monotonic() >= end):
                    break
                self._changed.wait(0.05)
            return [each for each in self.updates if each.keys() & set(allowed_updates)][:100]

    def _sendmessage(self, chat_id, text, parse_mode=None, reply_markup=None, **options):
        shown = (parsed(text) if parse_mode == "HTML" else text).strip()
        buttons = [each for row in (reply_markup or {}).get("inline_keyboard", ()) for each in row]
        if not 0 < units(shown) <= 4096:
            raise Failure(400, f"Bad Request: message {'is too long' if shown else 'text is empty'}")
        if not all(each["text"] and 0 < len(each["callback_data"].encode()) <= 64 for each in buttons):
            raise Failure(400, "Bad Request: BUTTON_DATA_INVALID")
        return self._take(chat_id, text=shown, html=parse_mode and text, buttons=buttons, **options)

    def _sendphoto(self, chat_id, photo):
        if not photo.startswith((b"\x89PNG", b"\xff\xd8")) or len(photo) > 10_000_000:
            raise Failure(400, "Bad Request: IMAGE_PROCESS_FAILED")
        return self._take(chat_id, file=photo, shown_as="photo")

    def _sendvoice(self, chat_id, voice):
        return self._take(chat_id, file=voice, shown_as="voice")

    def _senddocument(self, chat_id, document):
        return self._take(chat_id, file=document, shown_as="document")

    def _take(self, chat, **fields):
        if int(chat) not in self.chats:
            raise Failure(400, "Bad Request: chat not found")
        if isinstance(fault := self.faults.pop(0) if self.faults else None, Failure):
            raise fault
        message = {"message_id": next(self._messages), "chat": self.chats[int(chat)], "from": BOT}
        self.sent.append(message | fields)
        if fault == "silent":
            self._closed.wait()
        if fault:
            raise ConnectionAbortedError
        return message

    def _getfile(self, file_id):
        if len(self.files[file_id]) > 20 * 2**20:
            raise Failure(400, "Bad Request: file is too big")
        return {"file_id": file_id, "file_path": f"documents/{file_id}"}

    def _answercallbackquery(self, callback_query_id):
        if callback_query_id in self.answered:
            raise Failure(400, "Bad Request: query is too old")
        self.answered.append(callback_query_id)
        return True

    def _leavechat(self, chat_id):
        if chat_id not in self.chats:
            raise Failure(403, "Forbidden: bot is not a member of the group chat")
        self.set_member(self.chats[chat_id], BOT, "left")
        return True
