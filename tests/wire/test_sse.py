import random

import pytest

from gillie.wire.sse import EventDecoder

LINES = [
    ": hello",
    "event: a",
    "id: 7",
    "data: 一\u2028two\x0c",
    "data:three",
    "",
    "",
    "data:  x",
    "",
    "data: end",
]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_events_are_the_same_wherever_the_bytes_are_cut(ending):
    stream, dice = ("\ufeffdata: first" + ending * 2 + ending.join(LINES)).encode(), random.Random(1)
    for _ in range(200):
        cuts = sorted(dice.choices(range(len(stream)), k=dice.randrange(40)))
        decoder = EventDecoder()
        pieces = [stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        found = [data for piece in pieces for data in decoder.feed(piece)] + decoder.close()
        assert found == ["first", "一\u2028two\x0c\nthree", " x", "end"]


def test_comments_alone_are_no_event():
    decoder = EventDecoder()
    assert decoder.feed(b": working\n\n: working\n\n") + decoder.close() == []
