"""Channels in a home that is paired with another device."""

import pytest

from gillie.desk import channels as desk
from gillie.desk import devices
from tests.support.devices import Household
from tests.support.relay import running_relay
from tests.support.scripted import call


@pytest.fixture
async def desktop(talk, tmp_path):
    with running_relay(tmp_path / "relay") as relay:
        other = Household(tmp_path.resolve(), relay.url).alone("desktop")
        try:
            made = await talk.app.devices.pairing.invite(relay.url, "computer", name="laptop")
            await devices.sync(talk.app)
            await other.app.devices.pairing.join(made.code, other.name)
            await other.sync()
            await devices.sync(talk.app)
            yield other
        finally:
            await other.close()


async def test_a_file_goes_either_way_and_a_group_stays_on_its_device(talk, peer, kernel, desktop):
    kernel.put("plan.txt", "The plan.")
    assert "device" in str(talk.app.sentinel.tools["send_file"].parameters.schema)
    await talk.ask("send it", call("send_to_chat", path="plan.txt"), "Here.", hears="Done: Send you")
    assert [each.file for each in peer.seen() if each.file] == [b"The plan."]

    peer.open_group("owner")
    await talk.until(lambda: desk.groups(talk.app))
    kernel.model.say("Quaggabank it is.")
    peer.write_in_group("I bank with Quaggabank", "owner", addressed=True)
    await talk.until(peer.seen_in_group)
    kernel.model.say("Noted.")
    peer.write("what is this?", quoted="I love Marmite")
    await talk.hears("Noted.")
    await devices.sync(talk.app)
    await desktop.sync()
    arrived = desktop.events("owner.message")[-1]
    assert (arrived.payload.quoted, "untrusted" in arrived.labels) == ("I love Marmite", True)
    assert "Quaggabank" not in str([each.payload for each in desktop.app.journal.after(0)])
