"""From a message to its head and its text. A flawed one is still listed, with the cause."""

import re
import signal
import sys
from collections.abc import Callable
from email.message import Message

from gillie.core.errors import TooLarge
from gillie.core.records import well_formed
from gillie.text.mail import parts
from gillie.text.mail.head import Attachment, Head, Person
from gillie.text.mail.headers import Headers

LONGEST_TEXT = 100_000
MOST_REFERENCES = 20
SECONDS = 5  # of the processor for one message, and one more for each 2 MB
AGAIN_SECONDS = 0.2

_MACHINE = (
    r"(?i)(?:^|[._+-])(?:no[._-]?reply|do[._-]?not[._-]?reply|mailer-daemon|postmaster|bounces?)\b[^@]*@"
)


def read(raw: bytes) -> tuple[Head, str]:
    flaw = f"Only its first {parts.LARGEST // 10**6} MB were read." * (len(raw) > parts.LARGEST)
    return _guarded(
        lambda: _whole(parts.parse(raw[: parts.LARGEST]), flaw), lambda: parts.parse_headers(raw), len(raw)
    )


def read_parsed(message: Message) -> tuple[Head, str]:
    return _guarded(lambda: _whole(message, ""), lambda: message, 0)


def _guarded(
    whole: Callable[[], tuple[Head, str]], headers: Callable[[], Message], size: int
) -> tuple[Head, str]:
    try:
        return _within(SECONDS + size / 2e6, whole)
    except TooLarge as error:
        flaw = str(error)
    except Exception:  # the email package and lxml have no one error for what strangers write
        flaw = "Its body is damaged."
    return _head(Headers(headers()), flaw=flaw), ""


def _within(seconds: float, work: Callable[[], tuple[Head, str]]) -> tuple[Head, str]:
    """One message that is made to be slow would otherwise end every sync. Windows has no such timer."""

    def stop(*_: object) -> None:
        # Again soon, since Python drops an error that lands in a finaliser or a callback of the collector.
        signal.setitimer(signal.ITIMER_VIRTUAL, AGAIN_SECONDS)
        raise TooLarge("Its body takes too long to read.")

    if sys.platform == "win32":
        return work()
    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        try:
            return work()
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    finally:  # the timer may have gone off just before that
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _whole(message: Message, flaw: str) -> tuple[Head, str]:
    text, attachments = parts.text(message), tuple(map(_attachment, parts.files(message)))
    if len(text) > LONGEST_TEXT:
        flaw = f"Only the first {LONGEST_TEXT:,} characters of its text are kept."
    elif parts.is_cut(message):
        flaw = f"Only the first {parts.LONGEST_PART // 10**6} MB of its text was read."
    return _head(Headers(message), attachments, flaw), well_formed(text[:LONGEST_TEXT])


def head_of(message: Message) -> Head:
    return _head(Headers(message))


def is_mail(raw: bytes) -> bool:
    headers = Headers(parts.parse_headers(raw))
    return any(name in headers for name in ("from", "to", "subject", "date", "message-id", "mime-version"))


def _head(headers: Headers, attachments: tuple[Attachment, ...] = (), flaw: str = "") -> Head:
    def people(name: str) -> tuple[Person, ...]:
        return tuple(Person(*each) for each in headers.people(name))

    sender = (*people("from"), *people("sender"), Person(headers.text("from")[:200], ""))[0]
    earlier = list(dict.fromkeys((*headers.ids("references"), *headers.ids("in-reply-to")[:1])))
    return Head(
        subject=headers.text("subject")[:1_000],
        sender=sender,
        to=people("to"),
        cc=people("cc"),
        reply_to=people("reply-to"),
        date=headers.time(),
        message_id="".join(headers.ids("message-id")[:1]),
        first_id="".join(headers.ids("x-microsoft-original-message-id")[:1]),
        references=(*earlier[:1], *earlier[1:][1 - MOST_REFERENCES :]),
        bulk=is_automatic(headers, sender) or "feedback-id" in headers,
        attachments=attachments,
        flaw=flaw,
    )


def is_automatic(headers: Headers, sender: Person) -> bool:
    """Sent to a list, or by a machine."""
    return (
        any(name in headers for name in ("list-id", "list-unsubscribe", "x-autoreply", "x-autorespond"))
        or headers.raw("precedence").lower() in ("bulk", "list", "junk", "auto_reply")
        or headers.raw("auto-submitted").lower() not in ("", "no")
        or headers.raw("return-path") == "<>"
        or re.search(_MACHINE, sender.address) is not None
    )


def _attachment(file: parts.File) -> Attachment:
    kind = well_formed(file.part.get_content_type()[:100])
    return Attachment(file.name, kind, parts.size(file.part), file.embedded)
