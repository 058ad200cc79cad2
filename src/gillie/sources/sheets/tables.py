"""Finding the tables in a CSV file or a workbook: their separator, their headings and their rows."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from gillie.sources.sheets import dates, numbers
from gillie.sources.sheets.cells import Exact, Row, Unreadable, fold, tidy
from gillie.text.decoding import decode, is_text

LARGEST = 50_000_000
LARGEST_UNPACKED = 500_000_000
MOST_ROWS = 250_000
MOST_COLUMNS = 500
HEAD_ROWS = 60  # among which the headings are looked for

IsHeading = Callable[[list[str]], bool]

_SEPARATORS = ",;\t|"
_SUMMARY = re.compile(
    r"(?:(?:grand |sub ?)?totals?|totaux|sum|average|mean|(?:gesamt|zwischen)?summe|gesamt\w*|durchschnitt"
    r"|moyenne|(?:\w+ )?(?:balance|\w*saldo|kontostand|solde))\b|[合总小]计|平均|共 ?\d"
)


@dataclass
class Table:
    sheet: str
    headings: list[str]  # none where the file has no row of them
    above: list[str]  # the cells of titles and export details
    rows: list[Row] = field(default_factory=list)

    def place(self, row: Row) -> str:
        return f"{self.sheet} row {row.line}" if self.sheet else f"line {row.line}"

    def column(self, *columns: int | None) -> Iterator[str]:
        return (row.at(column) for row in self.rows for column in columns if row.at(column))


def is_summary(row: Row) -> bool:
    """Of a row without a date: whether it says that it is a total, an average or a balance."""
    return any(_SUMMARY.match(fold(cell)) for cell in row.cells)


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data


def read(data: bytes, is_heading: IsHeading) -> list[Table]:
    """A new table begins at each sheet, and at each further row of headings."""
    if is_workbook(data):
        return [table for sheet, rows in _sheets(data) for table in _split(sheet, rows, is_heading)]
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("is an old Office file, or has a password. Save it as .xlsx or CSV, without one.")
    if data.startswith(b"PK\x03\x04"):
        raise Unreadable("is an archive, or a damaged workbook. Unpack it, or save it as .xlsx or CSV.")
    if data.startswith(b"%PDF") or not is_text(data):
        raise Unreadable("is not a table. Export it as CSV or .xlsx.")
    if b"\0" not in data[:100] and data.count(b"\n") > MOST_ROWS:  # before the slow search for its encoding
        raise _too_long()
    text = re.sub(r"\r\n?", "\n", decode(data))
    if not text.strip():
        raise Unreadable("is empty. Export it again.")
    if text.count("\n") > MOST_ROWS:
        raise _too_long()
    separator = max(_SEPARATORS, key=lambda each: _fit(text, each, is_heading))
    try:
        tables = _split("", list(_rows(text, separator)), is_heading)
    except csv.Error:
        raise Unreadable("has a quotation mark that is never closed, or a huge cell. Mend it.") from None
    for table in tables:
        _mark_overlong(table)
    return tables


def _too_long() -> Unreadable:
    return Unreadable(f"has over {MOST_ROWS:,} rows or {MOST_COLUMNS} columns. Export it in parts.")


def _fit(text: str, separator: str, is_heading: IsHeading) -> tuple[int, int, int]:
    """How well the first rows split at this separator."""
    try:
        rows = list(islice(_rows(text[:100_000], separator), HEAD_ROWS))
    except csv.Error:
        return 0, 0, 0
    headings = max((len(row.cells) for row in rows if _heads(row, is_heading)), default=0)
    dated = sum(any(map(dates.is_date, row.cells)) for row in rows if len(row.cells) > 1)
    return headings, dated, sum(len(row.cells) for row in rows)


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    for cells in reader:
        if len(cells) > MOST_COLUMNS:
            raise _too_long()
        fault = ""
        inner = (part for cell in cells for later in cell.split("\n")[1:] for part in later.split(separator))
        if reader.line_num > line and any(dates.is_date(part.strip('" ')) for part in inner):
            fault = f"a quotation mark is not closed, so it runs on to line {reader.line_num}"
        if any(cells := list(map(tidy, cells))):
            yield Row(line, cells, fault)
        line = reader.line_num + 1


def _sheets(data: bytes) -> Iterator[tuple[str, list[Row]]]:
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    from gillie.text.parsers.excel import shown

    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()) > LARGEST_UNPACKED:
            raise Unreadable(f"unpacks to over {LARGEST_UNPACKED // 10**6} MB. Export it in parts.")
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
            rows = []
            for line, cells in enumerate(sheet.iter_rows(), 1):
                texts = [
                    Exact(shown(cell)) if isinstance(cell.value, int | float) else tidy(shown(cell))
                    for cell in cells[: MOST_COLUMNS + 1]
                ]
                if any(texts):
                    rows.append(Row(line, texts))
                if len(rows) > MOST_ROWS or any(texts[MOST_COLUMNS:]):
                    raise _too_long()
            yield sheet.title, rows
    except Unreadable:
        raise
    except Exception:  # openpyxl has no error of its own for a bad file
        raise Unreadable("is a damaged workbook. Export it again.") from None


def _heads(row: Row, is_heading: IsHeading) -> bool:
    dated = any(cell[:1].isdigit() and dates.is_date(cell) for cell in row.cells)
    return not dated and len(row.cells) > 1 and is_heading(row.cells)


def _split(sheet: str, rows: list[Row], is_heading: IsHeading) -> list[Table]:
    tables = [Table(sheet, [], [])]
    for row in rows:
        last = tables[-1]
        if _heads(row, is_heading):
            above = last.above if last.headings else [cell for each in last.rows for cell in each.cells]
            tables.append(Table(sheet, row.cells, above))
        elif last.headings and not last.rows and _is_units(row):
            units = (row.at(at).strip("()[]-–") for at in range(len(last.headings)))
            pairs = zip(last.headings, units, strict=True)
            joined = [f"{name} ({unit})" if unit else name for name, unit in pairs]
            if is_heading(joined):
                last.headings = joined
            else:  # readers count on the columns for which these were taken as headings
                last.rows.append(row)
        else:
            last.rows.append(row)
    return tables[1:] or tables


def _is_units(row: Row) -> bool:
    return all(
        len(cell) <= 16
        and not dates.is_date(cell)
        and (cell.startswith("10^") or not numbers.is_number(cell))
        for cell in row.cells
    )


def _mark_overlong(table: Table) -> None:
    """As where -4,50 stands without quotes among commas, and would be read as -4."""
    if not table.rows:
        return
    [(usual, _)] = Counter(len(row.cells) for row in table.rows).most_common(1)
    named = len(table.headings) or usual
    for at, row in enumerate(table.rows):
        if any(row.cells[named:]) or len(row.cells) > max(usual, named):
            fault = (
                "it has more cells than there are columns, so a separator stands in a value without quotes"
            )
            table.rows[at] = row._replace(fault=row.fault or fault)
