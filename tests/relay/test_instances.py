"""Two instances on one PostgreSQL database are one relay."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from gillie.relay.places import open_database
from gillie.wire import sealing
from gillie.wire.relay import Turned
from tests.support.relay import at, until
from tests.support.scripted import Say


@pytest.fixture
def pair(posts, database):
    return posts(database), posts(database)


def restart(pair, **options):
    for each in pair:
        each.restart(**options)


async def outcomes(requests):
    """Each request's answer, or the code of its refusal."""

    async def outcome(request):
        try:
            return await request
        except Turned as refusal:
            return refusal.code

    return await asyncio.gather(*map(outcome, requests))


async def test_a_poll_at_one_is_online_at_the_other_and_woken_from_there(pair):
    here, there = pair
    first = await here.account()
    second = at(there, await first.add())
    for word in (b"one", b"two", b"three"):
        here.time = there.time = here.time + 10
        await until(first.sees, second, False)
        poll = await here.polling(second, first)
        await first.send(second, word)
        assert await asyncio.wait_for(poll, 60) == [word]
        await second.bodies(done=[each["id"] for each in (await second.ask("receive"))["letters"]])

    async def seen():
        return (await first.seats())[second.seat]["seen"] == there.time

    await until(seen)
    await until(first.sees, second, True)


@pytest.mark.parametrize("what", ["remove", "close"])
async def test_a_seat_that_is_removed_at_one_loses_its_poll_at_the_other(pair, refused, what):
    here, there = pair
    first = await here.account()
    second = at(there, await first.add())
    poll = await here.polling(second, first)
    await first.ask(what, seat=second.seat)
    await refused(asyncio.wait_for(poll, 60), "unknown")


