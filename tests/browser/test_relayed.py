"""A phone-sized Chromium that reaches nothing but a real relay, with real daemons behind that."""

import base64
import json
import os
import re

import pytest
from playwright.sync_api import expect

from gillie.wire import sealing
from tests.browser.installed import installed, notifications_after
from tests.support.browser import LAN_NAME, PHONE, ROOT
from tests.support.product import Gillie, eventually
from tests.support.relay import running_relay
from tests.support.scripted import Say, call

PHRASE = "heron-under-the-quince"
A_FAIL_OVER = 90_000  # the phone writes every 15 seconds, and waits 12 for an answer

_LIKE_SAFARI = """
const clone = structuredClone;
structuredClone = (value) => {
    if (value?.secret?.algorithm.name === "X25519") throw new TypeError("Unable to deserialize data");
    return clone(value);
};
"""
_A_CAMERA = """
navigator.mediaDevices.getUserMedia = async () => {
    const canvas = document.createElement("canvas"), stream = canvas.captureStream();
    setInterval(() => canvas.getContext("2d").fillRect(0, 0, 9, 9), 50);
    return window.camera = stream;
};
window.BarcodeDetector = class { detect = async () => [{ rawValue: "a parcel's label" }, { rawValue: %s }] };
"""
# What a relay could do to letters on their way: each comes twice, and on request one is changed.
_MEDDLING = """
const plainFetch = fetch;
window.fetch = async (path, options) => {
    const response = await plainFetch(path, options);
    if (path !== "/v1/receive" || !response.ok) return response;
    const { letters } = await response.json(), live = letters.find(({ number }) => !number);
    if (live && window.spoil) [live.body, window.spoil] = [`AAAA${live.body.slice(4)}`, false];
    return Response.json({ letters: [...letters, ...letters] });
};
"""
_KEYS = """() => new Promise((resolve) => indexedDB.open("gillie-phone").onsuccess = ({ target }) =>
    target.result.transaction("home").objectStore("home").get("home").onsuccess = ({ target: { result } }) =>
        resolve(Object.values(result?.keys ?? {}).flatMap(Object.values)
            .filter((each) => each instanceof CryptoKey)
            .map((key) => [key.algorithm.name, key.extractable])))"""


@pytest.fixture(scope="module")
def relay(browser, tmp_path_factory):  # asking for `browser` builds the app
    with running_relay(tmp_path_factory.mktemp("relay"), "--address-rate", "0") as running:
        yield running


@pytest.fixture
def code(gillie, relay):
    return gillie.json("device", "invite", "--relay", relay.url, "--phone", "--name", "laptop")["code"]


@pytest.fixture
def phone(visit, relay):
    return visit(None, address=relay.url, permissions=["notifications"], **PHONE)


@pytest.fixture
def desktop(tmp_path, model):
    other = Gillie(tmp_path / "desktop", model.url)
    yield other
    other.close()


def pair(phone, code):
    phone.page.goto(code)
    phone.field("Name of this phone").fill("Pixel")
    phone.press("Pair")
    expect(phone.page.get_by_role("switch")).to_be_visible()
    phone.go("chat")
    return phone


def names(daemon):
    return [each["name"] for each in daemon.get("/api/devices")["devices"]]


