"""Real Dovecot and aiosmtpd. Neither checks DKIM, so the driver adds the header that a provider would."""

import contextlib
import mimetypes
import select
import socket
import threading
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid

from gillie.channels.mailbox.adapter import Mailbox
from tests.channels.peers.base import Peer, Seen
from tests.support import mail

ADDRESS = "gillie@agents.test"


def stamp(sender):
    domain = sender.rpartition("@")[2]
    return f"mx.agents.test; dkim=pass header.d={domain}; dmarc=pass (p=REJECT) header.from={domain}"


class Door:
    """In front of the IMAP server, to hold or cut its connections."""

    def __init__(self, port):
        self._port, self._listener, self._lines = port, socket.create_server(("127.0.0.1", 0)), []
        self.port, self.open = self._listener.getsockname()[1], threading.Event()
        self.open.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=self._listener.accept()[:1], daemon=True).start()

    def _carry(self, near):
        self._lines.append(near)
        with contextlib.suppress(OSError), near, socket.create_connection(("127.0.0.1", self._port)) as far:
            for each in (near, far):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.open.wait():
                for ready in select.select([near, far], [], [])[0]:
                    if not (data := ready.recv(1 << 16)):
                        return
                    (far if ready is near else near).sendall(data)

    def cut(self):
        for each in self._lines:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.open.set()
        self._lines.append(self._listener)
        self.cut()
        self._listener.close()


class MailboxPeer(Peer):
    kind, traits = "mailbox", Mailbox.traits

    def __init__(self, request):
        self.server = self.start(request)
        self.box, self.smtp = mail.Mailbox(self.server), request.getfixturevalue("smtp")
        self.door, self._faults = Door(self.server.port), []
        request.addfinalizer(self.door.close)
        self.smtp.on_data = self._on_data
        self.senders = {"owner": "ann@home.test", "stranger": "pat@lettings.test"}
        self.values = {
            "address": ADDRESS,
            "password": mail.PASSWORD,
            "owner": "Ann Lee",
            "user": self.box.user,
        }
        self.values |= {"imap": f"imap://127.0.0.1:{self.door.port}", "smtp": self.smtp.url}
        self.values |= {"verifier": "agents.test"}
        self.wrong = self.values | {"password": "not-the-password"}

    def start(self, request):
        return request.getfixturevalue("dovecot")

    def letter(self, text, who="owner", subject="", **headers):
        """A header that is None is left out, and one that is a list comes several times."""
        sender, message = self.senders.get(who, who), EmailMessage(SMTP.clone(max_line_length=900))
        usual = {"authentication_results": stamp(sender), "from": sender, "to": ADDRESS, "subject": subject}
        for name, values in (usual | {"message_id": make_msgid(domain="mail.test")} | headers).items():
            for value in filter(None, values if isinstance(values, list) else [values]):
                message.set_raw(name.replace("_", "-").title(), value)
        message.set_content(text)
        return message

    def put(self, message, folder="INBOX"):
        self.box.add(message.as_bytes(), folder=folder)
        return message["Message-ID"]

    def write(self, text, who="owner", reply_to=None, quoted="", **headers):
        text += f"\n\n> {quoted}" * bool(quoted)
        return self.put(self.letter(text, who, in_reply_to=reply_to and reply_to.id, **headers))

    def sent(self, who="owner"):
        return [message for to, message in self.smtp.sent if self.senders.get(who, who) in to]

    def seen(self, who="owner"):
        return [
            Seen(
                str(each["Message-ID"]),
                each.get_body().get_content().replace("\r\n", "\n").strip(),
                file=next((file.get_content() for file in each.iter_attachments()), None),
            )
            for each in self.sent(who)
        ]

    def attach(self, name, data, kind):
        message = self.letter("")
        media_type = "audio/ogg" if kind == "voice" else mimetypes.guess_type(name)[0]
        message.add_attachment(data, *(media_type or "application/octet-stream").split("/"), filename=name)
        self.put(message)

    def flood(self, after, seconds):
        self._faults += [None] * after + ["flood"]

    def lose_answer(self):
        self._faults.append("lose")

    def hang(self, on):
        self.door.open.clear() if on else self.door.open.set()

    def revoke(self):
        self.box.set_password("another")
        self.door.cut()

    async def _on_data(self, server, content):
        fault = self._faults.pop(0) if self._faults else None
        if fault == "flood":
            self.smtp.sent.pop()
            return "451 4.7.1 Too many messages, try later"
        if fault == "lose":
            server.transport.abort()
        return None
