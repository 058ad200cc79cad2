"""What is Matrix's own, against real Synapse."""

import pytest

from gillie.channels.matrix import rooms
from gillie.core.errors import GillieError
from gillie.desk import channels as desk
from tests.channels.peers.matrix import MatrixPeer
from tests.support.doctor import checks, says, without_a_browser
from tests.support.product import eventually
from tests.support.scripted import call

pytestmark = pytest.mark.timeout(400)


@pytest.fixture
def peer(request):
    return MatrixPeer(request)


def test_a_request_an_approval_and_a_verified_receipt_across_a_restart_of_synapse(
    gillie, model, peer, tmp_path
):
    def hears(words):
        return eventually(lambda: [each for each in peer.seen() if words in each.text], 150)[0]

    without_a_browser(gillie, tmp_path)
    fields = (f"server={peer.synapse.url}", f"user={peer.bot.id}")
    peer.write(gillie.json("channel", "add", "matrix", *fields, stdin=peer.bot.password)["code"])
    (old := gillie.workspace / "old.txt").write_text("old")
    daemon = gillie.serve()
    hears("Paired")
    model.say(call("delete_file", path="old.txt"), "It is gone.")
    peer.write("Delete old.txt")
    eventually(lambda: len(hears("waits for your yes").buttons) == 2, 60)
    peer.synapse.stop()
    peer.synapse.start()
    peer.press(hears("waits for your yes"), 0)
    hears("Verified: Delete old.txt")
    assert not old.exists()
    assert sum("waits for your yes" in each.text for each in peer.seen()) == 1
    assert [each["paired"][0]["sender"] for each in daemon.get("/api/channels")] == [peer.senders["owner"]]
    peer.revoke()
    peer.write("hello?")  # which ends the poll that is under way
    eventually(lambda: daemon.get("/api/channels")[0]["cause"] == "unauthorized", 90)
    says(checks(gillie)["channel matrix"], "failed", "gillie channel login matrix")
    daemon.http.post(
        "/api/channels/matrix/login", json={"values": {"password": peer.bot.password}}
    ).raise_for_status()
    hears("OK.")


async def test_the_owner_is_told_of_an_encrypted_room_and_a_shared_one_gets_nothing_private(talk, peer):
    owner = peer.users["owner"]
    owner.call("POST", f"rooms/{peer.room()}/invite", {"user_id": peer.senders["stranger"]})
    [result] = await desk.test(talk.app, "matrix")
    assert (result["state"], "Others are in that room" in result["detail"]) == ("failed", True)
    state = [{"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}]
    room = owner.room(peer.bot.id, initial_state=state)
    await talk.until(lambda: any("end-to-end encrypted" in each.text for each in peer.seen_in(room)))


async def test_a_backlog_longer_than_one_sync_is_read_in_order_past_malformed_events(talk, peer, monkeypatch):
    await talk.stop()
    monkeypatch.setattr(rooms, "PAGE", 2)
    peer.users["owner"].put(
        peer.room(), {"msgtype": "m.text", "body": "odd", "m.relates_to": {"m.in_reply_to": 7}}
    )
    for number in range(6):
        peer.write(f"note {number}")
    talk.start()
    await talk.until(lambda: "note 5" in talk.said())
    assert talk.said() == [f"note {number}" for number in range(6)]


async def test_an_invitation_from_before_the_code_is_accepted(unpaired, peer):
    peer.room()
    await unpaired.add()
    await unpaired.pair()
    assert unpaired.view()["paired"]


@pytest.mark.parametrize(
    ("server", "cause"), [("http://matrix.example", "unencrypted"), ("https://a b", "no server's address")]
)
async def test_a_bad_address_is_refused_before_anything_is_sent(kernel, server, cause):
    with pytest.raises(GillieError, match=cause):
        await desk.add(kernel.app, "matrix", {"server": server, "password": "a-secret-token"})
