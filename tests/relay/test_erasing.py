"""What is erased is gone from the files, while the relay still runs."""

import random
import re

import pytest


@pytest.fixture
def post(posts):
    """Only SQLite promises this."""
    return posts()


def mark(owner, number):
    return b"<%s%05d>" % (owner, number)


@pytest.mark.parametrize("what", ["erase", "remove", "close", "expiry"])
async def test_no_byte_stays_and_the_space_comes_back(post, what):
    first, neighbour = await post.account(), await post.account()
    second, chance = await first.add(welcome="the-welcome"), random.Random(1)
    # Mixed sizes and deliveries in between make SQLite move rows about.
    for turn in range(60):
        for sender, to, owner in ((first, second, b"A"), (second, first, b"A"), (neighbour, neighbour, b"B")):
            sizes = chance.choices((3, 10, 40, 100, 3000), (9, 9, 9, 9, owner == b"A"), k=10)
            await sender.send(to, *(mark(owner, turn) * size for size in sizes))
            if turn % 6 == 0:
                ids = [each["id"] for each in (await to.ask("receive"))["letters"]]
                await to.ask("receive", done=chance.sample(ids, len(ids) // 2))
    kept, before = await neighbour.bodies(), post.stored()
    assert mark(b"A", 59) in before
    assert b"the-welcome" in before
    if what == "expiry":
        post.time += 31 * 86_400
        await post.site.tidy()
    else:
        await (second if what == "erase" else first).ask(what, seat=second.seat)
        assert await neighbour.bodies() == kept
    after = post.stored()
    assert not re.findall(rb"<A\d{5}>|the-welcome", after)
    assert len(after) < 2 * sum(map(len, kept)) + 150_000 < len(before) / 2
    assert (second.seat.encode() in after) == (what in ("erase", "expiry"))
    assert (first.seat.encode() in after) == (what != "close")


@pytest.mark.parametrize("large", [False, True])
async def test_copies_that_sqlite_left_when_it_moved_rows_go_too(post, monkeypatch, large):
    await post.site.tidy()
    monkeypatch.setattr("gillie.relay.scrubbing.SMALL", 0 if large else 10**9)
    members, chance = [await post.account() for _ in range(6)], random.Random(2)
    for turn in range(500):
        member = chance.choice(members)
        sizes = chance.choices((1, 3, 15, 40, 250), k=3)
        await member.send(member, *(f"<{member.seat}>".encode() * size for size in sizes))
        if turn % 10 == 0:
            ids = [each["id"] for each in (await member.ask("receive"))["letters"]]
            await member.ask("receive", done=chance.sample(ids, len(ids) // 2))
    for member in members[:4]:
        await member.ask("close")
        if large:
            post.time += 86_400
            await post.site.tidy()
        assert member.seat.encode() not in post.stored()
