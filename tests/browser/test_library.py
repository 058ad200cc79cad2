import gzip
import re

from playwright.sync_api import expect

from tests.browser.memories import add, facts, overhear, row, tell
from tests.support.browser import ROOT
from tests.support.product import eventually

WORDS = "What to remember"


def follow(app, name):
    app.page.get_by_role("link", name=name).first.click()


def test_the_first_load_is_small_and_the_library_comes_when_it_is_opened(visit, daemon):
    app, fetched = visit(daemon), []
    app.page.on("request", lambda request: fetched.append(request.url.rpartition("/")[2]))
    app.sign_in().sees("What can I do for you?")
    static = ROOT / "src" / "gillie" / "server" / "static"
    files = [static / "index.html", *(each for each in (static / "assets").iterdir() if each.name in fetched)]
    assert 50_000 < sum(len(gzip.compress(each.read_bytes())) for each in files) < 150_000
    assert not any(b"Why do you believe" in each.read_bytes() for each in files)

    app.page.route("**/assets/Library*.js", lambda route: route.abort())
    follow(app, "Library")
    app.alerts("reload the app")
    app.page.unroute_all()
    app.faults[:] = [fault for fault in app.faults if "Failed to load" not in fault]
    app.press("Reload")
    app.sees("About me")


def test_a_fact_is_added_edited_removed_and_put_back_by_keyboard(app, daemon, gillie):
    app.go("library/note/MEMORY.md")
    app.sees("Say “remember that…” in the chat")
    keys = app.page.keyboard
    app.button("Add a fact").press("Enter")
    keys.type("The bins go out on <b>Monday</b>")
    app.button("Save").press("Enter")
    expect(row(app, "<b>Monday</b>")).to_contain_text("Yours")
    expect(app.button("Add a fact")).to_be_focused()

    row(app, "bins").get_by_role("button", name="Edit").press("Enter")
    expect(app.field(WORDS)).to_be_focused()
    app.page.get_by_text("Limit it to a topic").click()
    app.fill({WORDS: "The bins go out on Tuesday", "Only for": "home", "Last day": "2099-01-31"})
    app.press("Save")
    expect(row(app, "Tuesday").locator(".badge")).to_have_text(["Only for home", "Until 31 Jan 2099"])
    expect(row(app, "Tuesday").locator(".words")).to_have_text("The bins go out on Tuesday")
    assert "Tuesday (only in: home) (until 2099-01-31)" in (gillie.home / "memory" / "MEMORY.md").read_text()

    keys.press("Tab")
    keys.press("Enter")
    expect(row(app, "bins")).to_have_count(0)
    assert facts(daemon) == {}
    expect(app.button("Undo")).to_be_focused()
    keys.press("Enter")
    app.sees("The fact is back.")
    expect(row(app, "Tuesday")).to_be_visible()


def test_a_refused_fact_stays_in_its_form(app, daemon):
    app.go("library/note/USER.md")
    app.press("Add a fact")
    for text, reason in {"My password is hunter2!": "looks like a password", "x" * 2_001: "split it"}.items():
        app.fill({WORDS: text})
        app.press("Save")
        app.alerts(reason)
        expect(app.field(WORDS)).to_have_value(text)
    assert facts(daemon, "USER.md") == {}


def test_people_projects_and_diary_days_get_notes_of_their_own(app, daemon):
    for adder, name in {"Add a person": "bell hooks", "Add a project": "新厨房"}.items():
        app.go("library")
        app.press(adder)
        app.fill({"Name": "?!", WORDS: f"A first word on {name}"})
        app.press("Save")
        app.alerts("choose another")
        app.fill({"Name": name})
        app.press("Save")
        expect(app.page.get_by_role("heading", level=1)).to_have_text(name)
        expect(row(app, "A first word")).to_be_visible()
    app.go("library")
    app.press("Add to today")
    app.fill({WORDS: "It snowed"})
    app.press("Save")
    app.page.locator(".section", has_text="Diary").get_by_role("link").click()
    expect(row(app, "It snowed")).to_be_visible()
    notes = [each["note"] for each in daemon.get("/api/memory/notes")]
    assert notes[-2:] == ["people/bell-hooks.md", "projects/新厨房.md"]


