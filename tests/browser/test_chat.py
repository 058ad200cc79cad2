import json

from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.scripted import Say, call

_TRANSFER = """([kind, name]) => {
    const data = new DataTransfer();
    data.items.add(new File([`bytes of ${name}`], name));
    const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    const event = kind === "drop" ? new DragEvent(kind, options) : new ClipboardEvent(kind, options);
    document.getElementById("composer").dispatchEvent(event);
}"""


def test_a_reply_streams_and_is_shown_once(app, model, hold):
    model.say(Say("Good **morning** to you", hold=hold))
    app.box.fill("hello")
    app.box.press("Enter")
    replies = app.transcript.locator(".reply .markdown")
    expect(replies).to_have_text(["Good"])
    app.is_("working")

    app.page.reload()
    expect(replies).to_have_text(["Good"])

    hold.set()
    app.is_("idle")
    expect(replies).to_have_text(["Good morning to you"])
    expect(replies.locator("strong")).to_have_text("morning")
    expect(app.page.locator(".chat > [aria-live]")).to_contain_text("to you")


def test_enter_does_not_send_with_shift_or_while_composing(app, daemon):
    app.box.fill("ni")
    app.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    app.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    app.box.press("Shift+Enter")
    app.box.press_sequentially("hao")
    app.box.press("Enter")
    app.sees("OK.")
    assert [run["request"].split() for run in daemon.get("/api/runs")] == [["ni", "hao"]]


def test_a_message_during_a_run_steers_it(app, daemon, model, hold):
    model.say(Say("Planning for Friday", hold=hold), "Saturday it is.")
    app.say("plan a walk")
    app.sees("Planning")
    app.say("make it Saturday")
    expect(app.transcript.locator(".owner:not(.pending)")).to_have_count(2)
    hold.set()
    app.sees("Saturday it is.")
    assert "make it Saturday" in json.dumps(model.requests[-1])
    assert len(daemon.get("/api/runs")) == 1


def test_a_stopped_run_looks_unfinished(app, model, hold):
    model.say(Say("Once upon a time", hold=hold))
    app.say("tell a story")
    app.sees("Once")
    app.press("Stop")
    expect(app.page.locator(".unfinished")).to_contain_text("Stopped")
    expect(app.button("Stop")).to_have_count(0)
    expect(app.button("Try again")).to_have_count(0)


def test_a_run_that_no_model_answered_can_be_tried_again(app, model):
    model.say(Say(status=401, error={"message": "Incorrect API key"}), "Here I am.")
    app.say("hello")
    expect(app.page.locator(".unfinished")).to_contain_text("Not finished")
    app.press("Try again")
    app.sees("Here I am.")
    expect(app.button("Try again")).to_have_count(0)
    expect(app.transcript.locator(".owner")).to_have_count(1)


def test_a_call_shows_its_receipt_whatever_the_model_says(app, gillie, model):
    (gillie.workspace / "walk.txt").write_text("Meet at the bridge")
    model.say(
        [call("read_file", path="walk.txt"), call("read_file", path="missing.txt")],
        "I have saved everything.",
        call("write_file", path="plan.txt", content="bridge"),
    )
    app.say("read them")
    expect(app.call("walk.txt").locator(".state")).to_have_text("Done")
    expect(app.call("missing.txt").locator(".state")).to_have_text("Failed")
    expect(app.transcript.locator(".note")).to_have_text("Nothing was changed or sent in this run.")

    app.call("walk.txt").locator("summary").click()
    for words in ("Pathwalk.txt", "Meet at the bridge", "Why allowedIt only reads."):
        expect(app.call("walk.txt")).to_contain_text(words)

    app.say("now write it")
    expect(app.call("plan.txt").locator(".state")).to_have_text("Verified")


def test_a_choice_answers_a_question(app, model):
    model.say(call("ask_owner", question="Tea or coffee?", choices=["Tea", "Coffee"]), "Kettle is on.")
    app.say("make me a drink")
    app.sees("Tea or coffee?")
    app.is_("waiting")
    app.press("Tea")
    app.sees("Kettle is on.")
    assert model.requests[-1]["messages"][-1]["content"].startswith("Tea")
    expect(app.button("Coffee")).to_have_count(0)


def test_files_are_attached_by_button_drop_and_paste(app, gillie, model):
    with app.page.expect_file_chooser() as chooser:
        app.press("Attach files")
    picked = [
        {"name": name, "mimeType": "text/plain", "buffer": b"picked"}
        for name in ("账单 #1&2.txt", "oops.txt")
    ]
    chooser.value.set_files(picked)
    app.page.evaluate(_TRANSFER, ["drop", "dropped.txt"])
    app.page.evaluate(_TRANSFER, ["paste", "pasted.txt"])
    app.press("Remove oops.txt")
    expect(app.page.locator(".composer .chip")).to_have_count(3)

    app.press("Send")
    app.sees("OK.")
    assert {path.name: path.read_text() for path in gillie.workspace.rglob("*.txt")} == {
        "账单 #1&2.txt": "picked",
        "dropped.txt": "bytes of dropped.txt",
        "pasted.txt": "bytes of pasted.txt",
    }
    assert "pasted.txt" in json.dumps(model.requests[-1])


def test_a_file_past_the_limit_is_refused_before_it_is_sent(app, daemon, tmp_path):
    with (huge := tmp_path / "film.mov").open("wb") as file:
        file.truncate(daemon.get("/api/state")["limits"]["attachment_bytes"] + 1)
    app.page.locator("[type=file]").set_input_files(huge)
    expect(app.page.get_by_role("alert")).to_contain_text("film.mov is larger than")
    expect(app.button("Send")).to_be_disabled()


def test_a_side_conversation_keeps_its_own_messages_and_draft(visit, daemon):
    app = visit(daemon, **PHONE).sign_in()
    app.box.fill("half a thought")
    app.press("Menu")
    app.press("New side conversation")
    app.page.get_by_label("What is it about?").fill("Trip / 旅行")
    app.press("Start")
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Trip / 旅行")
    expect(app.box).to_have_value("")
    app.say("book a train")
    app.sees("OK.")

    app.press("Menu")
    app.page.get_by_role("link", name="Main conversation").click()
    expect(app.box).to_have_value("half a thought")
    app.sees("What can I do for you?")


def test_activity_shows_older_runs_on_demand(visit, daemon):
    for number in range(31):
        daemon.settled(daemon.send(f"message {number}"))
    app = visit(daemon).sign_in("settings/activity")
    app.press("Show older")
    expect(app.page.locator("a.row .title")).to_have_text([f"message {n}" for n in reversed(range(31))])


def test_an_old_conversation_is_reached_by_its_address_and_from_the_menu(app, daemon):
    ids = [
        daemon.http.post("/api/conversations", json={"name": f"Topic {n}"}).json()["id"] for n in range(23)
    ]
    menu = app.page.get_by_role("navigation", name="Menu")
    app.go(f"chat/{ids[0]}")
    app.page.reload()
    expect(menu.get_by_role("link", name="Topic 0", exact=True)).to_have_attribute("aria-current", "page")
    expect(menu.get_by_role("link", name="Topic")).to_have_count(21)

    app.go("chat")
    app.page.reload()
    expect(menu.get_by_role("link", name="Topic")).to_have_count(20)
    app.press("Show earlier conversations")
    expect(menu.get_by_role("link", name="Topic")).to_have_count(23)
    expect(menu.get_by_role("button", name="Show earlier")).to_have_count(0)
