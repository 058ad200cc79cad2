"""Reading one of the two full-text indexes, without visiting every text that has a common word."""

import heapq
import json
from collections.abc import Iterable, Sequence

from gillie.journal.database import Database

POSTINGS = 12_000  # the most that one look reads, of all its terms together
_TELLING = 4
_NEGLIGIBLE = 0.1  # of the heaviest term; such a term only helps to rank what the others find


class Index:
    """FTS5's own ranking reads every row that has any of the words, so it only serves as word lists here."""

    def __init__(self, db: Database, table: str) -> None:
        self._db, self._table = db, table

    def counts(self, tokens: Iterable[str]) -> dict[str, int]:
        """How many texts have each token. Those that none has are left out."""
        query = f"SELECT term, doc FROM {self._table}_counts WHERE term IN (SELECT value FROM json_each(?))"
        return dict(self._db.run(query, (json.dumps(list(tokens)),)))

    def longer(self, start: str, limit: int) -> dict[str, int]:
        """The same for the tokens that go on from `start`."""
        query = f"SELECT term, doc FROM {self._table}_counts WHERE term >= ? AND term <= ? LIMIT ?"
        return dict(self._db.run(query, (f"{start}a", f"{start}\U0010ffff", limit)))

    def newest(self, match: str, limit: int) -> list[int]:
        rows = f"SELECT rowid FROM {self._table}_index(?) ORDER BY rowid DESC LIMIT ?"
        return list(
            json.loads(self._db.value(f"SELECT json_group_array(rowid) FROM ({rows})", (match, limit)))
        )

    def best(self, weighted: Sequence[tuple[str, float]], limit: int, within: str = "") -> list[int]:
        """The texts whose matches weigh most, and besides them the best of those that match `within`."""
        heaviest = max((weight for _, weight in weighted), default=0)
        wanted = sorted(
            (each for each in weighted if each[1] >= _NEGLIGIBLE * heaviest), key=lambda each: -each[1]
        )
        scores, common = self._scores(wanted, None if within or len(wanted) > _TELLING else limit)
        best = _highest(scores, limit)
        if common and len(wanted) > 1:  # an older text that has them together must not be missed
            best += self.newest(" AND ".join(list(dict.fromkeys([wanted[0][0], *common]))[:3]), limit // 3)
        if within and len(scores) > limit:
            telling = " OR ".join(match for match, _ in wanted[:_TELLING])
            inside = self.newest(f"({telling}) AND {within}", POSTINGS // 4)
            best += _highest({position: scores.get(position, 0) for position in inside}, limit // 2)
        return best

    def _scores(
        self, weighted: list[tuple[str, float]], limit: int | None
    ) -> tuple[dict[int, float], list[str]]:
        """Also the matches that are so common that only their newest texts were read.

        Once `limit` texts are ahead of any that has only the lighter matches, no such text is read.
        """
        scores: dict[int, float] = {}
        room, common, heavier = POSTINGS, list[str](), ""
        for done, (match, weight) in enumerate(weighted):
            if limit and not (heavier or common):
                rest = sum(each for _, each in weighted[done:])
                if len([score for score in scores.values() if score > rest]) >= limit:
                    heavier = f"({' OR '.join(each for each, _ in weighted[:done])}) AND "
            share = room // (len(weighted) - done)
            found = self.newest(heavier + match, share)
            room -= len(found)
            if len(found) == share:
                common.append(match)
            for position in found:
                scores[position] = scores.get(position, 0) + weight
        return scores, common


def _highest(scores: dict[int, float], limit: int) -> list[int]:
    return [position for _, position in heapq.nlargest(limit, zip(scores.values(), scores, strict=True))]


def any_of(tokens: Iterable[str]) -> str:
    """Tokens hold no quotes, so nothing in a query reaches FTS5 as syntax."""
    return "(" + " OR ".join(f'"{token}"' for token in tokens) + ")"


def all_of(tokens: Iterable[str]) -> str:
    return "(" + " AND ".join(f'"{token}"' for token in tokens) + ")"
