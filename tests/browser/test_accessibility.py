import pytest
from playwright.sync_api import expect

from tests.browser.memories import add, facts, overhear, tell
from tests.browser.works import fill
from tests.support.browser import DESKTOP, PHONE
from tests.support.scripted import Say, call

LONG = "a-name-with-no-place-to-break-" * 5 + ".txt"
REPLY = (
    f"## Plan\n\nSee [this](https://example.org) and `{LONG}`.\n\n"
    f"| a | b |\n| - | - |\n| {LONG} | 2 |\n\n```\n{LONG}\n```"
)
TOPICS = (
    "model",
    "connections",
    "permissions",
    "rules",
    "secrets",
    "notifications",
    "specialists",
    "activity",
    "recipients",
    "data",
    "limits",
    "search",
    "region",
    "voice",
    "health",
)


in_both_extremes = pytest.mark.parametrize(
    "options",
    [
        PHONE | {"viewport": {"width": 320, "height": 640}, "color_scheme": "light", "locale": "en-US"},
        DESKTOP | {"color_scheme": "dark", "locale": "zh-CN"},
    ],
    ids=["small-light-english", "wide-dark-chinese"],
)


@in_both_extremes
def test_every_page_passes_axe_and_fits_the_screen(visit, daemon, model, options):
    app = visit(daemon, **options).sign_in()
    expect(app.page.locator(".welcome")).to_be_visible()
    expect(app.page.locator("html")).to_have_attribute("lang", options["locale"].removesuffix("-US"))
    assert app.audit() == []

    model.say(call("write_file", path=LONG, content="one\n"), call("read_file", path="none"), REPLY)
    first = daemon.settled(daemon.send(LONG))
    model.say("I have sent it.", Say(status=401, error={"message": "Incorrect API key"}))
    daemon.settled(daemon.send("send it"))
    daemon.settled(daemon.send("and again"))
    rule = {"tool": "fetch", "decision": "deny", "arguments": {"url": f"https://{LONG}"}, "reason": LONG}
    changes = {"mode": "cautious", "policy.rules": [rule], "models.routes": {"health": [f"custom:{LONG}"]}}
    daemon.http.patch("/api/settings", json=changes).raise_for_status()
    secret = {"value": "a-test-value", "host": "api.example.test"}
    daemon.http.put(f"/api/secrets/{'LONG_' * 15}TOKEN", json=secret).raise_for_status()
    model.say([call("write_file", path=LONG, content="two\n"), call("shell", command=f"cat {LONG}")])
    daemon.send("change it")
    expect(app.approval.locator("button:enabled")).to_have_count(4)
    for summary in app.transcript.locator("summary").all():
        summary.click()
    app.approval.get_by_role("radio").last.check()
    app.page.locator(".undo-button").click()
    app.page.locator(".undo .primary").click()
    expect(app.page.locator(".outcomes")).to_be_visible()
    assert app.audit() == []

    for place in ("", *TOPICS, f"activity/{first['id']}"):
        app.go(f"settings/{place}")
        expect(app.page.locator(".page :is(.card, .choice, .empty)").first).to_be_visible()
        expect(app.page.locator(".busy")).to_have_count(0)
        for adder in app.page.locator(".page button:has(.icon-plus)").all():
            adder.click()
        assert (place, app.audit()) == (place, [])


@in_both_extremes
def test_the_library_passes_axe_and_fits_the_screen(visit, daemon, gillie, model, new_site, options):
    app = visit(daemon, **options).sign_in()

    def check(place, *clicks):
        app.go(f"library/{place}")
        for selector in clicks:
            app.page.locator(selector).first.click()
        expect(app.page.locator(".page > :not(.back, .busy, .search)").first).to_be_visible()
        expect(app.page.locator(".busy")).to_have_count(0)
        assert (place, app.audit()) == (place, [])

    for place in ("", "note/SOUL.md", "review", "history", "files", "conversations", "import", "export"):
        check(place)

    daemon.http.put("/api/name", json={"name": LONG[:40]}).raise_for_status()
    mine = add(daemon, f"{LONG} (only in: {LONG}) (until 2020-01-01)")
    add(daemon, "Plays the oboe", person=LONG[:60])
    tell(daemon, model, LONG, f"Not {LONG}", replaces=mine["id"])
    overhear(daemon, model, new_site(), f"{LONG} is outside", "Parking is free")
    (gillie.workspace / f"{LONG}.md").write_text(REPLY)
    theirs = facts(daemon)[f"Not {LONG}"]["id"]
    check("", ".page button:has(.icon-plus)")
    app.page.get_by_role("searchbox").fill(LONG)
    expect(app.page.locator(".entry .links").first).to_be_visible()
    assert app.audit() == []
    for place in ("text/MEMORY.md", f"fact/{theirs}", "review", "history", "files", f"file/{LONG}.md"):
        check(place)
    check("note/MEMORY.md", ".known .icon-pencil", ".known:last-child .icon-trash", ".removal p")
    check(f"forget/fact/{theirs}")
    check(f"forget/fact/{theirs}", "button.danger", "h2.summary")


@in_both_extremes
def test_tasks_passes_axe_and_fits_the_screen(visit, gillie, tmp_path, model, options):
    daemon, items = fill(gillie, tmp_path, model, LONG[:70])
    app = visit(daemon, **options).sign_in()

    def check(place, *clicks):
        app.go(place)
        for selector in clicks:
            app.page.locator(f"main {selector}").first.click()
        expect(app.page.locator("main :is(.card, .told, .empty)").first).to_be_visible()
        expect(app.page.locator("main .busy, .approval button:disabled")).to_have_count(0)
        assert (place, app.audit()) == (place, [])

    check("chat", ".delegation summary", ".told .icon-clock")
    check("tasks", ".approval [type=radio] >> nth=1")
    check("tasks/todos", ".todo .quiet >> nth=1", ".todo:last-child .quiet")
    check("tasks/routines", ".icon-plus", "form summary")
    check("tasks/long", ".icon-plus", ".icon-plus")
    check("tasks/messages")
    check("tasks/spending", "summary")
    for item in items:
        check(f"tasks/{item}")
    check(f"tasks/{items[4]}", ".plan button", "summary")
    check("settings/specialists", ".entry button")
    check("settings/activity")


def test_the_menu_and_a_calls_details_work_by_keyboard(visit, daemon, model):
    app = visit(daemon, viewport=PHONE["viewport"]).sign_in()
    model.say(call("list_files"))
    expect(app.box).to_be_focused()
    keys = app.page.keyboard
    keys.type("look")
    keys.press("Enter")
    app.sees("OK.")
    app.is_("idle")
    for key in ("Shift+Tab", "Shift+Tab", "Enter"):
        keys.press(key)
    app.sees("Why allowed")

    app.button("Menu").press("Enter")
    assert app.audit() == []
    keys.press("Tab")
    keys.press("Tab")
    keys.press("Enter")
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Tasks")
    expect(app.page.get_by_role("dialog")).to_be_hidden()
