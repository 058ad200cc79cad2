"""OFX and QFX. Version 1 is SGML without closing tags and version 2 is XML, so both are read tag by tag."""

import html
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime

from gillie.sources.money.bank import LONGEST_TEXT
from gillie.sources.money.entries import Entry, Statement, account_of
from gillie.sources.sheets import dates, numbers
from gillie.sources.sheets.cells import BadCell, Unreadable, tidy
from gillie.sources.sheets.files import File
from gillie.text.references import unescaped

_START = re.compile(r"<OFX[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(/?[\w.]++)[^<>]*>([^<]*)")
_STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS")
_ENDS = ("STMTTRN", "/STMTTRN", "/BANKTRANLIST", "/OFX", *_STATEMENTS)
_OUTGOING = ("DEBIT", "POS", "ATM", "CHECK", "FEE", "SRVCHG", "DIRECTDEBIT", "CASH", "REPEATPMT")

Fields = dict[str, str]


def is_ofx(text: str) -> bool:
    return bool(_START.search(text, 0, 2_000))


def read(text: str, file: File) -> list[Statement]:
    statements, number = [], 0
    for about, records in _statements(text):
        if "DTSERVER" in about and (day := _day(about["DTSERVER"])):
            file.made = datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()
        # The standard wants signs, but some banks leave that to the type.
        unsigned = not any("-" in fields.get("TRNAMT", "") for fields in records)
        entries = []
        for fields in records:
            number += 1
            try:
                entries.append(_entry(fields, about.get("CURDEF", ""), unsigned))
            except BadCell as error:
                file.problem(f"transaction {number}", str(error))
        statements.append(Statement(account_of(about.get("ACCTID", "")), "ofx", entries))
    if len(statements) == 1:
        raise Unreadable("is OFX, but holds no statement. Export the account's transactions.")
    if not re.search(r"</OFX\s*>", text, re.IGNORECASE):
        file.problem("at its end", "it is cut off, so export it again")
    return statements


def _statements(text: str) -> Iterator[tuple[Fields, list[Fields]]]:
    """What stands before the first statement, and then each statement with its transactions."""
    text = re.sub(r"<!\[CDATA\[([^\]]{0,999})\]\]>", lambda found: html.escape(found[1]), text)
    about: Fields = {}
    records: list[Fields] = []
    record: Fields | None = None
    for tag in _TAG.finditer(text):
        name = tag[1].upper()
        if name in _ENDS:
            records += [record] if record is not None else []
            record = {} if name == "STMTTRN" else None
        if name in _STATEMENTS:
            yield about, records
            about, records = {}, []
        elif name not in _ENDS:
            (about if record is None else record).setdefault(name, tidy(unescaped(tag[2])))
    yield about, records


def _day(text: str) -> date | None:
    """As the bank wrote it, whatever zone follows."""
    moment = dates.read(text[: 8 if text[:8].isdigit() else 10], "ymd")
    return moment.date() if moment else None


def _entry(fields: Fields, currency: str, unsigned: bool) -> Entry:
    written = fields.get("TRNAMT", "")
    if not (posted := _day(fields.get("DTPOSTED", ""))):
        raise BadCell(f"“{fields.get('DTPOSTED', '')[:40]}” is not a date")
    # OFX has no marks between thousands, and allows either decimal mark.
    if not (number := numbers.read(written, "," if "," in written else ".")) or number.unit:
        raise BadCell(f"“{written[:40]}” is not an amount")
    amount = -number.value if unsigned and fields.get("TRNTYPE", "").upper() in _OUTGOING else number.value
    if "CURRENCY" in fields:  # with ORIGCURRENCY, the amount is converted already
        currency = fields.get("CURSYM", currency)
    name, memo = fields.get("NAME", "")[:LONGEST_TEXT], fields.get("MEMO", "")[:LONGEST_TEXT]
    day, mark = _day(fields.get("DTUSER", "")) or posted, fields.get("FITID", "")[:LONGEST_TEXT]
    return Entry(day, posted, amount, currency.upper()[:12], name or memo, memo * bool(name), "", mark)