def test_a_long_diary_comes_with_its_last_month_and_the_rest_on_request(app, daemon):
    for day in [*(f"2020-01-{number:02}" for number in range(1, 32)), "2020-02-01", "2020-02-02"]:
        fact = {"text": "It snowed", "note": f"diary/{day}.md"}
        daemon.http.post("/api/memory/facts", json=fact).raise_for_status()
    app.go("library")
    days = app.page.locator(".section", has_text="Diary").get_by_role("link")
    app.press("Show more (25)")
    expect(days).to_have_count(31)
    app.press("Show earlier days")
    expect(days).to_have_count(33)


def test_a_page_follows_changes_from_elsewhere_and_keeps_what_is_typed(app, daemon, gillie):
    fact = add(daemon, "The car is blue")
    app.go("library/note/MEMORY.md")
    row(app, "blue").get_by_role("button", name="Edit").click()
    app.fill({WORDS: "The car is green, and"})
    with (gillie.home / "memory" / "MEMORY.md").open("a") as file:
        file.write("## Garden\n<!-- my own\nremark -->\n* The hedge is beech\n")
    expect(row(app, "beech")).to_be_visible()
    expect(app.page.locator(".kept")).to_have_text(["Garden"])

    daemon.http.patch(f"/api/memory/facts/{fact['id']}", json={"text": "The car is red"})
    app.sees("changed while you typed, to “The car is red”")
    daemon.http.delete(f"/api/memory/facts/{fact['id']}")
    app.sees("Saving adds your words as a new one")
    app.page.keyboard.type(" old")
    app.press("Save")
    expect(row(app, "The car is green, and old")).to_be_visible()
    assert list(facts(daemon)) == ["The hedge is beech", "The car is green, and old"]


def test_editing_as_text_shows_no_comments_and_loses_no_concurrent_change(app, daemon, model):
    add(daemon, "The car is blue")
    tell(daemon, model, "Our cat is called Tig", "The cat is called Tig")
    app.go("library/note/MEMORY.md")
    follow(app, "Edit as text")
    sheet = app.field("Memory")
    expect(sheet).to_have_value("# Memory\n\n- The car is blue\n- The cat is called Tig\n")
    typed = "# Memory\n\n- The cat is called Tig\n- The van is white"
    sheet.fill(typed)
    add(daemon, "The hedge is beech")
    app.sees("Saving keeps that change and yours")
    app.go("library")
    app.sees("Housekeeping")
    app.page.go_back()
    expect(sheet).to_have_value(typed)

    app.press("Save")
    expect(row(app, "beech")).to_be_visible()
    authors = {text: fact["author"] for text, fact in facts(daemon).items()}
    assert authors == {
        "The cat is called Tig": "model",
        "The van is white": "owner",
        "The hedge is beech": "owner",
    }


def test_why_tells_the_model_the_message_and_what_was_replaced(app, daemon, model):
    tell(daemon, model, "We meet at the Swan", "The club meets at the Swan")
    old = facts(daemon)["The club meets at the Swan"]["id"]
    run = tell(daemon, model, "We moved to the Crown", "The club meets at the Crown", replaces=old)
    app.go("library/note/MEMORY.md")
    follow(app, "at the Crown")
    expect(app.page.locator("dl")).to_contain_text(re.compile("Noted by Gillie.*scripted.*90%"))
    expect(app.page.locator(".section", has_text="Learnt from")).to_contain_text("We moved to the Crown")
    expect(app.page.get_by_role("link", name="Open its run")).to_have_attribute("href", re.compile(run["id"]))

    app.page.locator(".section", has_text="It replaced").get_by_role("link").click()
    app.sees("another fact took its place")
    app.page.locator(".section", has_text="Replaced by").get_by_role("link").click()
    app.press("Confirm")
    app.sees("confirmed by you")
    assert facts(daemon)["The club meets at the Crown"]["confirmed"]


