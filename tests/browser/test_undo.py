from playwright.sync_api import expect

from tests.support.scripted import call


def outcome(app, target):
    return app.page.locator(".outcomes > li", has_text=target)


def undo(app):
    app.press("Undo")
    app.press("Undo these changes")


def test_one_undo_reverses_file_tools_and_commands_and_survives_a_reload(app, gillie, model):
    (notes := gillie.workspace / "notes.txt").write_text("oats\n")
    model.say(call("list_files"), "Only looked.")
    app.say("look")
    app.sees("Only looked.")
    model.say(
        call("write_file", path="<b>new.txt", content="new"), call("shell", command="echo rye >> notes.txt")
    )
    app.say("change things")

    expect(app.button("Undo")).to_have_count(1)
    app.button("Undo").press("Enter")
    expect(app.page.locator(".undo li")).to_have_text(["<b>new.txt", "notes.txt"])
    app.press("Cancel")
    expect(app.button("Undo")).to_be_focused()
    assert notes.read_text() == "oats\nrye\n"

    undo(app)
    expect(app.page.locator(".outcomes .badge")).to_have_text(["Reversed", "Reversed"])
    expect(outcome(app, "<b>new.txt")).to_contain_text("Removed")
    expect(app.page.get_by_role("group", name="Undone")).to_be_focused()
    assert {path.name: path.read_text() for path in gillie.workspace.glob("*.txt")} == {"notes.txt": "oats\n"}

    app.page.reload()
    expect(app.page.get_by_role("group", name="Undone", exact=True)).to_contain_text("2 changes reversed")
    expect(app.page.get_by_role("button", name="Undo")).to_have_count(0)
    app.go("settings/activity")
    expect(app.page.locator(".page .badge")).to_have_text(["Undone", "Finished"])


def test_a_later_edit_is_overwritten_only_on_request(app, gillie, model):
    model.say([call("write_file", path=name, content="theirs") for name in ("a.txt", "b.txt")])
    app.say("write two")
    expect(app.button("Undo")).to_be_visible()
    (edited := gillie.workspace / "b.txt").write_text("mine")
    undo(app)
    expect(outcome(app, "a.txt")).to_contain_text("Reversed")
    expect(outcome(app, "b.txt")).to_contain_text("Conflict")

    app.page.reload()
    app.sees("1 change reversed · 1 changed since, and left alone")
    expect(app.button("Overwrite the later edit")).to_have_count(0)
    app.press("Undo the rest")
    expect(outcome(app, "b.txt")).to_contain_text("Conflict")
    assert edited.read_text() == "mine"

    app.press("Overwrite the later edit")
    expect(outcome(app, "b.txt")).to_contain_text("The later version is kept as")
    [rescued] = gillie.home.glob("rescued/*/b.txt")
    assert (edited.exists(), rescued.read_text()) == (False, "mine")
    app.page.reload()
    app.sees(f"The later versions are kept in {rescued.parent}")


def test_a_replay_undoes_and_says_what_failed_and_what_is_for_good(app, gillie, daemon, model, new_site):
    site = new_site()
    address = site.page("/a", "hello")
    model.say(
        call("write_file", path="kept.txt", content="one"),
        call("move_file", source="kept.txt", destination="moved.txt"),
        call("write_file", path="other.txt", content="two"),
        call("fetch", url=address),
    )
    daemon.settled(daemon.send(f"file {address}"))
    (gillie.workspace / "moved.txt").unlink()
    app.go("settings/activity")
    app.page.get_by_role("link", name="can be undone").click()
    undo(app)
    expect(outcome(app, site.url)).to_contain_text("Irreversible")
    app.press("Overwrite the later edit")
    expect(outcome(app, "moved.txt")).to_contain_text("Failed")
    expect(outcome(app, "other.txt")).to_contain_text("Reversed")
    expect(app.page.get_by_role("group", name="Partly undone")).to_contain_text("Try again")
    expect(app.page.locator(".steps > li")).to_contain_text(["1 item changed", "Finished", "You undid this"])
