"""The commands and the routes, on one real daemon each, against real Synapse."""

import pytest

from tests.channels.peers.matrix import MatrixPeer
from tests.support.product import eventually

pytestmark = pytest.mark.timeout(400)


@pytest.fixture
def peer(request):
    return MatrixPeer(request)


def hears(peer, words):
    return eventually(lambda: [each for each in peer.seen() if words in each.text], 90)


def test_the_commands(gillie, peer):
    def channel(*words, **options):
        return gillie.json("channel", *words, **options)

    assert "password (secret)" in gillie.run("channel", "kinds").stdout
    assert "on standard input" in gillie.run("channel", "add", "matrix", "password=seen").stderr
    fields = (f"server={peer.synapse.url}", f"user={peer.bot.id}")
    channel("add", "matrix", *fields, "--name", "home", stdin=peer.bot.password)
    assert "Nobody is paired" in gillie.run("channel", "test", "home").stderr
    peer.write(gillie.run("channel", "pair", "home").stdout.split()[-1])
    daemon = gillie.serve()
    hears(peer, "Paired")
    assert [each["state"] for each in channel("test", "home")] == ["delivered"]
    hears(peer, "A test from Gillie")
    assert channel("notify", "home", "off")["notify"] is False
    assert channel("approvals", "home", "off")["may_approve"] is False

    peer.open_group("stranger")
    [group] = eventually(lambda: daemon.get("/api/channels")[0]["groups"], 90)
    assert "Choir" in gillie.run("channel", "groups").stdout
    assert channel("groups", "join", group["id"])["state"] == "joined"
    source = channel("groups", "feed", group["id"])["source"]
    assert [each["name"] for each in daemon.get("/api/sources")] == [source]
    channel("groups", "leave", group["id"])
    assert (daemon.get("/api/sources"), channel("unpair", "home")["paired"]) == ([], [])
    channel("remove", "home")
    assert daemon.get("/api/channels") == []


def test_the_routes(gillie, peer):
    daemon = gillie.serve()

    def ask(method, path, status=200, **body):
        answer = daemon.http.request(method, f"/api/{path}", json=body)
        assert (answer.status_code, peer.bot.password in answer.text) == (status, False), answer.text
        return answer.json()

    [form] = [each for each in daemon.get("/api/channel-kinds") if each["kind"] == "matrix"]
    assert [each["name"] for each in form["fields"] if each["secret"]] == ["password"]
    for given, cause in (
        ({"kind": "matrix", "values": peer.wrong}, "Check the user and the password"),
        ({"kind": "matrix", "values": {}}, "needs the field server"),
        ({"kind": "matrix", "values": peer.values, "name": "app"}, "choose another"),
    ):
        assert cause in ask("POST", "channels", 400, **given)["error"]
    ask("POST", "channels", 404, kind="pigeon")
    assert daemon.get("/api/channels") == []

    ask("POST", "channels", kind="matrix", values=peer.values)
    peer.write(ask("POST", "channels/matrix/pairing")["code"])
    hears(peer, "Paired")
    assert [each["state"] for each in ask("POST", "channels/matrix/test")] == ["delivered"]
    for wanted in (False, True):
        changed = ask("PATCH", "channels/matrix", notify=wanted, may_approve=wanted)
        assert (changed["notify"], changed["may_approve"]) == (wanted, wanted)
    assert daemon.get("/api/settings")["channels"]["approvers"] == ["matrix"]
    ask("PATCH", "channels/matrix", 400, notify="no")
    ask("POST", "channels/other/test", 404)

    peer.open_group("stranger")
    [group] = eventually(lambda: daemon.get("/api/channels")[0]["groups"], 90)
    path = f"channel-groups/{group['id']}"
    assert "not in that group" in ask("PATCH", path, 400, feed=True)["error"]
    ask("POST", f"{path}/join")
    assert [bool(ask("PATCH", path, feed=each)["source"]) for each in (True, False, True)] == [
        True,
        False,
        True,
    ]
    ask("DELETE", "channels/matrix/pairing?sender=nobody", 404)
    assert ask("DELETE", f"channels/matrix/pairing?sender={peer.senders['owner']}")["paired"] == []
    ask("DELETE", "channels/matrix")
    assert (daemon.get("/api/channels"), daemon.get("/api/sources")) == ([], [])
    ask("DELETE", path, 404)
