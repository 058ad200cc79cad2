"""Seeded damage to samples, which each of our parsers must read, or refuse in its own way."""

import contextlib
import io
import random
import re
import signal
import traceback
import zipfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import httpx2

from gillie import times
from gillie.channels import splitting
from gillie.channels.feishu import frames
from gillie.channels.mailbox.reading import Envelope
from gillie.channels.telegram import markup
from gillie.core.errors import GillieError, ToolError
from gillie.core.records import well_formed
from gillie.hands.mcp import importing
from gillie.hands.skills import manifest
from gillie.memory import markdown
from gillie.memory.importers import agents, bundle, chatgpt, claude, transcript
from gillie.models import written
from gillie.routines.heartbeat import page
from gillie.routines.triggers import grammar
from gillie.routines.triggers import parsing as watched
from gillie.sentinel.bash import reading as bash
from gillie.sources.calendar import expanding, ics, lines
from gillie.sources.contacts import vcard
from gillie.sources.feeds import parsing as feeds
from gillie.sources.mail import query
from gillie.sources.messages import telegram, whatsapp
from gillie.sources.money import bank, ofx
from gillie.sources.sheets import dates, files, numbers
from gillie.text.mail import parsing as mail
from gillie.text.mail import recipients
from gillie.times import periods, wall
from gillie.wire import imap_words, sealing
from gillie.wire.dav import multistatus
from gillie.wire.remote import Answer, RemoteFault
from gillie.wire.sse import EventDecoder
from tests.support import samples

ZONE = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 27, 12, tzinfo=ZONE)
KEY = bytes(range(32))
PROCESSOR_SECONDS = 10  # for one input, after which it counts as a hang

_NUMBERS = [
    "0",
    "00",
    "-1",
    "13",
    "32",
    "60",
    "99",
    "0001",
    "9999",
    "00010101",
    "99991231",
    "1e999",
    "²",
    "٣",
]
_NUMBERS += ["2147483648", "9" * 19, "9" * 400, "9" * 5000, "NaN", "0.0000001"]
_MARKS = [
    *"\0\r\n\t \"'\\()[]{}<>&;:,=%*#-+./@`|$\u2028\ufeffİß字😀",
    "\r\n ",
    "=?",
    "\\ud800",
    "&#0;",
    "//[",
]
_VALUES = [
    "null",
    "true",
    "[]",
    "{}",
    '""',
    "-1",
    "1e999",
    "9" * 30,
    '"\\ud800"',
    "[[1]]",
    '{"a":{}}',
    "[null]",
]


class Hang(BaseException):
    pass


class Parser(NamedTuple):
    read: Callable[[bytes], object]
    samples: list[bytes]
    refusals: tuple[type[Exception], ...]


PARSERS: dict[str, Parser] = {}