async def test_no_letter_turns_up_behind_one_that_was_read(pair):
    reader = await pair[0].account()
    senders = [at(pair[number % 2], await reader.add()) for number in range(6)]

    async def write(sender):
        for number in range(1, 21):
            assert await sender.send(reader, b"a", b"b" * 20_000, number=number) == ["ok", "ok"]

    async def read():
        got, letters = [], []
        while len(got) < 6 * 20 * 2:
            asking = at(pair[len(got) // 2 % 2], reader)
            letters = (await asking.ask("receive", done=[each["id"] for each in letters], wait=60))["letters"]
            got += letters
        return got

    got, *_ = await asyncio.gather(read(), *map(write, senders))
    assert [each["id"] for each in got] == sorted({each["id"] for each in got})
    for sender in senders:
        numbers = [each["number"] for each in got if each["from"] == sender.seat]
        assert numbers == sorted([*range(1, 21)] * 2)


async def test_quotas_hold_in_a_race(pair):
    restart(pair, accounts=3, seats=4, megabytes=0.01)
    opened = await outcomes(each.account() for each in pair * 6)
    assert opened.count("quota") == 9
    first = next(each for each in opened if each != "quota")
    assert (await outcomes(at(each, first).reserve() for each in pair * 6)).count("quota") == 9
    sent = await outcomes(at(each, first).send(first, b"a" * 3000) for each in pair * 6)
    assert (sent.count(["ok"]), len(await first.bodies())) == (3, 3)


async def test_an_invitation_is_used_once_in_a_race(pair):
    first = await pair[0].account()
    for _ in range(5):
        guest = await first.reserve()
        rivals = [at(each, guest) for each in pair * 4]
        for each in rivals:
            each.key = sealing.new_key()
        joined = await outcomes(each.join() for each in rivals)
        assert sorted(joined) == ["unknown"] * 7 + ["welcome"]
        assert guest.seat in await rivals[joined.index("welcome")].seats()


async def test_two_accounts_that_race_for_a_seat_do_not_share_it(pair):
    hosts = [await each.account() for each in pair]
    for _ in range(10):
        invite = sealing.signing_key(sealing.new_key())
        asked = await outcomes(each.ask("invite", invite=invite, seconds=60, welcome="w") for each in hosts)
        assert asked.count("taken") == 1


async def test_of_two_admins_that_remove_each_other_one_stays(pair):
    for _ in range(5):
        first = await pair[0].account()
        second = at(pair[1], await first.add())
        asked = await outcomes([first.ask("remove", seat=second.seat), second.ask("remove", seat=first.seat)])
        winner = (first, second)[asked.index({})]
        assert list(await winner.seats()) == [winner.seat]


async def test_a_stuck_transaction_holds_up_only_its_account_and_not_for_good(posts, database, monkeypatch):
    post = posts(database)
    first, other = await post.account(), await post.account()
    with psycopg.connect(database) as stuck:
        query = "SELECT FROM relay.accounts JOIN relay.seats ON account = id WHERE seat = %s FOR UPDATE"
        stuck.execute(query, [first.seat])
        with monkeypatch.context() as patch:
            patch.setattr("gillie.relay.postgres.store.PATIENCE_SECONDS", 0.5)
            answer = await post.raw(first.seat, first.key, "erase", {})
        assert (answer.status_code, answer.json()["code"]) == (503, "storage")
        assert await other.send(other, b"a") == ["ok"]
    assert await first.send(first, b"a") == ["ok"]


async def test_a_lent_key_works_at_both_and_they_share_its_allowance(pair, model):
    restart(pair, lend_url=model.url, lend_models="small", lend_tokens=2500)
    first, hold = await pair[0].account(), threading.Event()
    headers = {"Authorization": f"Bearer {(await first.ask('lend'))['token']}"}
    model.otherwise = lambda request: Say("Held back", hold=hold, usage=(50, 1000))
    call = {
        "model": "small",
        "messages": [{"role": "user", "content": "hi"}],
        "stream": True,
        "max_tokens": 1000,
    }
    calls = [
        asyncio.create_task(each.http.post("/v1/model/chat/completions", json=call, headers=headers))
        for each in pair * 5
    ]
    while sum(each.done() for each in calls) + len(model.requests) < 10:
        await asyncio.sleep(0.005)
    hold.set()
    assert sorted(each.status_code for each in await asyncio.gather(*calls)) == [200] * 2 + [429] * 8
    assert (await at(pair[1], first).ask("lend"))["spent"] == 2100


def test_instances_that_start_at_once_make_one_schema_and_one_token(database):
    together = threading.Barrier(6)

    def start(_):
        together.wait()
        store = open_database(database)
        try:
            return store.secret("token")
        finally:
            store.close()

    with ThreadPoolExecutor(6) as threads:
        [token] = set(threads.map(start, range(6)))
    assert len(token) == 48


async def test_an_id_is_not_used_again_after_a_backup_is_restored(posts, database):
    post = posts(database)
    first = await post.account()
    await first.send(first, b"lost with the restore")
    [letter] = (await first.ask("receive"))["letters"]
    post.close()
    with psycopg.connect(database) as connection:
        connection.execute("DELETE FROM relay.letters")
        connection.execute("SELECT setval('relay.letter_ids', %s)", [letter["id"] - 2_000_000])
    post.restart()
    await first.send(first, b"new")
    [new] = (await first.ask("receive", done=[letter["id"]]))["letters"]
    assert new["id"] > letter["id"]


async def test_others_in_the_database_hear_of_letters_and_removals(posts, database):
    post = posts(database)
    first = await post.account()
    second, third, late = await first.add(), await first.add(), await first.reserve(seconds=5)
    with psycopg.connect(database, autocommit=True) as connection:

        def heard(count):
            return {each.payload for each in connection.notifies(timeout=60, stop_after=count)}

        def column(query):
            return [value for (value,) in connection.execute(query)]

        connection.execute("LISTEN relay_seat")
        await first.send(second, b"a", b"b")
        assert heard(1) == {second.seat}
        assert column("SELECT recipient FROM relay.letters") == [second.seat] * 2
        await second.bodies(done=[each["id"] for each in (await second.ask("receive"))["letters"]])
        assert column("SELECT recipient FROM relay.letters") == []
        post.time += 5
        await post.site.tidy()
        assert heard(1) == {late.seat}
        await first.ask("remove", seat=third.seat)
        assert heard(1) == {third.seat}
        await first.ask("close")
        assert heard(2) == {first.seat, second.seat}
        assert column("SELECT seat FROM relay.seats") == []
