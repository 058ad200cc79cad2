"""From a folder to PostgreSQL."""

import pytest

from gillie.core.errors import GillieError
from gillie.relay import moving
from gillie.relay.moving import move
from gillie.relay.places import claim
from tests.support.relay import at, rows_of
from tests.support.scripted import Say


@pytest.fixture
async def old(posts):
    """A stopped relay, whose one device `member` has a letter."""
    post = posts()
    post.member = await post.account()
    await post.member.send(post.member, b"waiting")
    post.close()
    return post


async def test_devices_go_on_as_if_nothing_had_happened(posts, database, gillie, model, refused):
    options = {"lend_url": model.url, "lend_models": "small", "lend_tokens": 5000, "megabytes": 0.01}
    old = posts()
    old.restart(**options)
    first = await old.account()
    phone, guest = await first.add(admin=False), await first.reserve(welcome="come-in")
    await first.send(phone, bytes(range(256)) * 30, b"", b"fetched")
    letters = (await phone.ask("receive"))["letters"]
    done = [letters.pop()["id"]]
    await phone.bodies(done=done)
    key = {"Authorization": f"Bearer {(await first.ask('lend'))['token']}"}
    model.say(Say("Hello.", usage=(70, 7)))
    await old.http.post("/v1/model/chat/completions", json={"model": "small", "max_tokens": 9}, headers=key)
    seats = await first.seats()
    old.close()

    told = gillie.json("relay", "move", "--data", old.folder, "--database", database)
    assert told == {"already": False, "moved": {"accounts": 1, "seats": 3, "letters": 2, "loans": 1}}
    new = posts(database)
    new.restart(**options)
    first, phone, guest = (at(new, each) for each in (first, phone, guest))
    assert new.token == old.token
    assert list((await first.seats()).items()) == list(seats.items())
    assert (await phone.ask("receive"))["letters"] == letters
    assert await first.send(phone, b"new", bytes(2000)) == ["ok", "full"]
    assert (await phone.bodies(done=done))[2:] == [b"new"]
    assert await guest.join() == "come-in"
    await refused(phone.reserve(), "admin")
    assert (await new.http.get("/v1/model/models", headers=key)).status_code == 200
    assert (await first.ask("lend"))["spent"] == 77


async def test_ids_go_on_from_the_folder_s_however_high_they_were(old, posts, database):
    old.restart()
    old.site.office.store._rows("INSERT INTO starts VALUES (2000000)")
    old.restart()
    await old.member.send(old.member, b"fetched")
    done = [each["id"] for each in (await old.member.ask("receive"))["letters"]]
    await old.member.bodies(done=done)
    old.close()
    move(old.folder, database)
    member = at(posts(database), old.member)
    await member.send(member, b"new")
    assert (await member.ask("receive"))["letters"][0]["id"] > max(done)


async def test_a_second_move_changes_nothing_and_the_folder_serves_no_more(old, posts, database, postgres):
    move(old.folder, database)
    member = at(posts(database), old.member)
    await member.ask("erase")
    assert move(old.folder, database) is None
    assert await member.bodies() == []
    with pytest.raises(GillieError, match="has moved to PostgreSQL"):
        old.restart()
    with pytest.raises(GillieError, match="another database"):
        move(old.folder, postgres.new_database())


@pytest.mark.parametrize("committed", [False, True])
async def test_a_move_that_was_cut_off_is_finished_by_the_next(old, posts, database, monkeypatch, committed):
    def cut_off(*arguments, step=moving._move if committed else moving.write_atomically):
        step(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(moving, "_move" if committed else "write_atomically", cut_off)
        with pytest.raises(KeyboardInterrupt):
            move(old.folder, database)
    assert bool(rows_of(database)) == committed
    with pytest.raises(GillieError, match="cut off"):
        old.restart()
    assert (move(old.folder, database) is None) == committed
    assert (old.folder / "moved").exists()
    assert await at(posts(database), old.member).bodies() == [b"waiting"]


async def test_what_is_in_use_is_refused_and_left_alone(old, posts, database):
    with claim(old.folder, ""), pytest.raises(GillieError, match="stop it, then move it"):
        move(old.folder, database)
    other = posts(database)
    with pytest.raises(GillieError, match="A relay runs on that database"):
        move(old.folder, database)
    await other.account()
    other.close()
    before = rows_of(database)
    with pytest.raises(GillieError, match=r"accounts already"):
        move(old.folder, database)
    assert rows_of(database) == before
    old.restart()
    assert await old.member.bodies() == [b"waiting"]


def test_a_folder_without_a_relay_is_named(tmp_path, database):
    with pytest.raises(GillieError, match="No relay has run"):
        move(tmp_path, database)
    (tmp_path / "relay.db").write_text("something else" * 99)
    with pytest.raises(GillieError, match="cannot be read"):
        move(tmp_path, database)


async def test_a_relay_does_not_start_on_a_database_and_leave_its_folder_behind(old, gillie, database):
    done = gillie.run("relay", "serve", "--port", 0, "--data", old.folder, "--database", database)
    assert (done.returncode, "run gillie relay move" in done.stderr) == (1, True)
