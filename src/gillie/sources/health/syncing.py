"""Reading health files into the store, and deriving each day's value."""

import json
import re
import zipfile
from datetime import date

from gillie.core.errors import ToolError
from gillie.sources.cache import Cache
from gillie.sources.health import apple, grids, measures, merging, reports
from gillie.sources.health.merging import Reading
from gillie.sources.health.storing import Writer
from gillie.sources.job import Job
from gillie.sources.sheets import files, tables
from gillie.sources.sheets.cells import Unreadable
from gillie.sources.sheets.files import File
from gillie.text import documents
from gillie.text.decoding import decode, is_text
from gillie.text.terms import tokens

LONGEST_DOCUMENT = 2_000_000  # characters

# The other files of an unpacked Apple Health export.
_BESIDE = {
    r"\.gpx$": "a workout's route, which has no health readings",
    r"_cda\.xml$": "a second copy of some of the export's readings",
    r"(?:^|/)(?:electrocardiograms/.*|ecg_[\d_-]+)\.csv$": "an electrocardiogram's trace, which is not read",
    r"(?:^|/)clinical-records/.*\.json$": "a clinical record in FHIR, which is not read",
}


def check(job: Job) -> None:
    files.check(job, lambda job, file: _take(Writer(job, file, trial=True)))


def sync(job: Job) -> int:
    files.sync(job, lambda job, file: _take(Writer(job, file)), _drop)
    if job.cache.note("changed"):
        _derive(job)
    count = "SELECT (SELECT total(readings) FROM days) + (SELECT count(*) FROM documents)"
    return int(job.cache.value(count))


def _take(writer: Writer) -> None:
    file = writer.file
    for pattern, what in _BESIDE.items():
        if re.search(pattern, file.origin.lower()):
            if str(file.path) == writer.job.source.location:
                raise Unreadable(f"is {what}. Connect export.zip, or the export's folder.")
            file.remark = f"passed over: {what}"
            return
    with file.path.open("rb") as stream:
        head = stream.read(apple.HEAD)
        kind = documents.recognise(head, file.origin)
        if not kind and apple.is_export(head):
            apple.read(stream, file.path.stat().st_size, writer)
        elif kind == "office" and not _is_office(file):
            apple.read_archive(writer)
        else:
            _read_whole(file.content(tables.LARGEST), kind, writer)
    writer.finish()


def _is_office(file: File) -> bool:
    try:
        with zipfile.ZipFile(file.path) as archive:
            return "[Content_Types].xml" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        return False


def _read_whole(data: bytes, kind: str, writer: Writer) -> None:
    suffix = writer.file.path.suffix.lower()
    if tables.is_workbook(data) or (not kind and suffix in (".csv", ".tsv", ".xls")):
        grids.read(data, writer)
    elif kind in ("pdf", "office"):
        _document(_parsed(kind, data), writer)
    elif kind or not is_text(data) or suffix in (".xml", ".json"):
        raise Unreadable(
            "is not an Apple Health export, a table, or a PDF, Word or text document with text in it."
        )
    elif grids.has_table(data):
        grids.read(data, writer)
    else:
        _document(decode(data), writer)


def _parsed(kind: str, data: bytes) -> str:
    from gillie.text.parsers import office, pdf

    parts, length = [], 0
    try:
        for part in (pdf if kind == "pdf" else office).read(data):
            parts.append(part)
            if (length := length + len(part)) > LONGEST_DOCUMENT:
                break
    except ToolError as error:
        raise Unreadable(f"{str(error).partition('. ')[0]}. Save a PDF or Word copy that has text.") from None
    except Exception:  # each parser has its own errors
        raise Unreadable("is damaged. Get another copy.") from None
    return "\n".join(parts)


def _document(text: str, writer: Writer) -> None:
    if len(text) > LONGEST_DOCUMENT:
        raise Unreadable(f"has over {LONGEST_DOCUMENT:,} characters. Split it.")
    file, cache = writer.file, writer.job.cache
    day = reports.read(text.splitlines(), writer)
    if not (file.items or file.problems):
        file.problem("", "no dated lab value was found in it, so it is only kept for searching")
    if not writer.trial:
        with cache.transaction(durable=False):
            _drop_document(cache, file.origin)
            row = (file.origin, file.made, writer.job.now, day and date.isoformat(day), text)
            cache.run("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", row)
            terms = " ".join(tokens(f"{file.origin} {text}"))
            cache.run("INSERT INTO document_terms (rowid, terms) VALUES (last_insert_rowid(), ?)", (terms,))


def _drop(cache: Cache, origin: str) -> None:
    cache.run("DELETE FROM readings WHERE origin = ?", (origin,))
    cache.set_note("changed", "yes")
    cache.set_note(f"reading {origin}", "")
    _drop_document(cache, origin)


def _drop_document(cache: Cache, origin: str) -> None:
    cache.run(
        "DELETE FROM document_terms WHERE rowid IN (SELECT rowid FROM documents WHERE origin = ?)", (origin,)
    )
    cache.run("DELETE FROM documents WHERE origin = ?", (origin,))


def _derive(job: Job) -> None:
    """A day at a time, which bounds the memory, and in one transaction, so no trend rests on half of it."""
    cache, where = job.cache, "FROM readings WHERE (measure, unit, day)"
    following = f"SELECT measure, unit, day {where} > (?, ?, ?) ORDER BY measure, unit, day LIMIT 1"
    key, count = ("", "", 0), 0
    with cache.transaction(durable=False):
        cache.run("DELETE FROM days")
        while found := cache.run(following, key):
            key = found[0]
            adds_up = measures.adds_up(key[0])
            rows = cache.run(f"SELECT {merging.COLUMNS} {where} = (?, ?, ?)", key)
            readings = merging.once(map(Reading._make, rows), adds_up)
            devices = json.dumps(sorted({each.device for each in readings} - {""}))
            evidence = (len(readings), devices, readings[-1].written, max(each.seen for each in readings))
            day = (*key, merging.value(readings, key[0], adds_up), *evidence)
            cache.run("INSERT INTO days VALUES (?, ?, ?, ?, ?, ?, ?, ?)", day)
            if (count := count + 1) % 2_000 == 0:
                job.progress(f"all files, and has worked out {count:,} daily values")
        cache.set_note("changed", "")
