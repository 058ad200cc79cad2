"""Commands in the real sandbox, as the app shows them."""

from playwright.sync_api import expect

from tests.support.scripted import call


def test_a_command_that_reaches_a_new_host_is_held_and_runs_again(app, model, new_site, hold):
    site = new_site()
    address = site.page("/a", "the page", hold=hold)
    model.say(call("shell", command=f"curl -s {address} -o page.txt"), "Got it.")
    app.say("download it")
    for words in (
        "In the sandbox",
        f"Contacts{site.url}",
        "The command tried to reach this.",
        "from the start",
    ):
        expect(app.approval).to_contain_text(words)
    assert site.paths == []

    app.press("Allow once")
    line = app.call("curl")
    expect(line.locator(".state")).to_have_text("Running again")
    hold.set()
    expect(line.locator(".state")).to_have_text("Done")
    line.locator("summary").click()
    for words in (f"Stopped short of {site.url}", f"Reached{site.url}", "Changedpage.txt"):
        expect(line).to_contain_text(words)
    line.get_by_role("link", name="Replay step by step").click()
    expect(app.page.locator(".steps h3")).to_contain_text(["A call was held", "1 item changed", "Finished"])


def test_the_chat_goes_on_while_a_command_is_in_the_background(app, daemon, model, new_site, hold):
    site = new_site()
    daemon.http.post("/api/grants", json={"kind": "fetch", "target": site.url}).raise_for_status()
    command = f"curl -s {site.page('/slow', 'at last', hold=hold)}"
    model.say(call("shell", command=command, background=True), "Started.", "Still here.", "It has ended.")
    app.say("get it")
    app.sees("Started.")
    app.page.reload()
    expect(app.call("curl").locator(".state")).to_have_text("In the background")
    app.sees("You can keep talking.")
    app.say("are you there?")
    app.sees("Still here.")

    hold.set()
    app.sees("It has ended.")
    expect(app.call("curl").locator(".state")).to_have_text("Done")
    app.is_("idle")
    expect(app.button("Undo")).to_have_count(0)
    app.go(f"settings/activity/{daemon.get('/api/runs')[0]['id']}")
    app.sees("A command went to the background")


def test_permissions_say_how_to_get_a_sandbox(visit, gillie, tmp_path):
    gillie.env["PATH"] = str(tmp_path / "no-programs")
    app = visit(gillie.serve()).sign_in()
    app.go("settings/permissions")
    app.sees("Commands have no sandbox")
    app.sees("On Linux, install the package bubblewrap.")


def test_a_sandbox_that_is_off_can_be_switched_on(app, daemon):
    daemon.http.patch("/api/settings", json={"sandbox.enabled": False}).raise_for_status()
    app.go("settings/permissions")
    app.sees("Commands have no sandbox")
    app.press("Switch the sandbox on")
    app.sees("Commands run in a sandbox")
    assert daemon.get("/api/state")["sandbox"]["level"] == "full"


def test_a_folder_and_a_site_are_granted_in_advance(app, daemon, model, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "note.txt").write_text("from the papers")
    app.go("settings/permissions")
    app.press("Allow something in advance")
    app.fill({"Folder": f"{folder}-typo", "For how long": "1 day"})
    app.press("Allow")
    app.alerts("There is no folder")
    expect(app.field("Folder")).to_have_value(f"{folder}-typo")
    app.fill({"Folder": str(folder)})
    app.press("Allow")
    expect(app.page.locator("li", has_text=str(folder))).to_contain_text("until")

    expect(app.button("Allow something in advance")).to_be_focused()
    app.press("Allow something in advance")
    app.fill({"Gillie may": "Download from a site", "Site": "example.test"})
    app.press("Allow")
    app.sees("fetch any page of “https://example.test”")

    model.say(call("shell", command=f"cat {folder}/note.txt"))
    assert daemon.settled(daemon.send("read it"))["status"] == "done"
    assert "from the papers" in model.requests[-1]["messages"][-1]["content"]
