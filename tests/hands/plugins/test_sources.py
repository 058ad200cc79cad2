"""A plugin's source, from the manual's example."""

import contextlib
import json
import sys

import pytest

from gillie.core.errors import GillieError
from gillie.desk import plugins
from gillie.desk import sources as desk
from gillie.hands.plugins import finding, loading
from tests.support.plugins import Parcels, install
from tests.support.scripted import call

MOODS = """
import os
from datetime import UTC, datetime

from gillie import Plugin, Source, ToolError

plugin = Plugin("Reads moods", labels=["health"], source="Moods")


@plugin.source
class Moods(Source):
    fields, secrets = {"how": "How"}, {"key": "Key"}

    async def read(self, cursor):
        os.write(1, b"noise\\n")
        match self.values["how"]:
            case "refuses":
                raise ToolError(f"No use for {self.values['key']}")
            case "breaks":
                raise KeyError("a diagnosis")
            case "objects":
                return [object()]
            case "nothing":
                return None
        when = datetime(2020, 1, 2, tzinfo=UTC)
        mood = {"id": len(cursor), "title": f"Calm {len(cursor)}", "text": self.values["key"], "time": when}
        return {"items": [mood], "cursor": cursor + "+"}
"""
KEY = 'the "moods" key'


@pytest.fixture
def parcels():
    with contextlib.closing(Parcels()) as service:
        yield service


@pytest.fixture
async def moods(kernel, tmp_path, monkeypatch):
    install(tmp_path / "site", "moods", MOODS)
    monkeypatch.syspath_prepend(tmp_path / "site")
    await plugins.enable(kernel.app, "moods", plugins.declared("moods")["token"])

    async def add(**options):
        new = desk.New(kind="plugin", location="moods", options=options)
        return await desk.add(kernel.app, desk.plan(kernel.app, new), KEY)

    yield add
    sys.modules.pop("gillie_moods", None)


@pytest.mark.timeout(300)
def test_it_is_read_only_while_its_plugin_is_enabled_and_says_how_it_stands(gillie, parcels, tmp_path):
    def stands(status=1):
        [source] = gillie.json("sync", status=status)
        return f"{source['state']}: {source['detail']}"

    gillie.env |= {"PYTHONPATH": str(tmp_path / "site"), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    install(tmp_path / "site", "parcels", Parcels.SOURCE)
    adding = ("source", "add", "plugin", "parcels", "--option", f"server={parcels.url}")
    assert "No plugin called parcels is on" in gillie.run(*adding, stdin=parcels.token).stderr
    assert "Source: Parcels" in gillie.run("plugin", "enable", "parcels").stderr
    added = gillie.json(*adding, stdin=parcels.token)
    assert (added["name"], added["kind"], added["state"], added["items"]) == ("parcels", "plugin", "fresh", 1)

    parcels.token = "another"
    assert stands() == "unauthorized: Its plugin says: The token was refused."
    asked = len(parcels.requests)
    gillie.run("plugin", "disable", "parcels")
    assert stands().startswith("unavailable: No plugin called parcels is on")
    assert len(parcels.requests) == asked
    assert [each["title"] for each in gillie.json("source", "read", "door")] == ["Delivered next door"]


async def test_the_model_reads_it_with_the_declared_labels_and_without_its_secret(kernel, model, moods):
    source = await moods(how="well")
    for _ in range(2):
        await kernel.app.sources.syncing.start(source)
    plugins.disable(kernel.app, "moods")
    model.say(call("read_source", query="calm"), "Calm.")
    await kernel.ask("How was I?")
    shown = model.requests[-1]["messages"][-1]["content"]
    assert [line for line in shown.splitlines() if line.startswith("moods, 2020-01-0")] == [
        f"moods, 2020-01-02 01:00: Calm {number} | [secret]" for number in range(2)
    ]
    [receipt] = kernel.app.journal.select("type = 'call.receipt'")
    assert receipt.labels == {"private", "untrusted", "health"}
    assert json.dumps(KEY)[1:-1] not in json.dumps(model.requests)


async def test_a_form_that_is_wrong_or_a_read_that_fails_is_refused_with_its_cause(kernel, moods):
    for options, cause in [
        ({}, r"Moods needs the option how \(How\)"),
        ({"how": "well", "why": "so"}, "no option why: it has how"),
        ({"how": "refuses"}, r"Its plugin says: No use for \[secret\]\.$"),
        ({"how": "breaks"}, "Its plugin raised KeyError: check"),
        ({"how": "objects"}, "what JSON cannot hold"),
        ({"how": "nothing"}, "Its output cannot be read"),
    ]:
        with pytest.raises(GillieError, match=cause):
            await moods(**options)
    assert kernel.app.sources.all() == []


@pytest.mark.parametrize(
    ("number", "old", "new", "cause"),
    [
        (1, ', source="Parcels"', "", "must come together"),
        (2, "@plugin.source\n", "", "must come together"),
        (3, "async def read", "async def fetch", "with an async read"),
        (4, '{"token"', '{"server"', "different names"),
        (5, '{"token"', '{"pin": "PIN", "token"', "one secret at most"),
        (6, '"Token"', "None", "should have a label"),
    ],
)
def test_a_source_that_is_undeclared_or_incomplete_is_refused(tmp_path, monkeypatch, number, old, new, cause):
    install(tmp_path, f"parcels{number}", Parcels.SOURCE.replace(old, new))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(finding.Broken, match=cause):
        loading.offered_by(finding.installed()[f"parcels{number}"])
