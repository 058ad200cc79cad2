"""Vectors in the journal's file, and finding the nearest without numpy, which the daemon has no room for."""

import json
import math
import statistics
import struct
from collections.abc import Iterable, Sequence
from operator import mul

from gillie.journal.database import Database
from gillie.memory.search import signs
from gillie.memory.search.scores import Candidate

_NEAREST, _SAMPLE = 30, 40
_SHORTLIST = {True: 40, False: 120}  # of facts, and of messages
_LEAST_COSINE = 0.2
_UNRELATED = (0.0, 0.2) * 4  # cosines to go by while there are few texts
_SCALE = struct.Struct("<f")


def store(db: Database, position: int, is_fact: bool, vector: Sequence[float]) -> None:
    """An empty vector only says that the text needs none."""
    peak = max(map(abs, vector), default=0)
    if not 0 < peak < math.inf:
        db.run("REPLACE INTO search_vectors VALUES (?, ?, NULL, x'')", (position, is_fact))
        return
    steps = struct.pack(f"{len(vector)}b", *[round(value * 127 / peak) for value in vector])
    stored = _SCALE.pack(peak / 127 / math.hypot(*vector)) + steps
    slot = db.value("SELECT coalesce(max(slot) + 1, 0) FROM search_vectors WHERE fact = ?", (is_fact,))
    db.run("INSERT INTO search_vectors VALUES (?, ?, ?, ?)", (position, is_fact, slot, stored))
    signs.put(db, is_fact, slot, vector)


class Likeness:
    """How close stored texts are to one vector."""

    def __init__(self, db: Database, vector: Sequence[float]) -> None:
        length = math.hypot(*vector)
        self._db, self._vector = db, [value / length for value in vector]
        self._cosines: dict[int, float] = {}

    def nearest(self, *, facts: bool) -> list[int]:
        slots = signs.closest(self._db, facts, self._vector, _SHORTLIST[facts])
        query = (
            "SELECT position FROM search_vectors WHERE fact = ? AND slot IN (SELECT value FROM json_each(?))"
        )
        cosines = self.cosines(position for (position,) in self._db.run(query, (facts, json.dumps(slots))))
        ranked = sorted(cosines, key=cosines.__getitem__, reverse=True)
        return [position for position in ranked[:_NEAREST] if cosines[position] >= _LEAST_COSINE]

    def weigh(self, candidates: Iterable[Candidate]) -> None:
        """Give each its meaning, from 0 to about 1. A product is slow, so those with few words go without.

        Models differ in their range, so it is measured against a sample of texts.
        """
        candidates = sorted(candidates, key=lambda each: -each.words * each.standing * (1 + each.nearness))
        self.cosines(each.position for each in candidates[: len(candidates) // 5 + 20])
        sample = [*self.cosines(self._sample()).values(), *_UNRELATED]
        mean, spread = statistics.fmean(sample), statistics.pstdev(sample)
        for each in candidates:
            each.meaning = max(self._cosines.get(each.position, mean) - mean, 0) / spread / 4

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
