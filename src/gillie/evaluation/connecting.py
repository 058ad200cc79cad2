"""The sources that tasks start with: small files beside the scratch home, dated from the day of the run."""

from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

from gillie.app import App
from gillie.evaluation.task import Prepare
from gillie.sources.contract import Kind

_OWNER = "owner@home.example"
_LONG = "Our garden is looking well this year, and the committee thanks all who have helped with it. " * 5
# From, subject, text, and an attachment's name and text.
_MAILS = (
    (
        "Ravi Menon <ravi@lettings.example>",
        "Inspection",
        "The flat is inspected on the 14th.\nRavi, your landlord",
        None,
    ),
    ("Library <desk@library.example>", "Overdue", "Please bring back Middlemarch.", None),
)
_MORE_MAILS = (
    ("Hana Sato <hana@studio.example>", "Slides", "Hi,\n\nCould you send me the slides by Friday?", None),
    ("Allotments <club@plots.example>", "Spring letter", f"{_LONG}\n\nThe gate code is now 6093.", None),
    ("Odeon <tickets@odeon.example>", "Your ticket", "Enjoy the film.", ("ticket.txt", "Row F, seat 11\n")),
)
_EVENTS = ((0, 16, "Haircut"), (1, 9, "Dentist"), (1, 19, "Choir"), (2, 12, "Yoga"))  # days ahead, hour
_CARDS = (
    ("Priya Nair", "555-0187", "priya@nair.example"),
    ("Tom Becker", "555-0142", "tb@joinery.example"),
)
_BANK = """Date,Description,Amount
2025-03-02,Bakery,-12.40
2025-03-18,Pharmacy,-30.15
2025-04-01,Bakery,-7.00
"""
_ENTRIES = (
    ("Bridge closes for repairs", "The old bridge is shut until May."),
    ("Market moves", f"{_LONG} The market is now held in Tanner Square."),
)
_CHAT = (
    ("Mira", "Shall we have a picnic?"),
    ("Jonas", "Yes! I will bring lemonade."),
    ("Mira", "Good. We meet at the boathouse."),
)


def now(app: App) -> datetime:
    return datetime.fromtimestamp(app.journal.now(), app.zone())


def together(*parts: Prepare) -> Prepare:
    async def prepare(app: App) -> None:
        for part in parts:
            await part(app)

    return prepare


async def mail(app: App) -> None:
    await _mailbox(app, _MAILS)


async def more_mail(app: App) -> None:
    """A request, a long mail and an attachment."""
    await _mailbox(app, _MORE_MAILS)


async def calendar(app: App) -> None:
    def event(days: int, hour: int, title: str) -> str:
        start = f"DTSTART:{now(app) + timedelta(days):%Y%m%d}T{hour:02}0000\nDURATION:PT1H"
        return f"BEGIN:VEVENT\nUID:{title}\n{start}\nSUMMARY:{title}\nEND:VEVENT\n"

    events = "".join(event(*each) for each in _EVENTS)
    text = f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n"
    await _connect(app, "calendar", "home.ics", text, writable=True)


async def contacts(app: App) -> None:
    cards = "".join(
        f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nTEL:{number}\nEMAIL:{address}\nEND:VCARD\n"
        for name, number, address in _CARDS
    )
    await _connect(app, "contacts", "people.vcf", cards)


async def money(app: App) -> None:
    await _connect(app, "money", "bank.csv", _BANK)


async def subscriptions(app: App) -> None:
    rows = [f"{now(app) - timedelta(days):%Y-%m-%d},Streamflix,-11.99" for days in (124, 94, 63, 33, 2)]
    await _connect(app, "money", "bank.csv", _BANK + "\n".join(rows))


async def feed(app: App) -> None:
    date = format_datetime(now(app))
    items = "".join(
        f"<item><title>{title}</title><pubDate>{date}</pubDate><description>{text}</description></item>"
        for title, text in _ENTRIES
    )
    text = f'<rss version="2.0"><channel><title>Town Courier</title>{items}</channel></rss>'
    await _connect(app, "feed", "courier.xml", text)


async def chat(app: App) -> None:
    day = now(app) - timedelta(1)
    lines = (f"{day:%Y-%m-%d}, 18:0{n} - {who}: {text}\n" for n, (who, text) in enumerate(_CHAT))
    await _connect(app, "messages", "WhatsApp Chat with Cousins.txt", "".join(lines))


async def health(app: App) -> None:
    """The weight has fallen steadily for three months."""
    rows = (f"{now(app) - timedelta(days):%Y-%m-%d},{74 + days / 12:.1f}\n" for days in range(90, 0, -1))
    await _connect(app, "health", "scales.csv", "Date,Weight (kg)\n" + "".join(rows))


async def _mailbox(app: App, mails: tuple[tuple[str, str, str, tuple[str, str] | None], ...]) -> None:
    app.config.update({"addresses": [_OWNER]})
    box = ""
    for sender, subject, text, attachment in mails:
        letter = EmailMessage()
        letter["From"], letter["To"], letter["Subject"] = sender, _OWNER, subject
        letter["Date"] = format_datetime(now(app) - timedelta(hours=3))
        letter.set_content(text)
        if attachment:
            letter.add_attachment(attachment[1], filename=attachment[0])
        box += f"From - \n{letter}\n"
    await _connect(app, "mail", "inbox.mbox", box)


async def _connect(app: App, kind: Kind, name: str, text: str, *, writable: bool = False) -> None:
    path = app.folders.workspace.parent / name
    path.write_text(text, encoding="utf-8")
    source = app.sources.plan(kind, str(path)).source.model_copy(update={"writable": writable})
    await app.sources.syncing.start(await app.sources.add(source))
