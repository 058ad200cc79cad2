import pytest
from playwright.sync_api import expect

from gillie.routines.tools.changes import UNATTENDED
from gillie.sentinel.judge import RESEND
from gillie.sentinel.warnings import CHANGES_AGAIN
from tests.browser.works import configure, earlier, routine, run_routine, with_a_past, writes
from tests.support.browser import ROOT
from tests.support.product import eventually
from tests.support.scripted import Say, call


def history(app):
    return app.page.locator(".occurrence")


def test_a_routine_is_rehearsed_switched_on_run_and_removed(app, daemon, gillie, model):
    (gillie.workspace / "old.txt").write_text("old")
    model.say([writes("new.txt"), call("delete_file", path="old.txt")], "One file is stale.")
    app.go("tasks/routines")
    app.press("Add a routine")
    app.fill({"What it should do": "Tidy up.", "When": "weekdays 8:30", "Name (optional)": "Tidying"})
    expect(app.page.locator(".resolved")).to_contain_text("every weekday at 08:30")
    app.page.get_by_text("Limits, model and tools").click()
    app.fill({"US dollars a run": "0,5"})
    app.field("Rehearse it first").check()
    app.press("Add and rehearse")
    for words in ("Would doCreate new.txt", "Would askDelete old.txt", "One file is stale.", "220 tokens"):
        expect(app.page.locator(".rehearsal")).to_contain_text(words)
    assert [path.name for path in gillie.workspace.glob("*.txt")] == ["old.txt"]
    [made] = daemon.get("/api/routines")
    assert (made["state"], made["dollars"], made["tools"]) == ("off", 0.5, None)

    app.press("Switch on")
    app.sees("Next run")
    model.say("All is **tidy**.")
    app.press("Run now")
    for words in ("Reported", "All is tidy.", "Chat: delivered", "Desktop: unavailable"):
        expect(history(app).first).to_contain_text(words)
    history(app).first.get_by_role("link").click()
    app.sees("It was given this to do")
    app.page.get_by_role("link", name="Routine: Tidying").click()

    app.press("Switch off")
    expect(app.button("Switch on")).to_be_visible()
    app.press("Remove")
    expect(app.button("Cancel")).to_be_focused()
    app.press("Remove it")
    app.sees("No routines yet.")
    app.go(f"tasks/{made['id']}")
    app.sees("It was removed")


def test_a_yes_for_this_routine_is_named_and_new_instructions_void_it(app, daemon, gillie, model):
    configure(daemon, {"mode": "cautious"})
    name = routine(daemon, "Diary")
    model.say(writes("diary.txt"), "Written.")
    run_routine(daemon, name, "waiting")
    expect(app.transcript.locator(".told")).to_contain_text("Create diary.txt")
    expect(app.transcript).not_to_contain_text("gillie approve")
    expect(app.transcript.locator(".call, .approval, .owner, .reply")).to_have_count(0)
    expect(app.page.locator(".sidebar ul").last.get_by_role("link")).to_have_count(1)
    app.sees("An approval is waiting in “Diary”.")

    app.page.get_by_role("link", name="Tasks 1 waiting").click()
    expect(app.approval).to_contain_text("the routine “Diary”")
    app.field("This routine").check()
    app.press("Allow for this routine")
    app.sees("Nothing needs you.")
    eventually((gillie.workspace / "diary.txt").exists)
    for place, words in {"permissions": "Only for the routine “Diary”", "activity": "Routine: Diary"}.items():
        app.go(f"settings/{place}")
        app.sees(words)
        expect(app.page.locator("main")).not_to_contain_text(name)

    app.go(f"tasks/{name}")
    app.press("Edit")
    app.fill({"Name (optional)": "Journal"})
    expect(app.page.get_by_text("Saving this revokes")).to_have_count(0)
    app.press("Save")
    app.sees("Only for the routine “Journal”")
    app.press("Edit")
    app.fill({"What it should do": "Something else."})
    app.sees("Saving this revokes")
    app.press("Save")
    app.sees("None. When it asks")
    assert daemon.get("/api/grants") == []


def test_a_permission_is_revoked_and_a_run_stopped_on_the_routines_page(app, daemon, model, hold):
    configure(daemon, {"mode": "cautious"})
    app.go(f"tasks/{routine(daemon, 'Diary')}")
    model.say(writes("diary.txt"), Say("Still going", hold=hold))
    app.press("Run now")
    app.field("This routine").check()
    app.press("Allow for this routine")
    eventually(lambda: len(model.requests) == 2)
    app.press("Stop this run")
    expect(history(app)).to_contain_text("Stopped")
    app.press("Revoke")
    app.sees("None. When it asks")
    assert daemon.get("/api/grants") == []