def damaged(chance, originals):
    data = chance.choice(originals)
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        start = chance.randint(0, len(data))
        end = min(start + chance.choice((0, 1, 2, 5, 20, 80)), len(data))
        kind = chance.choices(range(8), (20, 12, 20, 10, 8, 15, 12, 3))[0]
        if kind < 2:
            pattern, choices = (
                (rb"\d+", _NUMBERS),
                (rb'(?<=: )(?:"[^"]*"|[\d.]+|\[[^][]*\]|\{[^{}]*\})', _VALUES),
            )[kind]
            if found := list(re.finditer(pattern, data[:5000])):
                start, end = chance.choice(found).span()
            new = chance.choice(choices).encode()
        elif kind == 2:
            new = chance.choice(_MARKS).encode()
        elif kind == 3:
            new = chance.randbytes(chance.randint(1, 3))
        elif kind == 4:
            new, end = b"", len(data)
        elif kind == 5:
            other = chance.choice(originals)
            new = other[(at := chance.randrange(len(other))) : at + chance.randint(1, 60)]
        elif kind == 6:
            new = b""
        else:  # deep nesting, and whatever takes quadratic time
            piece = chance.choice((data[start:end], chance.choice(_MARKS).encode())) or b" "
            new = piece * (30_000 // len(piece))
        data = data[:start] + new + data[end:]
    return data


def faults(name, rounds, seed=0):
    """The shortest input for each place at which the parser broke or hung."""
    parser, chance, found = PARSERS[name], random.Random(f"{name} {seed}"), {}
    for sample in parser.samples:
        parser.read(sample)  # or damage to it would prove nothing
    for _ in range(rounds):
        data = damaged(chance, parser.samples)
        if (fault := fault_of(name, data)) and len(data) <= len(found.get(fault, data)):
            found[fault] = data
    return found


def fault_of(name, data):
    try:
        with _watched(), contextlib.suppress(*PARSERS[name].refusals):
            PARSERS[name].read(data)
    except (Exception, Hang) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((each for each in reversed(frames) if "src/gillie" in each.filename), frames[-1])
        return f"{type(error).__name__} at {last.filename.rpartition('gillie/')[2]}:{last.lineno}"
    return ""


@contextlib.contextmanager
def _watched():
    """By processor time, which a busy machine does not stretch."""

    def hang(*_):
        raise Hang

    if not hasattr(signal, "SIGVTALRM"):
        yield
        return
    before = signal.signal(signal.SIGVTALRM, hang)
    signal.setitimer(signal.ITIMER_VIRTUAL, PROCESSOR_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def parser(name, originals, *refusals, text=False):
    def register(read):
        given = [each if isinstance(each, bytes) else each.encode() for each in originals]
        PARSERS[name] = Parser(
            (lambda data: read(data.decode(errors="replace"))) if text else read, given, refusals
        )
        return read

    return register


def _file():
    return files.File(Path("export"), "export", "", NOW.timestamp())


@parser("IMAP", samples.IMAP)
def _imap(data):
    imap_words.take(data, [[]])
    imap_words.readable(data)


@parser("WebDAV", samples.WEBDAV, RemoteFault)
def _webdav(data):
    for entry in multistatus.entries_of(Answer("https://dav.example/a/", 207, httpx2.Headers(), data)):
        for name in entry.props:
            entry.text(name)
            entry.links(name)


@parser("iCalendar", samples.ICALENDAR)
def _icalendar(data):
    for reader in map(ics.Reader, lines.read(well_formed(lines.decoded(data)))):
        for series in filter(None, (reader.series(*group) for group in reader.groups().items())):
            series.model_dump_json()
            expanding.bounds(series)
            list(expanding.between(series, NOW.astimezone(UTC), NOW + timedelta(days=40), ZONE))


@parser("mail", samples.MAIL)
def _mail(data):
    head, text = mail.read(data)
    head.model_dump_json()
    head.time(ZONE)
    text.encode()


@parser("times and cron", samples.TIMES, GillieError, text=True)
def _times(text):
    times.find(text)
    schedule = times.read(text, NOW.timestamp(), ZONE)
    assert schedule.words
    assert (following := schedule.after(NOW.timestamp())) is None or following > NOW.timestamp()


@parser("periods", samples.PERIODS, GillieError, text=True)
def _periods(text):
    periods.find(text, NOW)
    first, last = periods.span(text, NOW)
    assert wall.moment(first, 0, ZONE) < wall.end_of(last, ZONE)


@parser("watched pages", samples.PAGES, GillieError)
def _pages(data):
    job = {"containing": [], "without": [], "content_type": "", "near": "", "field": "", "currency": ""}
    watched.answer(job | {"kind": "page"}, data)
    watched.answer(job | {"kind": "price", "field": "price" * data.startswith(b"{")}, data)


@parser("HEARTBEAT.md", samples.HEARTBEAT, text=True)
def _heartbeat(text):
    read = page.parse(text)
    page.faults(read)
    page.parse(page.render(read))


@parser("cells", samples.CELLS, numbers.Ambiguous, text=True)
def _cells(text):
    dates.find(text)
    dates.orders([text])
    for order in ("dmy", "mdy"):
        dates.read(text, order)
    numbers.read(text, ".")
    numbers.read(text)


@parser("WhatsApp exports", samples.WHATSAPP, GillieError, text=True)
def _whatsapp(text):
    whatsapp.require_chat(text)
    list(whatsapp.read(text, "Ann", {}, ZONE, NOW.timestamp()))


@parser("server-sent events", samples.SSE)
def _sse(data):
    whole, cut = EventDecoder(), EventDecoder()
    pieces = [event for start in range(0, len(data), 7) for event in cut.feed(data[start : start + 7])]
    assert pieces + cut.close() == whole.feed(data) + whole.close()


_LETTER = sealing.seal(KEY, sealing.box_key(KEY), "a" * 20, "b" * 20, 1, {"type": "note"})


@parser("letters", [_LETTER], sealing.Forged)
def _letters(data):
    sealing.unseal([KEY], "a" * 20, "b" * 20, 1, data).check(sealing.signing_key(KEY))
    assert data == _LETTER


@parser("signed statements", [sealing.statement(KEY, "roster", {"a": 1})], ValueError, text=True)
def _statements(text):
    assert sealing.stated(sealing.signing_key(KEY), "roster", text) == {"a": 1}


@parser("chat markup", samples.MARKDOWN, text=True)
def _markup(text):
    for piece in splitting.split(text, 4000, lambda piece, _: len(piece), True):
        markup.as_html(piece)


@parser("written tool calls", samples.CALLS, text=True)
def _calls(text):
    written.written_calls(text)
    written.unfinished_call(text)


def _zipped(named):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in named.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _importer(reader, name=""):
    """With a name, the input is that file of a ZIP."""

    def read(data):
        packed = _zipped({"SOUL.md": "Be kind.", name: data}) if name else data
        return list(reader.read(bundle.of(io.BytesIO(packed), "export"), ZONE))

    return read


parser("vCard", samples.VCARD)(lambda data: list(vcard.cards(data)))
parser("Authentication-Results", samples.MAIL)(lambda data: Envelope(data, "me@home.example", "home.example"))
parser("recipients", samples.RECIPIENTS, ToolError, text=True)(recipients.split)
parser("mail searches", samples.SEARCHES, GillieError, ToolError, text=True)(
    lambda text: query.parse(text, NOW, lambda name: []).sql(10)
)
parser("triggers", samples.TRIGGERS, GillieError, text=True)(
    lambda text: grammar.parse(" ".join(text[:2000].split()))
)
parser("notes", samples.MARKDOWN, text=True)(markdown.parse)
parser("bank tables", samples.BANK, files.Unreadable)(lambda data: bank.read(data, _file(), {}))
parser("OFX", samples.OFX, files.Unreadable, text=True)(lambda text: ofx.read(text, _file()))
parser("feeds", samples.FEEDS, GillieError)(lambda data: feeds.parse(data, "https://news.example/feed"))
parser("Telegram exports", samples.TELEGRAM, GillieError, text=True)(
    lambda text: list(telegram.read(io.StringIO(text), ZONE))
)
parser("Feishu frames", samples.FEISHU, ValueError)(frames.decode)
parser("skills", samples.SKILLS, manifest.Unusable)(manifest.read)
parser("MCP settings", samples.MCP, GillieError, text=True)(importing.entries)
parser("command lines", samples.COMMANDS, text=True)(bash.read)  # only read, and never run
parser("ChatGPT exports", samples.CHATGPT, GillieError)(_importer(chatgpt))
parser("Claude exports", samples.CLAUDE, GillieError)(_importer(claude))
parser("transcripts", samples.TRANSCRIPT, GillieError)(_importer(transcript))
parser("agents' jobs", samples.JOBS, GillieError)(_importer(agents, "cron/jobs.json"))
parser("agents' notes", samples.MARKDOWN, GillieError)(_importer(agents, "MEMORY.md"))
parser("agents' checklists", samples.HEARTBEAT, GillieError)(_importer(agents, "HEARTBEAT.md"))
parser("ZIPs", [_zipped({"conversations.json": samples.CHATGPT[0]})], GillieError)(_importer(chatgpt))
