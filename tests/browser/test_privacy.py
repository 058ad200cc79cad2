"""Secrets, routing by label, and who received what."""

from playwright.sync_api import expect

from tests.support.product import eventually
from tests.support.scripted import call

VALUE = "a-planted-test-value"


def test_a_secret_is_added_used_unseen_accounted_for_and_removed(app, daemon, model, new_site):
    site = new_site()
    app.go("settings/secrets")
    app.sees("No secrets yet.")
    app.press("Add a secret")
    app.fill({"Name": "my/token", "Host": "not a host", "Value": VALUE})
    app.press("Save the secret")
    app.alerts("only letters, digits and _")
    app.fill({"Name": "$MY_TOKEN"})
    app.sees("Commands use it as $MY_TOKEN.")
    app.press("Save the secret")
    app.alerts("the one host that it is for")
    app.fill({"Host": site.url})
    app.press("Save the secret")
    app.sees(f"Goes only to 127.0.0.1:{site.port}")

    daemon.http.post("/api/grants", json={"kind": "fetch", "target": site.url}).raise_for_status()
    model.say(call("shell", command=f'echo $MY_TOKEN; curl -s -H "X-Key: $MY_TOKEN" {site.page("/me")}'))
    daemon.settled(daemon.send("sign in"))
    assert [headers["X-Key"] for _, headers, _ in site.requests] == [VALUE]
    app.go("settings/recipients")
    row = app.page.locator(".entry", has_text=site.url)
    expect(row).to_contain_text("Secret: MY_TOKEN")
    row.get_by_role("link").click()
    app.sees("with the secret MY_TOKEN")
    assert VALUE not in app.page.content() + str(model.requests)

    app.go("settings/secrets")
    app.press("Remove")
    app.press("Remove for good")
    app.sees("No secrets yet.")
    assert daemon.get("/api/secrets") == []


def test_a_new_value_does_not_lend_one_of_gillies_own_keys(app, daemon):
    own = {"host": "api.example.test", "lent": False}
    daemon.http.put("/api/secrets/SEARCH_KEY", json={"value": "old-value"} | own).raise_for_status()
    app.go("settings/secrets")
    app.press("Add a secret")
    app.fill({"Name": "SEARCH_KEY", "Host": "new.example.test", "Value": VALUE})
    app.sees("This replaces the SEARCH_KEY")
    app.press("Save the secret")
    expect(app.page.locator(".section", has_text="Gillie’s own keys")).to_contain_text("new.example.test")
    assert daemon.get("/api/secrets") == [{"name": "SEARCH_KEY", "host": "new.example.test", "lent": False}]


def test_a_route_keeps_private_data_on_one_model_and_the_page_shows_it(app, gillie, daemon, model):
    def routes():
        return daemon.get("/api/settings")["models"]["routes"]

    app.go("settings/recipients")
    app.sees("Nothing has been sent yet.")
    app.go("settings/model")
    route = app.page.get_by_role("group", name="Your private data")
    route.get_by_label("Your private data").select_option("only")
    expect(route).to_contain_text("No model is ticked")
    another = route.get_by_label("Another model")
    another.fill("small")
    another.press("Enter")
    app.alerts("Write it as provider:model")
    another.fill("custom:small")
    another.press("Enter")
    expect(route.get_by_label("custom:small")).to_be_checked()
    expect(route.get_by_label("custom:scripted")).not_to_be_checked()
    assert routes() == {"private": ["custom:small"]}

    (gillie.workspace / "diary.txt").write_text("dear diary")
    model.say(call("read_file", path="diary.txt"))
    daemon.settled(daemon.send("read my diary"))
    assert [request["model"] for request in model.requests] == ["scripted", "small"]
    app.page.get_by_role("link", name="See who received what").click()
    expect(app.page.locator(".entry", has_text="custom:small")).to_contain_text("Your private data: 1")
    expect(app.page.locator(".entry", has_text="custom:scripted")).to_contain_text("Nothing labelled")

    app.go("settings/model")
    route.get_by_label("custom:scripted").check()
    route.get_by_label("custom:small").click()
    eventually(lambda: routes() == {"private": ["custom:scripted"]})
    route.get_by_label("Your private data").select_option("any")
    eventually(lambda: routes() == {})