def test_the_history_marks_late_and_missed_runs_and_spending_is_by_day(visit, gillie, tmp_path, model):
    name = with_a_past(tmp_path, model)
    daemon = gillie.serve()
    app = visit(daemon, locale="en-US").sign_in()
    app.go(f"tasks/{name}")
    expect(history(app)).to_have_count(4)
    for words in ("Late", "It missed 2 earlier times", "Reported", "$0.002"):
        expect(history(app).first).to_contain_text(words)
    expect(history(app).nth(2)).to_contain_text("Nothing to tell")
    model.otherwise = lambda request: "A parcel has come."
    for _ in range(20):
        run_routine(daemon, name, "reported")
    expect(history(app)).to_have_count(20)
    app.press("Show older")
    expect(history(app)).to_have_count(24)

    app.go("tasks/spending")
    app.field("7 days").check()
    expect(app.page.locator(".bars > div")).to_have_count(7)
    expect(app.page.locator("figcaption")).to_have_text("$0.091in 7 days, $0.061 of it by routines")
    app.page.get_by_text("As a table").click()
    expect(app.page.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(["$0.042", "$0.042"])


def test_the_halt_after_key_errors_waits_until_it_is_resumed(app, daemon, model):
    app.go("tasks")
    name = routine(daemon, "Digest")
    model.otherwise = lambda request: Say(status=401, error={"message": "Incorrect API key"})
    for _ in range(3):
        run_routine(daemon, name, "failed")
    app.sees("Routines are halted, because")
    app.press("Resume routines")
    app.sees("Nothing needs you.")
    assert daemon.get("/api/work")["halted"] is False


def test_one_of_a_thousand_routines_is_found(visit, gillie, tmp_path, model):
    async def live(kernel):
        work = kernel.app.work
        with kernel.app.journal.db.transaction():
            for number in range(1_000):
                state = "off" if number == 7 else "on"
                work.add_routine(
                    work.routines.draft("every year on 1 June", f"Job no. {number}.", state=state)
                )

    earlier(tmp_path, model, live)
    app = visit(gillie.serve()).sign_in()
    app.go("tasks/routines")
    rows = app.page.locator(".row")
    expect(rows).to_have_count(50)
    app.press("Show more (950)")
    expect(rows).to_have_count(250)
    app.fill({"Find a routine": "JOB 123"})
    expect(rows).to_contain_text(["Job no. 123."])
    app.fill({"Find a routine": "", "Show": "Switched off"})
    expect(rows).to_contain_text(["Job no. 7."])
    app.sees("1 of 1,000 routines")


def test_a_webhook_shows_its_key_on_request_and_gets_a_new_one(app, daemon):
    app.go("tasks/routines")
    app.press("Add a routine")
    app.fill({"What it should do": "Note the order.", "Starts": "When another program calls"})
    app.press("Add and switch on")
    app.sees("Hidden")
    path = f"/api/routines/{daemon.get('/api/routines')[0]['id']}/webhook"
    old = daemon.get(path)
    app.sees(old["url"])
    expect(app.page.locator("main")).not_to_contain_text(old["key"])
    app.press("Show the key")
    app.sees(old["key"])
    app.press("New key")
    app.press("Make a new key")
    app.sees("This routine has a new key")
    new = daemon.get(path)["key"]
    assert new != old["key"]
    app.sees(new)


def test_a_watch_is_set_up_in_fields_that_read_back_and_shows_what_it_saw(app, daemon, new_site):
    address = new_site().page(
        "/kettle", "<p>Kettle, price €120.00</p>", Content_Type="text/html; charset=utf-8"
    )
    app.go("tasks/routines")
    app.press("Add a routine")
    fields = {"Address": address, "Below": "100 EUR", "Filters (optional)": "every 2 hours"}
    app.fill({"What it should do": "Tell me.", "Starts": "When a price falls", **fields})
    app.press("Add and switch on")
    expect(app.page.locator(".fact", has_text="Last seen")).to_contain_text("120")
    assert daemon.get("/api/routines")[0]["when"] == f"price at {address} below 100 EUR every 2 hours"

    app.press("Edit")
    for label, value in fields.items():
        expect(app.field(label)).to_have_value(value)
    app.fill({"Starts": "When a file changes", "File or folder": 'bills/to "pay" soon'})
    app.sees("Saving this revokes")
    app.press("Save")
    app.sees('when bills/to "pay" soon changes')


@pytest.mark.parametrize("warning", [UNATTENDED, RESEND, CHANGES_AGAIN])
def test_a_warning_has_chinese_words(warning):
    assert f'"{warning}":' in (ROOT / "web/src/i18n/zh/kernel.ts").read_text(encoding="utf-8")