def test_it_pairs_chats_and_approves_and_the_relay_sees_nothing(gillie, relay, code, phone, model, hold):
    traffic = []
    phone.context.on(
        "request", lambda sent: traffic.append(sent.url.encode() + (sent.post_data_buffer or b""))
    )
    answers = []
    phone.context.on(
        "requestfinished", lambda sent: "/v1/" in sent.url and answers.append(sent.response().body())
    )
    gillie.env["GILLIE_MODE"] = "cautious"
    daemon = gillie.serve()
    pair(phone, code)
    assert "pair=" not in phone.page.url
    assert names(daemon) == ["laptop", "pixel"]
    assert phone.page.evaluate(_KEYS) == [["Ed25519", False], ["X25519", False]]

    model.say(call("write_file", path=f"{PHRASE}.txt", content=PHRASE), Say(f"Written {PHRASE}", hold=hold))
    phone.say(f"Write down {PHRASE}")
    expect(phone.approval.get_by_role("radio")).to_have_count(0)
    phone.press("Allow once")
    phone.sees("Written")
    hold.set()
    phone.sees(f"Written {PHRASE}")
    assert (gillie.workspace / f"{PHRASE}.txt").read_text() == PHRASE

    model.say(call("delete_file", path=f"{PHRASE}.txt"), "It stays.")
    phone.say("Now delete it")
    phone.sees("This has a warning, so allow it on your computer.")
    expect(phone.button("Allow once")).to_have_count(0)
    assert phone.audit() == []
    phone.press("Deny")
    phone.sees("It stays.")

    content = os.urandom(2_500_000)  # more than a window's worth
    picture = (ROOT / "web" / "public" / "icon-192.png").read_bytes() + content
    phone.page.locator("[type=file]").set_input_files(
        {"name": f"{PHRASE}.png", "mimeType": "image/png", "buffer": picture}
    )
    phone.sees(f"{PHRASE}.png")
    phone.say("Keep this")
    phone.sees("OK.")
    phone.go(f"library/file/attachments%2F{PHRASE}.png")
    expect(phone.page.locator("img.picture")).to_have_js_property("naturalWidth", 192)
    with phone.page.expect_download() as saved:
        phone.press("Download")
    assert saved.value.path().read_bytes() == picture

    seen = b"\n".join([*traffic, *answers])
    letters = [sealing.data(each.decode()) for each in re.findall(rb'"body": ?"([\w-]+)"', seen)]
    assert len(letters) > 20
    everything = seen + b"".join(letters) + relay.stored()
    encoded = [base64.urlsafe_b64encode(PHRASE[skip:].encode())[:-4] for skip in range(3)]
    for secret in (PHRASE.encode(), *encoded, content[:32], code[-26:].encode()):
        assert secret not in everything


def test_no_page_is_a_dead_end_and_two_tabs_share_the_seat(gillie, code, phone, model):
    gillie.serve()
    pair(phone, code)
    second = phone.context.new_page()
    second.goto(f"{phone.address}/#/chat")
    phone.say("from the first tab")
    expect(second.locator(".transcript .markdown")).to_have_text(["OK."])
    second.locator("#composer").fill("from the second tab")
    second.locator(".composer [type=submit]").click()
    expect(phone.transcript.locator(".markdown")).to_have_text(["OK.", "OK."])
    second.close()  # it was the one that fetched the letters

    for place, words in {
        "": "Your day starts here",
        "tasks": "Set a reminder.",
        "tasks/todos": "Add something above",
        "tasks/routines": "Add one for work that comes back",
        "tasks/long": "Start one here",
        "library": "About me",
        "library/skills": "in Gillie’s app on your computer",
        "settings/activity": "from the first tab",
        "settings/channels": "open Settings › Channels on your computer",
        "settings/secrets": "in Gillie’s app on your computer",
        "settings": "In use",
    }.items():
        phone.go(place)
        phone.sees(words)
        expect(phone.page.locator("main .busy, main [role=alert]")).to_have_count(0)
    expect(phone.page.get_by_role("link", name="Secrets")).to_have_count(0)
    assert phone.audit() == []

    phone.page.goto(code)
    phone.sees("This phone is paired already.")
    phone.go("settings")
    phone.press("Unpair this phone")
    phone.press("Unpair")
    expect(phone.page.get_by_role("heading", name="Pair this phone", exact=True)).to_be_visible()
    assert phone.page.evaluate(_KEYS) == []
    eventually(lambda: [each["name"] for each in gillie.json("device")] == ["laptop"])


