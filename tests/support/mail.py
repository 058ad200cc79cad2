"""Real mail servers on loopback, Dovecot and aiosmtpd, and messages to put in them."""

import contextlib
import email
import email.policy
import imaplib
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.product import eventually

PASSWORD = "s3cret-of-the-mailbox"

_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
disable_plaintext_auth = no
auth_mechanisms = plain login
auth_failure_delay = 0
mail_location = maildir:{root}/mail/%u
mail_fsync = never
mailbox_idle_check_interval = 1s
mail_max_userip_connections = 50
first_valid_uid = 1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
passdb {{
  driver = passwd-file
  args = {root}/users/%u
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
ssl = no
{more}
"""
_users = itertools.count()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def letter(subject="Hello", body="Hello there.", *, files=None, **headers):
    """`From`, `To` and the like are keywords in lower case, with `sender` for the first."""
    given = {"sender": "Pat Novak <pat@lettings.test>", "to": "ann@home.test", "date": formatdate()}
    message = EmailMessage(email.policy.SMTP)
    for name, value in (given | {"message_id": make_msgid(domain="mail.test")} | headers).items():
        message["From" if name == "sender" else name.replace("_", "-").title()] = value
    message["Subject"] = subject
    message.set_content(body)
    for name, data in (files or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


class Dovecot:
    def __init__(self, more=""):
        self._program = shutil.which("dovecot", path=os.environ["PATH"] + ":/usr/sbin")
        if not self._program:
            pytest.skip("Dovecot is not installed")
        import grp  # here, since every test loads this file, and Windows has neither
        import pwd

        # Not under pytest's folder, which only its owner may enter.
        self.root, self.port = Path(tempfile.mkdtemp(prefix="gillie-imap-")), free_port()
        self.tls_port = free_port() if "ssl_cert" in more else 0
        self.owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self.root.chmod(0o755)
        for name in ("mail", "users"):
            (self.root / name).mkdir()
            os.chown(self.root / name, self.owner.pw_uid, self.owner.pw_gid)
        who = {"user": self.owner.pw_name, "group": grp.getgrgid(self.owner.pw_gid).gr_name}
        (self.root / "conf").write_text(_CONFIG.format(**vars(self), **who, more=more))
        self.start()

    def start(self):
        command = [self._program, "-F", "-c", self.root / "conf"]
        self._process = subprocess.Popen(command, start_new_session=True)
        eventually(lambda: listens(self.port))

    def stop(self):
        """With its sessions, as when its machine goes down."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, 9)
        self._process.wait()
        (self.root / "run" / "master.pid").unlink(missing_ok=True)
        eventually(lambda: not listens(self.port))

    def close(self):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)


class Mailbox:
    """One user's, seen through imaplib as another mail program would."""

    def __init__(self, server, password=PASSWORD):
        self.server, self.user, self._changes = server, f"ann{next(_users)}", itertools.count(1)
        self.url = f"imap://{self.user}@127.0.0.1:{server.port}"
        self.set_password(password)

    def set_password(self, password):
        self.password, path = password, self.server.root / "users" / self.user
        known = path.exists()
        path.write_text(f"{self.user}:{{PLAIN}}{password}\n", encoding="utf-8")
        if known:  # Dovecot looks at the file once a second
            os.utime(path, (0, next(self._changes)))
            eventually(self._signs_in)

    def _signs_in(self):
        with contextlib.suppress(imaplib.IMAP4.error), self.session():
            return True

    @contextlib.contextmanager
    def session(self, folder=None):
        with imaplib.IMAP4("127.0.0.1", self.server.port) as client:
            client.authenticate("PLAIN", lambda _: f"\0{self.user}\0{self.password}".encode())
            if folder:
                client.select(f'"{folder}"')
            yield client

    def add(self, *messages, folder="INBOX", flags=None, time=None):
        with self.session() as client:
            client.create(f'"{folder}"')
            for raw in messages:
                assert client.append(f'"{folder}"', flags, time, raw)[0] == "OK"

    def subjects(self, folder="INBOX", criteria="ALL"):
        return [each["subject"] for each in self.messages(folder, criteria)]

    def messages(self, folder="INBOX", criteria="ALL"):
        with self.session() as client:
            if client.select(f'"{folder}"', readonly=True)[0] != "OK":
                return []
            numbers = client.search(None, criteria)[1][0].split()
            return [parsed(client.fetch(each, "(BODY.PEEK[])")[1][0][1]) for each in numbers]

    def maildir(self):
        """For putting many messages in as files."""
        self.subjects()
        return self.server.root / "mail" / self.user


def parsed(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


class Smtp:
    """`on_data` may be a coroutine that is given the message once it is kept, and gives another answer."""

    def __init__(self, password=PASSWORD, **options):
        self.port, self.password, self.sent, self.on_data, self.refusal = (
            free_port(),
            password,
            [],
            None,
            None,
        )
        self.url = f"{'smtps' if 'ssl_context' in options else 'smtp'}://127.0.0.1:{self.port}"
        options = {"authenticator": self._sign_in, "auth_require_tls": False} | options
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, **options)
        self._controller.start()

    def _sign_in(self, server, session, envelope, mechanism, given):
        return AuthResult(
            success=given.password == self.password.encode(), handled=False, message=self.refusal
        )

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if not session.authenticated:
            return "530 Sign in first"
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if b"Subject: Spam" in envelope.content:
            return "554 Looks like spam"
        self.sent.append((envelope.rcpt_tos, parsed(envelope.content)))
        return (self.on_data and await self.on_data(server, envelope.content)) or "250 OK"

    def close(self):
        with contextlib.suppress(AssertionError):
            self._controller.stop()


@pytest.fixture(scope="session")
def dovecot():
    with contextlib.closing(Dovecot()) as server:
        yield server


@pytest.fixture
def mailbox(dovecot):
    return Mailbox(dovecot)


@pytest.fixture
def new_dovecot():
    with contextlib.ExitStack() as stack:
        yield lambda more="": stack.enter_context(contextlib.closing(Dovecot(more)))


@pytest.fixture
def smtp():
    with contextlib.closing(Smtp()) as server:
        yield server
