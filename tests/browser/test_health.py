"""The health check's page, and its check of the app itself."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from gillie.server.tokens import sign_in_link
from tests.support.doctor import checks, install_a_copy, says, without_a_browser
from tests.support.product import eventually
from tests.support.scripted import Say


@pytest.fixture
def script(browser, gillie, tmp_path):  # asking for `browser` builds the app
    """The one that starts the app, in a copy of the package."""
    static = install_a_copy(gillie, tmp_path) / "server" / "static"
    return static / re.search(r'type="module".* src="/(.+?)"', (static / "index.html").read_text())[1]


def test_a_headless_browser_sees_a_blank_app_and_then_a_mended_one(gillie, script, model):
    good = script.read_bytes()
    script.write_bytes(b"throw new Error('broken');\n" + good)
    says(checks(gillie)["app"], "failed", "blank", "install Gillie again")
    script.write_bytes(good)
    says(checks(gillie)["app"], "ok", "headless")
    # What was proven of other bytes counts for nothing. This fault throws no error.
    [style] = script.parent.glob("index-*.css")
    style.write_bytes(style.read_bytes() + b"#app{opacity:0}")
    says(checks(gillie)["app"], "failed", "blank")
    assert (model.requests, gillie.json("log")) == ([], [])


def test_a_missing_file_needs_no_browser(gillie, script, tmp_path):
    without_a_browser(gillie, tmp_path)
    for path in (script, *script.parent.glob("Settings-*.js"), script.parents[1] / "index.html"):
        shutil.move(path, tmp_path / "aside")
        says(checks(gillie)["app"], "failed", path.name)
        shutil.move(tmp_path / "aside", path)


def test_the_owners_own_browser_is_evidence_too(gillie, script, visit, tmp_path):
    def app_is(state):
        return eventually(lambda: (found := checks(gillie)["app"])[0] == state and found)

    without_a_browser(gillie, tmp_path)
    good, daemon = script.read_bytes(), gillie.serve()
    daemon.http.post(
        "/api/doctor/sighting", json={"script": "/assets/old.js", "drawn": True}
    ).raise_for_status()
    says(checks(gillie)["app"], "unknown", "opens it")

    script.write_bytes(b"throw new Error('broken');")
    blank = visit(daemon)
    blank.page.goto(sign_in_link(daemon.url, daemon.token))
    says(app_is("failed"), "failed", "stayed blank")
    assert blank.faults.pop() == "exception: broken"

    script.write_bytes(good)
    says(checks(gillie)["app"], "unknown")
    visit(daemon).sign_in()
    says(app_is("ok"), "ok", "your browser")


def test_the_page_checks_tries_the_model_on_request_and_saves_a_report(gillie, visit, model, tmp_path):
    without_a_browser(gillie, tmp_path)
    daemon = gillie.serve()
    app = visit(daemon).sign_in()
    app.go("settings/health")
    row = app.page.locator("[data-check=model]")
    expect(row).to_contain_text("Unknown")
    assert model.requests == []

    model.say(Say(status=401, error={"message": "<b>Incorrect</b> API key"}))
    app.press("Try the model")
    expect(row).to_contain_text("Failed")
    expect(app.page.locator("main li").first).to_have_attribute("data-check", "model")
    app.press("Try the model")
    expect(row).to_contain_text("answered in")
    assert len(model.requests) == 2

    app.page.get_by_text("Earlier changes").click()
    expect(app.page.locator("details li", has_text="Failed")).to_contain_text("key")
    assert app.audit() == []

    app.press("Send me a message")
    eventually(lambda: [each["title"] for each in daemon.get("/api/outbox")] == ["A test from Gillie"])
    with app.page.expect_download() as saved:
        app.press("Save a report")
    report = json.loads(saved.value.path().read_text())
    assert [each["state"] for each in report["changes"] if each["check"] == "model"] == ["ok", "failed"]


def test_the_usual_findings_and_a_refused_key_are_in_chinese(gillie, visit, model, tmp_path):
    without_a_browser(gillie, tmp_path)
    app = visit(gillie.serve(), locale="zh-CN").sign_in()
    model.say(Say(status=401, error={"message": "Incorrect API key"}))
    app.say("你好")
    app.sees("需要 API 密钥")
    app.go("settings/health")
    for check in ("journal", "disk", "model", "memory", "undo", "outbox"):
        detail = app.page.locator(f"[data-check={check}] small").first
        expect(detail).to_contain_text(re.compile("[一-鿿]"))