def test_history_comes_in_pages_and_undoes_a_change(app, daemon):
    app.go("library/history")
    app.sees("No changes yet")
    first = add(daemon, "The car is blue")
    daemon.http.patch(f"/api/memory/facts/{first['id']}", json={"text": "The car is red"})
    for number in range(30):
        add(daemon, f"Shelf {number} is full", note="projects/shed.md")
    app.sees("Shelf 29")
    follow(app, "Older changes")
    expect(app.page.locator(".change")).to_have_count(2)
    expect(app.page.locator(".change del")).to_have_text("The car is blue")
    app.press("Undo")  # the only one, since the edit overtook the addition
    app.sees("Undone")
    assert list(facts(daemon)) == ["The car is blue"]


def test_proposals_and_unconfirmed_facts_are_reviewed(app, daemon, model, new_site):
    app.go("library/review")
    app.sees("Nothing waits for you")
    mine = add(daemon, "The club meets at the Swan")
    tell(daemon, model, "We moved", "The club meets at the Crown", replaces=mine["id"])
    add(daemon, "The road is closed (until 2020-01-01)")
    overhear(daemon, model, new_site(), "Parking is free", "Dogs are welcome", "Cards get refused")
    app.go("library")
    follow(app, "5 waiting")

    app.page.locator(".option", has_text="Swan").get_by_role("button", name="Keep this one").click()
    app.sees("4 things wait")
    app.page.get_by_role("group", name="Its last day has passed").get_by_role(
        "button", name="Leave it"
    ).click()
    row(app, "Parking").get_by_role("button", name="Confirm").click()
    app.press("Confirm these 2")
    app.sees("Nothing waits for you")
    kept = facts(daemon)
    assert "The club meets at the Crown" not in kept
    assert (len(kept), [text for text in kept if kept[text]["unconfirmed"]]) == (5, [])


def test_search_finds_facts_and_messages_and_is_kept_on_the_way_back(app, daemon, model):
    add(daemon, "The ferry leaves at nine")
    run = daemon.settled(daemon.send("Is the ferry running today?"))
    eventually(lambda: len(daemon.get("/api/memory/search?q=ferry")) > 1)
    app.go("library")
    box = app.page.get_by_role("searchbox")
    box.fill("zeppelin")
    app.sees("Nothing matches")
    box.fill("ferry")
    expect(row(app, "leaves at nine")).to_contain_text("Memory")
    expect(app.page.locator(".entry", has_text="running today")).to_contain_text("You · Main conversation")
    follow(app, "Open its run")
    expect(app.page).to_have_url(re.compile(run["id"]))
    app.page.go_back()
    expect(box).to_have_value("ferry")


def test_the_agent_is_named_at_first_run_and_renamed_in_the_library(app, daemon, gillie):
    expect(app.box).to_be_focused()  # nothing has to be answered first
    app.fill({"What would you like to call me?": "M" * 41})
    app.press("Save")
    app.alerts("choose a shorter one")
    app.fill({"What would you like to call me?": "Moss"})
    app.press("Save")
    expect(app.box).to_have_attribute("placeholder", "Message Moss")
    expect(app.page).to_have_title("Moss · Gillie\u2063")
    expect(app.page.locator(".naming")).to_have_count(0)

    app.go("library")
    follow(app, "Who Moss is")
    app.press("Change the name")
    app.fill({"Name": "小苔"})
    app.press("Save")
    app.sees("小苔 is ready")
    soul = gillie.home / "memory" / "SOUL.md"
    soul.write_text(soul.read_text(encoding="utf-8").replace("小苔", "Fern"), encoding="utf-8")
    app.sees("Fern is ready")


def test_skipping_the_name_holds_in_every_browser(app, visit, daemon):
    app.press("Keep “Gillie”")
    expect(app.page.locator(".naming")).to_have_count(0)
    other = visit(daemon).sign_in()
    other.sees("What can I do for you?")
    expect(other.page.locator(".naming")).to_have_count(0)
