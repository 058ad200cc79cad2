from playwright.sync_api import expect

from tests.support.scripted import call


def rules(daemon):
    return daemon.get("/api/settings")["policy"]["rules"]


def test_a_rule_is_written_takes_effect_and_is_changed_and_removed(app, gillie, daemon, model):
    (gillie.workspace / "taxes").mkdir()
    (gillie.workspace / "taxes" / "due.txt").write_text("a lot")
    app.go("settings/rules")
    app.sees("No rules yet.")
    app.fill({"Tool to try": "Read a file", "Path": "./taxes/due.txt"})
    app.press("Check")
    verdict = app.page.locator(".verdict")
    expect(verdict).to_contain_text("It would go ahead")

    app.press("Add a rule")
    app.page.get_by_role("group", name="Only when").get_by_label("Path").fill("taxes/*")
    app.fill({"Decision": "Deny", "Reason (optional)": "<i>Not</i> my taxes."})
    app.press("Save the rule")
    expect(verdict).to_contain_text("It would be refused")
    expect(verdict).to_contain_text("<i>Not</i> my taxes.")
    model.say(call("read_file", path="./taxes/due.txt"))
    assert [each["outcome"] for each in daemon.settled(daemon.send("read it"))["receipts"]] == ["denied"]

    app.press("Edit")
    app.fill({"Decision": "Ask first"})
    app.press("Save the rule")
    expect(verdict).to_contain_text("Gillie would ask you first")
    assert [rule["arguments"] for rule in rules(daemon)] == [{"path": f"{gillie.workspace}/taxes/*"}]
    app.press("Remove")
    expect(verdict).to_contain_text("It would go ahead")
    assert rules(daemon) == []


def test_editing_keeps_what_the_config_says_and_what_was_typed(visit, gillie):
    gillie.home.mkdir()
    (gillie.home / "config.toml").write_text(
        '[[policy.rules]]\ntool = "*_file"\ndecision = "ask"\narguments = { path = "old/*", odd = "x" }\n'
    )
    daemon = gillie.serve()
    [written] = rules(daemon)
    app = visit(daemon).sign_in()
    app.go("settings/rules")
    app.press("Edit")
    app.fill({"Decision": "Deny"})
    app.press("Save the rule")
    expect(app.button("Edit")).to_be_focused()

    app.press("Add a rule")
    app.fill({"Tool": "Fetch a page", "Decision": "Allow", "Address": "example.test/*"})
    app.press("Save the rule")
    app.alerts("Start the address with https://")
    expect(app.field("Address")).to_have_value("example.test/*")
    app.fill({"Address": "https://example.test/*"})
    app.press("Save the rule")
    expect(app.button("Edit")).to_have_count(2)
    added = {
        "tool": "fetch",
        "decision": "allow",
        "arguments": {"url": "https://example.test/*"},
        "reason": "",
    }
    assert rules(daemon) == [written | {"decision": "deny"}, added]

    daemon.http.patch("/api/settings", json={"policy.rules": [added]}).raise_for_status()
    app.button("Remove").first.click()
    app.alerts("changed or removed elsewhere")
    assert rules(daemon) == [added]


def test_what_would_happen_takes_any_arguments_and_runs_nothing(app, daemon):
    app.go("settings/rules")
    verdict = app.page.locator(".verdict")
    app.fill({"Command": "touch made"})
    app.press("Check")
    expect(verdict).to_contain_text("It would go ahead")
    app.field("Outside the sandbox").check()
    expect(verdict).to_have_count(0)
    app.press("Check")
    expect(verdict).to_contain_text("with your full power")

    app.fill(
        {"Tool to try": "Fetch a page", "Address": "https://example.test/a", "Headers (optional)": "Accept"}
    )
    app.press("Check")
    app.alerts("Write “Accept” as name: value.")
    app.fill({"Headers (optional)": "Accept: text/plain", "Part (optional)": "two"})
    app.press("Check")
    app.alerts("part")
    app.fill({"Part (optional)": "2"})
    app.field("Your private data").check()
    app.press("Check")
    for words in (
        "would ask you first",
        "I composed this address",
        "fetch any page of “https://example.test”",
    ):
        expect(verdict).to_contain_text(words)
    assert daemon.get("/api/state")["cursor"] == 0
