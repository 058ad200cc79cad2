"""A rough, fast look through all vectors, by the signs of their values and without numpy.

A block has a row of bits for each dimension, and a column, its slot, for each text. Joined over all blocks,
a row is one huge integer, so a few operations on it compare that dimension for every text.
"""

import heapq
import itertools
from collections.abc import Sequence

from gillie.journal.database import Database

SLOTS = 4_096
NEWEST_BLOCKS = 50  # older texts are found only if they share a word with the query

_DIMENSIONS = 384
_COMPARED = 192  # the query's largest values
_ROW = SLOTS // 8
_TAKEN = _DIMENSIONS  # the row that says which slots are in use


def put(db: Database, fact: bool, slot: int, vector: Sequence[float]) -> None:
    """With an empty vector, this clears the slot."""
    block, column = divmod(slot, SLOTS)
    stored = db.value("SELECT bits FROM search_signs WHERE fact = ? AND block = ?", (fact, block))
    bits, bit = bytearray(stored or _ROW * (_DIMENSIONS + 1)), 1 << column % 8
    rows = [*vector[:_DIMENSIONS], *[0] * (_DIMENSIONS - len(vector)), len(vector)]
    bits[column // 8 :: _ROW] = [
        byte | bit if value > 0 else byte & ~bit
        for byte, value in zip(bits[column // 8 :: _ROW], rows, strict=True)
    ]
    db.run(
        "INSERT INTO search_signs VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET bits = ?3",
        (fact, block, bits),
    )


def closest(db: Database, fact: bool, vector: Sequence[float], limit: int) -> list[int]:
    """The slots whose signs agree most with the vector's."""
    query = "SELECT block, bits FROM search_signs WHERE fact = ? ORDER BY block DESC LIMIT ?"
    blocks = db.run(query, (fact, NEWEST_BLOCKS))[::-1]

    def row(number: int) -> int:
        part = slice(number * _ROW, (number + 1) * _ROW)
        return int.from_bytes(b"".join([bits[part] for _, bits in blocks]), "little")

    taken = row(_TAKEN)
    largest = heapq.nlargest(_COMPARED, enumerate(vector[:_DIMENSIONS]), key=lambda each: abs(each[1]))
    digits = _count([row(number) if value > 0 else row(number) ^ taken for number, value in largest if value])
    return [blocks[each // SLOTS][0] * SLOTS + each % SLOTS for each in _highest(digits, taken, limit)]


def _count(rows: list[int]) -> list[int]:
    """Each column's sum, as a row for each binary digit, the lowest first."""
    digits = []
    while rows:
        total, carries = 0, []
        for first, second in itertools.zip_longest(rows[::2], rows[1::2], fillvalue=0):
            either = first ^ second
            carries.append(first & second | either & total)
            total ^= either
        digits.append(total)
        rows = list(filter(None, carries))
    return digits


def _highest(digits: list[int], columns: int, limit: int) -> list[int]:
    """Among equals, the newest are taken."""
    sure = 0
    for digit in reversed(digits):
        higher = columns & digit
        if (sure | higher).bit_count() > limit:
            columns = higher
        else:
            sure, columns = sure | higher, columns ^ higher
    found: list[int] = []
    for group in (sure, columns):
        while group and len(found) < limit:
            found.append(group.bit_length() - 1)
            group ^= 1 << found[-1]
    return found
