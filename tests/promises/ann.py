"""Ann, an invented owner: her files, and a `gillie` command that runs on one day of hers."""

import sys
import time
from datetime import datetime

from tests.support.mail import letter
from tests.support.product import Gillie

DAY = "2025-03-03T09:00:00+01:00"  # a Monday, and in the past wherever the tests run

FILES = {
    "mail/lease.eml": letter(
        "The lease",
        "Hi Ann,\n\nCould you please send me the signed lease by Friday?\n\nPat",
        date="Mon, 03 Mar 2025 08:00:00 +0100",
        message_id="<lease@lettings.test>",
    ),
    "mail/sale.eml": letter(
        "Autumn sale",
        "All boots at half price.",
        sender="Boots <news@boots.test>",
        date="Mon, 03 Mar 2025 07:00:00 +0100",
        message_id="<sale@boots.test>",
        list_unsubscribe="<mailto:leave@boots.test>",
    ),
    "calendar.ics": "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:dentist\nSUMMARY:Dentist\n"
    "DTSTART:20250303T140000Z\nDTEND:20250303T150000Z\nEND:VEVENT\nEND:VCALENDAR\n",
    "contacts.vcf": "BEGIN:VCARD\nVERSION:3.0\nUID:sam\nFN:Sam Lee\nEMAIL:sam@work.test\n"
    "TEL:+442079460000\nEND:VCARD\n",
    "transcript.jsonl": '{"id": "m1", "conversation": "Trip", "speaker": "Ann", '
    '"time": "2025-02-01T10:00:00+01:00", "text": "The ferry leaves from Oban."}\n',
}


def on_her_day(folder, model):
    """Its clock starts at `DAY`, and runs on from one command to the next."""
    shift = datetime.fromisoformat(DAY).timestamp() - time.time()
    shifted = f"import time; real = time.time; time.time = lambda: real() + {shift}"
    program = (sys.executable, "-c", f"{shifted}; from gillie.cli import main; main()")
    return Gillie(folder, model.url, program)
