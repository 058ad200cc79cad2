"""Vectors in the journal's file, and finding the nearest without numpy, which the daemon has no room for."""

import json
import math
import statistics
import struct
from collections.abc import Iterable, Sequence
from operator import mul

from gillie.journal.database import Database

NEWEST = 200_000  # messages that are searched by meaning alone; older ones need a shared word

_SIGN_BYTES = 48
_RECORD = _SIGN_BYTES + 8  # the signs, then the position
_SHORTLIST, _NEAREST, _SAMPLE = 120, 40, 60
_LEAST_COSINE = 0.2
_UNRELATED = (0.0, 0.2) * 4  # cosines to go by while there are few texts
_SCALE = struct.Struct("<f")


def store(db: Database, position: int, is_fact: bool, vector: Sequence[float]) -> None:
    """An empty vector only says that the text needs none."""
    peak = max(map(abs, vector), default=0)
    if not 0 < peak < math.inf:
        db.run("REPLACE INTO search_vectors VALUES (?, x'')", (position,))
        return
    steps = struct.pack(f"{len(vector)}b", *[round(value * 127 / peak) for value in vector])
    signs = int("".join(["01"[value > 0] for value in reversed(vector[: 8 * _SIGN_BYTES])]), 2)
    db.run(
        "REPLACE INTO search_vectors VALUES (?, ?); REPLACE INTO search_signs VALUES (?, ?, ?)",
        (
            *(position, _SCALE.pack(peak / 127 / math.hypot(*vector)) + steps),
            *(is_fact, position, signs.to_bytes(_SIGN_BYTES, "little") + position.to_bytes(8)),
        ),
    )


class Likeness:
    """How close stored texts are to one vector."""

    def __init__(self, db: Database, vector: Sequence[float]) -> None:
        length = math.hypot(*vector)
        self._db, self._vector = db, [value / length for value in vector]
        self._cosines: dict[int, float] = {}
        self._tables = _tables(self._vector)

    def nearest(self, *, facts: bool) -> list[int]:
        cosines = self.cosines(self._shortlist(facts))
        ranked = sorted(cosines, key=cosines.__getitem__, reverse=True)
        return [position for position in ranked[:_NEAREST] if cosines[position] >= _LEAST_COSINE]

    def of(self, positions: Iterable[int]) -> dict[int, float]:
        """From 0 to about 1. Models differ in their range, so it is measured against a sample of texts."""
        sample = [*self.cosines(self._sample()).values(), *_UNRELATED]
        mean, spread = statistics.fmean(sample), statistics.pstdev(sample)
        return {each: max(cosine - mean, 0) / spread / 4 for each, cosine in self.cosines(positions).items()}

    def cosines(self, positions: Iterable[int]) -> dict[int, float]:
        wanted = set(positions)
        rows = self._db.run(
            "SELECT position, vector FROM search_vectors "
            "WHERE position IN (SELECT value FROM json_each(?)) AND length(vector) = ?",
            (json.dumps(list(wanted - self._cosines.keys())), _SCALE.size + len(self._vector)),
        )
        for position, stored in rows:
            steps = memoryview(stored)[_SCALE.size :].cast("b")
            self._cosines[position] = _SCALE.unpack_from(stored)[0] * sum(map(mul, self._vector, steps))
        return {position: self._cosines[position] for position in wanted & self._cosines.keys()}

    def _sample(self) -> list[int]:
        rows = self._db.run(
            "SELECT (SELECT min(position) FROM search_vectors "
            "WHERE position >= (SELECT max(position) FROM search_vectors) * value / ?) FROM json_each(?)",
            (_SAMPLE, json.dumps(list(range(_SAMPLE)))),
        )
        return [position for (position,) in rows if position]

    def _shortlist(self, facts: bool) -> list[int]:
        """By signs alone. Each text has one byte of a huge integer, so one addition scores them all."""
        records: bytes = self._db.value(
            "SELECT coalesce(CAST(group_concat(record, '') AS BLOB), x'') FROM "
            "(SELECT record FROM search_signs WHERE fact = ? ORDER BY position DESC LIMIT ?)",
            (facts, NEWEST),
        )
        columns = (records[index::_RECORD].translate(table) for index, table in enumerate(self._tables))
        scores = sum(map(int.from_bytes, columns)).to_bytes(len(records) // _RECORD)
        found: list[int] = []
        for score in range(255, -1, -1):
            index = -1
            while len(found) < _SHORTLIST and (index := scores.find(score, index + 1)) >= 0:
                found.append(int.from_bytes(records[index * _RECORD + _SIGN_BYTES : (index + 1) * _RECORD]))
        return found


def _tables(vector: list[float]) -> list[bytes]:
    """For each byte of signs, what each of its values scores. All of them together stay below 256."""
    used = vector[: 8 * _SIGN_BYTES]
    groups = [used[start : start + 8] for start in range(0, len(used), 8)]
    top = 255 // len(groups)
    scale = top / 2 * math.sqrt(len(groups)) / (math.hypot(*used) or 1)
    tables = []
    for group in groups:
        sums = [top / 2 + 0.5 - scale * sum(group) / 2]
        for value in group:
            sums += [each + scale * value for each in sums]
        tables.append(
            bytes([0 if each < 0 else top if each > top else int(each) for each in sums]).ljust(256)
        )
    return tables
