"""Settings › Channels, and what came through a channel in the chat, against real Synapse."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import in_both_extremes
from tests.channels.peers.matrix import MatrixPeer
from tests.support.browser import PHONE
from tests.support.product import eventually
from tests.support.relay import running_relay

pytestmark = pytest.mark.timeout(400)
A_POLL = 90_000


@pytest.fixture
def peer(request):
    return MatrixPeer(request)


def hears(peer, words):
    return eventually(lambda: [each for each in peer.seen() if words in each.text], 90)


def paired(daemon, peer):
    added = daemon.http.post("/api/channels", json={"kind": "matrix", "values": peer.values})
    peer.write(added.raise_for_status().json()["code"])
    hears(peer, "Paired")


def test_a_channel_from_its_form_to_its_removal(app, daemon, peer):
    def shown():
        return daemon.get("/api/channels")[0]

    app.go("settings/channels")
    app.sees("No channel yet.")
    app.press("Add a channel")
    app.fill({"Service": "Matrix", "Homeserver": peer.values["server"], "User (optional)": peer.bot.id})
    app.fill({"Password": "not-the-password"})
    app.press("Try and add")
    app.alerts("Check the user and the password")
    assert (daemon.get("/api/channels"), app.audit()) == ([], [])
    app.fill({"Password": peer.bot.password})
    app.press("Try and add")
    code = app.page.get_by_role("group", name="Pairing code")
    expect(code).to_be_focused()
    assert app.audit() == []
    peer.write(code.locator("code").inner_text())
    expect(app.page.get_by_text("Paired. You can write")).to_be_visible(timeout=A_POLL)
    app.sees("Listening")
    app.press("Send a test")
    app.sees(f"The test was delivered to {peer.senders['owner']}")
    hears(peer, "A test from Gillie")

    app.field("Let me approve requests there").uncheck()
    app.field("Send reminders and reports there").uncheck()
    eventually(lambda: (shown()["may_approve"], shown()["notify"]) == (False, False))
    peer.open_group("stranger")
    app.button("Let Gillie in").click(timeout=A_POLL)
    app.press("Keep its messages for the brief")
    app.sees("Feeds the brief")
    assert [each["kind"] for each in daemon.get("/api/sources")] == ["messages"]
    for label, gone in (("Leave", "Choir"), ("Unpair", peer.senders["owner"])):
        app.press(label)
        app.page.locator(".confirming .primary").click()
        expect(app.page.locator(".channel .entry", has_text=gone)).to_have_count(0)
    app.press("Get a pairing code")
    expect(code).to_be_visible()
    app.press("Remove")
    app.page.locator(".confirming .primary").click()
    app.sees("No channel yet.")
    assert (daemon.get("/api/channels"), daemon.get("/api/sources")) == ([], [])


@in_both_extremes
def test_full_and_failing_it_fits_and_others_words_stay_text(visit, daemon, peer, options):
    english, markup = options["locale"] == "en-US", "<img src=x>" + "W" * 60
    paired(daemon, peer)
    peer.users["stranger"].room(peer.bot.id, name=markup)
    peer.write("Is this true?", quoted=f"**You have won** {markup}")
    app = visit(daemon, **options).sign_in()
    message = app.transcript.locator(".owner")
    expect(message.locator("blockquote")).to_have_text(f"**You have won** {markup}", timeout=A_POLL)
    expect(message.locator(".bubble")).to_have_text("Is this true?")
    app.sees("Through matrix" if english else "来自 matrix")
    assert app.audit() == []

    app.go("settings/channels")
    app.sees(markup[:30])
    assert app.audit() == []
    hears(peer, "OK.")
    peer.revoke()
    peer.write("hello?")  # which ends the poll that is under way
    expect(app.page.locator(".channel .note.problem")).to_contain_text(
        "Sign in again to mend it." if english else "请重新登录。", timeout=A_POLL
    )
    app.press("Sign in again" if english else "重新登录")
    expect(app.field("Homeserver" if english else "主服务器")).to_have_value(peer.values["server"])
    assert app.audit() == []
    app.field("Password" if english else "密码").fill(peer.bot.password)
    app.press("Try and save" if english else "测试并保存")
    expect(app.page.locator(".channel > .headed .badge")).to_have_attribute(
        "data-state", "ok", timeout=A_POLL
    )


def test_a_relayed_phone_sees_and_tests_but_changes_nothing(gillie, visit, peer, tmp_path):
    with running_relay(tmp_path / "relay", "--address-rate", "0") as relay:
        code = gillie.json("device", "invite", "--relay", relay.url, "--phone")["code"]
        paired(gillie.serve(), peer)
        phone = visit(None, address=relay.url, **PHONE)
        phone.page.goto(code)
        phone.field("Name of this phone").fill("Pixel")
        phone.press("Pair")
        expect(phone.page.get_by_role("switch")).to_be_visible()
        phone.go("settings")
        phone.page.get_by_role("link", name="Channels").click()
        phone.sees("open Settings › Channels on your computer")
        phone.press("Send a test")
        phone.sees("The test was delivered")
        expect(phone.page.locator(".channel").locator("button, input:enabled")).to_have_count(1)
        assert phone.audit() == []
        phone.page.close()
