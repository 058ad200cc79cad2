"""Apple Health's export, as a stream.

It is often not well-formed XML: iOS 16 writes a broken DTD and repeats attributes, and apps put control
characters into it. An XML parser would stop there, so the few tags that matter are picked from the text.
No entity is ever expanded.
"""

import codecs
import json
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache
from typing import IO

from gillie.sources.health import measures
from gillie.sources.health.measures import Scale
from gillie.sources.health.storing import Writer
from gillie.sources.sheets.cells import Unreadable, tidy
from gillie.text.decoding import detect_encoding
from gillie.text.references import unescaped

LARGEST = 50_000_000_000  # unpacked
LONGEST_TAG = 4_000_000
PIECE = 1_000_000
HEAD = 65_536

_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(Record|Workout|WorkoutStatistics|ActivitySummary|ExportDate)\s([^<]*))", re.S
)
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_QUANTITY = "HKQuantityTypeIdentifier"
_RINGS = (
    ("activeEnergyBurned", "active energy", "kcal"),
    ("appleExerciseTime", "exercise time", "min"),
    ("appleStandHours", "stand hours", "h"),
)

Fields = dict[str, str]


def is_export(head: bytes) -> bool:
    return bool(re.search(rb"<(?:!DOCTYPE\s+)?HealthData[\s>\[]", head.replace(b"\0", b"")))


def read_archive(writer: Writer) -> None:
    """The export's name depends on the phone's language."""
    try:
        with zipfile.ZipFile(writer.file.path) as archive:
            for member in archive.infolist():
                if member.filename.lower().endswith(".xml"):
                    with archive.open(member) as stream:
                        if is_export(stream.read(HEAD)):
                            return read(stream, member.file_size, writer)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError):
        raise Unreadable("is a damaged archive, or has a password. Export it again.") from None
    raise Unreadable("is an archive without an Apple Health export. Unpack it, and connect the folder.")


def read(stream: IO[bytes], size: int, writer: Writer) -> None:
    if size > LARGEST:
        raise Unreadable(f"is larger than {LARGEST // 10**9} GB.")
    if writer.trial:
        return
    file, cache, tags = writer.file, writer.job.cache, _Tags(writer)
    done, note = 0, f"reading {file.origin}"
    if (saved := json.loads(cache.note(note) or "[0]"))[0] == file.stamp:
        _, done, file.items, file.made, file.problems, tags.passed, tags.workout = saved
    line, whole = 1, False
    for number, text in enumerate(_pieces(stream), 1):
        if number > done:
            tags.take(text, line)
            state = [file.stamp, number, file.items, file.made, file.problems, tags.passed, tags.workout]
            with cache.transaction(durable=False):
                writer.flush()
                cache.set_note(note, json.dumps(state))
        line, whole = line + text.count("\n"), whole or "</HealthData" in text
        writer.job.progress(f"{stream.tell() // 10**6:,} of {size // 10**6:,} MB")
    cache.set_note(note, "")
    if not whole:
        file.problem("at its end", "it is cut off, so export it again")
    if tags.passed:
        file.remark = f"records without a quantity were passed over ({tags.passed:,})"


def _pieces(stream: IO[bytes]) -> Iterator[str]:
    """Each ends where a tag begins."""
    stream.seek(0)
    decoder = codecs.getincrementaldecoder(detect_encoding(stream.read(HEAD)))(errors="replace")
    stream.seek(0)
    rest = ""
    while data := stream.read(PIECE):
        text, mark, tail = (rest + decoder.decode(data)).rpartition("<")
        if len(rest := mark + tail) > LONGEST_TAG:
            raise Unreadable(
                f"has a tag of over {LONGEST_TAG // 10**6} MB, so it is damaged. Export it again."
            )
        yield text
    yield rest


class _Tags:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.passed = 0
        self.workout: Fields = {}  # the one that statistics belong to

    def take(self, text: str, line: int) -> None:
        counted = 0
        for tag in _TAG.finditer(text):
            if not tag[1]:
                continue
            fields = {name: value[1:-1] for name, value in _ATTRIBUTE.findall(tag[2])}
            try:
                self._tag(tag[1], fields)
            except (KeyError, ValueError, OverflowError, OSError):
                line, counted = line + text.count("\n", counted, tag.start()), tag.start()
                self._writer.file.problem(f"line {line}", f"its {tag[1]} has no usable date or value")

    def _tag(self, name: str, fields: Fields) -> None:
        if name == "Record":
            self._record(fields)
        elif name == "Workout":
            self.workout = fields
            self._add(_scale("workout time", fields.get("durationUnit", "min")), fields["duration"], fields)
            for total, measure in (("totalDistance", "distance"), ("totalEnergyBurned", "energy")):
                if float(fields.get(total, 0)):
                    self._add(_scale(f"workout {measure}", fields[f"{total}Unit"]), fields[total], fields)
        elif name == "WorkoutStatistics":
            kind = re.search("Distance|(?<=Active)Energy", fields.get("type", ""))
            if kind and "sum" in fields:
                self._add(_scale(f"workout {kind[0]}", fields["unit"]), fields["sum"], self.workout)
        elif name == "ActivitySummary":
            day = date.fromisoformat(fields["dateComponents"])
            for attribute, measure, unit in _RINGS:
                if value := _finite(fields.get(attribute, "0")):  # it is 0 on a day without the watch
                    scale = _scale(measure, fields.get(f"{attribute}Unit", unit))
                    self._writer.add_day(scale, value, day, "activity rings")
        else:
            self._writer.file.made = self._time(fields["value"])

    def _record(self, fields: Fields) -> None:
        kind, value = fields["type"], fields.get("value", "")
        if kind.startswith(_QUANTITY):
            self._add(_scale(kind, fields.get("unit", "")), value, fields)
        elif "AnalysisAsleep" in value or value.endswith("InBed") or kind.endswith("MindfulSession"):
            name = "sleep" if "Asleep" in value else "time in bed" if "InBed" in value else "mindful time"
            unit, size = ("min", 60) if name == "mindful time" else ("h", 3600)
            seconds = max(self._time(fields["endDate"]) - self._time(fields["startDate"]), 0)
            self._add(_scale(name, unit), str(seconds / size), fields)
        else:
            self.passed += 1

    def _add(self, scale: Scale, value: str, fields: Fields) -> None:
        start = self._time(fields["startDate"])
        end = max(self._time(fields["endDate"]), start) if "endDate" in fields else start
        made = self._time(fields["creationDate"]) if "creationDate" in fields else None
        device = _device(fields.get("sourceName", ""), "model:Watch" in fields.get("device", ""))
        self._writer.add(scale, _finite(value), start, end, device, made)

    def _time(self, text: str) -> int:
        moment = datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-"))
        return int((moment if moment.tzinfo else moment.replace(tzinfo=self._writer.job.zone)).timestamp())


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text.replace(",", "."))) or abs(value) > 1e15:
        raise ValueError
    return value


@lru_cache(maxsize=2_000)
def _scale(kind: str, unit: str) -> Scale:
    scale = measures.scale(kind.removeprefix(_QUANTITY), unescaped(unit))
    return scale._replace(factor=100) if unit == "%" else scale  # Apple writes 97% as 0.97


@lru_cache(maxsize=500)
def _device(name: str, is_watch: bool) -> str:
    name = tidy(unescaped(name))[:40]
    return f"{name} (watch)" if is_watch and "watch" not in name.lower() else name
