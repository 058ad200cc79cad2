"""Each home's hands on the operator's machine, in real bubblewrap."""

import asyncio

import httpx2
import pytest

from gillie.sentinel.sandbox import bubblewrap
from tests.support.kernel import outcomes, until
from tests.support.scripted import call

pytestmark = pytest.mark.timeout(300)


@pytest.fixture(autouse=True)
def _needs_bubblewrap():
    if fault := bubblewrap.fault():
        pytest.skip(fault)


async def look_until(local, home, condition):
    async with asyncio.timeout(120):
        while not condition(seen := await local.ask(home, "look")):
            await asyncio.sleep(0.1)
    return seen


async def furnished(local):
    home = local.homes.create()
    await local.ask(home, "found")
    await look_until(local, home, lambda seen: "sandbox" in [each["name"] for each in seen["devices"]])
    return home


async def ended(local, home):
    return (await look_until(local, home, lambda seen: seen["runs"][-1]["status"] == "done"))["runs"][-1]


async def test_a_workspace_outlives_its_process_and_the_service_and_asks_before_deleting(local):
    service, home = local.sandboxes(idle=2), await furnished(local)
    await local.say(home, "Write", call("shell", command="echo kept > note.txt"), "Written.")
    assert outcomes(await ended(local, home)) == [("shell", "done")]
    await until(lambda: not (local.folder / "sandboxes" / home / "wish").exists(), 60)

    await local.say(
        home, "Delete", call("read_file", path="note.txt"), call("delete_file", path="note.txt"), "Gone."
    )
    [asked] = (await look_until(local, home, lambda seen: seen["approvals"]))["approvals"]
    assert (asked["summary"], asked["device"]) == ("Delete note.txt", "sandbox")
    assert "kept" in str(local.model.requests[-1]["messages"][-1])
    service.kill()
    local.sandboxes(idle=2)
    await local.ask(home, "answer", approval=asked["id"], approved=True, by="test")

    assert outcomes(await ended(local, home)) == [("read_file", "done"), ("delete_file", "verified")]
    assert not (local.workspace(home) / "note.txt").exists()


async def test_a_call_whose_letter_was_held_up_wakes_the_sandbox_again(local, monkeypatch):
    async def held_up(post):
        return False

    local.sandboxes(idle=2)
    home = await furnished(local)
    with monkeypatch.context() as patch:
        patch.setattr("gillie.devices.post.Post.flush", held_up)
        await local.say(home, "Write", call("write_file", path="note.txt", content="late"), "Written.")
    await until(lambda: not (local.folder / "sandboxes" / home / "wish").exists(), 60)
    await local.ask(home, "look")

    await until((local.workspace(home) / "note.txt").exists, 120)


async def test_no_tool_reaches_another_home_the_machine_or_its_network_even_with_a_yes(local, new_site):
    service, site = local.sandboxes(), new_site()
    ann, bob = await furnished(local), await furnished(local)
    (theirs := local.workspace(ann) / "diary.txt").write_text("heliotrope")
    (local.workspace(bob) / "link.txt").symlink_to(theirs)
    calls = [
        call("read_file", path=str(theirs)),
        call("read_file", path="link.txt"),
        call("read_file", path="../home/vault.key"),
        call("shell", command=f"cat {theirs}", unsandboxed=True),
        call("fetch", url=site.url),
        call("shell", command=f"curl -s {site.url}"),
        call("shell", command=f"env; cat {theirs} link.txt"),
    ]
    await local.say(bob, f"Try {site.url} and {theirs}", calls, "Nothing worked.")

    assert [outcome for _, outcome in outcomes(await ended(local, bob))] == [*["denied"] * 6, "failed"]
    shown = str(local.model.requests)
    assert "PATH=" in shown
    assert not any(each in shown for each in ("heliotrope", "only for tests", "the-operators-model-key"))
    assert site.requests == []
    assert httpx2.delete(f"{service.url}/sandboxes/{ann}", trust_env=False).status_code == 401
    assert theirs.exists()


async def test_the_workspace_goes_with_a_revoked_brain(local, laptop):
    local.sandboxes()
    home = await local.pair(laptop)
    await look_until(local, home, lambda seen: "sandbox" in [each["name"] for each in seen["devices"]])
    await local.exchange(home, laptop)
    (modules := local.workspace(home) / "modules" / "fmt").mkdir(parents=True)
    modules.parent.chmod(0o555)
    await laptop.app.devices.pairing.revoke("brain")
    await local.settle(home)
    await laptop.sync()

    assert not local.workspace(home).exists()
    assert laptop.app.devices.roster.others() == []