def test_a_later_computer_pushes_and_stands_in_and_a_revoked_phone_is_wiped(
    gillie, desktop, code, phone, model, push_service
):
    gillie.env["GILLIE_PUSH_SERVICE"] = desktop.env["GILLIE_PUSH_SERVICE"] = push_service.url
    laptop = gillie.serve()
    phone.context.add_init_script(push_service.script())
    pair(phone, code).go("settings")
    phone.field("Notify me on this device").click()
    phone.sees("Saved")

    desktop.json("device", "join", gillie.json("device", "invite")["code"], "--name", "desktop")
    other = desktop.serve()
    eventually(lambda: other.http.post("/api/outbox/test") and push_service.taken)
    assert notifications_after(phone, push_service.taken[0])[0][0] == "A test from Gillie"

    for name in ("desktop", "laptop"):
        phone.page.reload()
        choice = phone.page.locator(".choice label", has_text=name)
        choice.click()
        expect(choice).to_contain_text("In use")

    phone.go("chat")
    phone.say("to the laptop")
    phone.sees("OK.")
    laptop.kill()
    phone.say("into the void")
    expect(phone.page.get_by_role("alert")).to_contain_text("it may have arrived", timeout=A_FAIL_OVER)
    expect(phone.box).to_have_value("into the void")
    other.http.delete("/api/devices/laptop").raise_for_status()  # so the desktop's key changes
    model.say("The desktop here.")
    phone.press("Send")
    phone.sees("The desktop here.")

    other.http.delete("/api/devices/pixel").raise_for_status()
    phone.sees("This phone was removed from your devices")
    assert phone.page.evaluate(_KEYS) == []
    assert phone.page.evaluate("Object.keys(localStorage)") == []


def test_it_waits_for_a_computer_and_for_the_network(gillie, code, phone):
    phone.context.add_init_script(_LIKE_SAFARI + _A_CAMERA % json.dumps(code))
    phone.page.goto(phone.address)
    phone.press("Scan the QR code")
    expect(phone.field("Pairing link")).to_have_value(code)
    assert phone.page.evaluate("camera.active") is False
    phone.press("Pair")
    phone.sees("None of your computers is online.")
    assert phone.page.evaluate(_KEYS) == [["Ed25519", False], ["AES-KW", False]]
    daemon = gillie.serve()
    installed(phone).sees("Your day starts here")

    phone.context.set_offline(True)
    phone.page.reload()
    phone.sees("This is the brief as it was at")
    phone.go("chat")
    phone.say("from a tunnel")
    phone.sees("Will be sent when Gillie is back")
    phone.context.set_offline(False)
    phone.sees("OK.")
    assert [run["request"] for run in daemon.get("/api/runs")] == ["from a tunnel"]


def test_letters_that_come_twice_or_changed_garble_nothing(gillie, code, phone, model, hold):
    daemon = gillie.serve()
    phone.context.add_init_script(_MEDDLING)
    pair(phone, code)
    model.say(Say("Once only", hold=hold))
    phone.say("first")
    expect(phone.transcript.locator(".markdown")).to_have_text(["Once"])
    phone.page.evaluate("window.spoil = true")
    hold.set()
    eventually(lambda: not phone.page.evaluate("window.spoil"))
    phone.say("second")
    expect(phone.transcript.locator(".markdown")).to_have_text(["Once only", "OK."])
    assert [run["request"] for run in daemon.get("/api/runs")] == ["second", "first"]


def test_a_wrong_code_or_a_plain_page_says_what_to_do(visit, relay, phone):
    phone.page.goto(phone.address)
    for wrong, advice in {
        "hello": "isn’t a pairing link",
        f"{relay.url}/#pair=c{'a' * 26}": "is for a computer",
        f"https://other.example/#pair=p{'a' * 26}": "Open it at https://other.example",
        f" {relay.url}/#pair=p{'a' * 26} ": "used or has expired",
    }.items():
        phone.field("Pairing link").fill(wrong)
        phone.press("Pair")
        phone.alerts(advice)
    assert phone.audit() == []
    plain = visit(None, address=f"http://{LAN_NAME}:{relay.port}", locale="zh-CN")
    plain.page.goto(plain.address)
    plain.sees("请用中继的 https 地址打开")
