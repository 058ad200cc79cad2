"""Putting things into a daemon's memory, as its owner and its model do."""

from tests.support.scripted import call


def add(daemon, text, **more):
    return daemon.http.post("/api/memory/facts", json={"text": text, **more}).raise_for_status().json()


def tell(daemon, model, said, text, conversation="main", **more):
    """The owner says something, and the model remembers it. Gives the run."""
    model.say(call("remember", text=text, **more), "Noted.")
    return daemon.settled(daemon.send(said, conversation))


def overhear(daemon, model, site, *texts):
    """The model remembers these after reading a page, which leaves them unconfirmed."""
    site.page("/", "Some page")
    side = daemon.http.post("/api/conversations", json={"name": "Reading"}).json()["id"]
    model.say(call("fetch", url=f"{site.url}/"), [call("remember", text=text) for text in texts], "Read.")
    run = daemon.settled(daemon.send(f"Read {site.url}/", side))
    assert run["status"] == "done"


def facts(daemon, note="MEMORY.md"):
    return {line["text"]: line for line in daemon.get(f"/api/memory/notes/{note}")["lines"] if line["fact"]}


def row(app, text):
    return app.page.locator(".known", has_text=text)
