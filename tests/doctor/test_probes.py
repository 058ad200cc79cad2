"""Each probe sees the real thing break, says what to do, and sees it mended."""

import json
import shutil
import socket

import pytest

from gillie.core.events import Notice
from gillie.desk.doctor import reindex
from gillie.journal import probes as journal_probes
from gillie.memory.facts import Draft
from gillie.server.rounds import keep_up
from tests.support.doctor import says
from tests.support.scripted import Say, call
from tests.support.sources import Program, connect, sync
from tests.support.work import routine

DAY = 86_400


def everything(app):
    tables = app.journal.db.run(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'doctor%'"
    )
    rows = {name: app.journal.db.run(f"SELECT * FROM {name}") for (name,) in tables}
    return rows, {path: path.read_bytes() for path in app.home.memory.rglob("*")}


async def test_settings(kernel, look):
    kernel.set(mode="cautious")
    good = kernel.app.home.config.read_text()
    kernel.app.home.config.write_text("mode = cautious\n")
    says(await look("settings"), "warning", "line 1", "correct it")
    kernel.app.home.config.write_text(good)
    says(await look("settings"), "ok")


@pytest.mark.parametrize("asked", [True, False])
@pytest.mark.parametrize(
    ("damage", "repair"),
    [
        ("UPDATE contents SET body = body || ' '", "UPDATE contents SET body = trim(body)"),
        ("UPDATE events SET clock = clock + 1", "UPDATE events SET clock = clock - 1"),
        ("UPDATE events SET seq = -seq", "UPDATE events SET seq = -seq"),
    ],
    ids=["content", "envelope", "gone"],
)
async def test_journal(kernel, look, monkeypatch, asked, damage, repair):
    """The daemon reads only a stretch each time, and still comes to every event."""
    monkeypatch.setattr(journal_probes, "STRETCH", 4)
    journal = kernel.app.journal
    for number in range(14):
        journal.append(Notice(text=f"Number {number}"), durable=False)
    for position in range(1, 15):
        journal.db.run(f"{damage} WHERE position = ?", (position,))
        found = [await look("journal", asked=asked) for _ in range(1 if asked else 4)]
        says(found[-1], "failed", "not intact", "gillie restore")
        says(await look("journal", asked=False), "failed")
        journal.db.run(f"{repair} WHERE position = ?", (position,))
        says(await look("journal", asked=asked), "ok")
    for _ in range(5):
        state, detail = await look("journal", asked=False)
        assert (state, int(detail.split()[-3]) <= 8) == ("ok", True)


async def test_backups(kernel, look):
    kernel.app.journal.append(Notice(text="Something to keep"))
    kernel.skipped = 5 * DAY
    says(await look("backups"), "warning", "gillie serve")
    await keep_up(kernel.app)
    says(await look("backups"), "ok")


async def test_vault(kernel, look):
    kernel.app.vault.set("TOKEN", "a value")
    good = kernel.app.home.vault.read_bytes()
    kernel.app.home.vault.write_bytes(good[:-9] + b"x" * 9)
    await kernel.restart()
    says(await look("vault"), "failed", "vault")
    kernel.app.home.vault.write_bytes(good)
    says(await look("vault"), "ok", "1 stored")


@pytest.fixture
def bubblewrap(tmp_path, monkeypatch):
    """The real one, behind a script that adds whatever options the test has last given."""
    if not (real := shutil.which("bwrap")):
        pytest.skip("bwrap is not on PATH")
    script = tmp_path / "bin" / "bwrap"
    script.parent.mkdir()
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("PATH", str(script.parent), prepend=":")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))

    def add(options):
        once = f'[ "$a" = --remount-ro ] && [ -z "$added" ] && added=1 && set -- "$@" {options}'
        script.write_text(f'#!/bin/sh\nfor a; do shift; {once}; set -- "$@" "$a"; done\nexec {real} "$@"\n')
        script.chmod(0o700)

    return add


@pytest.mark.parametrize(
    ("options", "leak"),
    [
        ("--ro-bind {0}/home {0}/home", "sandbox read a file in the home:"),
        ("--bind {0}/home {0}/home", "and wrote in the home:"),
        ("--bind {0}/tmp {0}/tmp", "read a file outside the workspace and wrote outside the workspace:"),
        ("--share-net", "sandbox reached the network:"),
    ],
)
async def test_sandbox(kernel, look, bubblewrap, tmp_path, options, leak):
    bubblewrap(options.format(tmp_path.resolve()))
    says(await look("sandbox"), "failed", leak, "sandbox.enabled")
    bubblewrap("")
    says(await look("sandbox"), "ok")
    assert [*(tmp_path / "tmp").iterdir(), *kernel.workspace.iterdir()] == []


async def test_sandbox_with_the_home_in_the_workspace_and_switched_off(kernel, look, bubblewrap, tmp_path):
    bubblewrap("")
    kernel.env["GILLIE_HOME"] = str(kernel.workspace / ".gillie")
    await kernel.restart()
    assert "reached neither the home" in (await look("sandbox"))[1]
    kernel.set(sandbox__enabled=False)
    says(await look("sandbox"), "warning", "sandbox.enabled")


@pytest.mark.parametrize("check", ["undo", "workspace"])
async def test_folders(kernel, look, check):
    folder = kernel.app.undo.store.root if check == "undo" else kernel.workspace
    shutil.rmtree(folder, ignore_errors=True)
    folder.write_text("A file is in its place")
    says(await look(check), "failed", "check that")
    folder.unlink()
    folder.mkdir()
    says(await look(check), "ok")


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("memory", "DROP TABLE search_facts_index"),
        ("memory", "CREATE TRIGGER losing BEFORE INSERT ON search_facts BEGIN SELECT RAISE(IGNORE); END"),
        (
            "notice",
            "CREATE TRIGGER losing BEFORE INSERT ON outbox_deliveries BEGIN SELECT RAISE(IGNORE); END",
        ),
        ("notice", "DELETE FROM outbox_channels"),
        ("notice", "DROP TABLE outbox_keys"),
    ],
)
async def test_memory_and_notice(kernel, look, check, damage):
    kernel.app.memory.facts.add(Draft("I keep bees"), "terminal")
    kernel.app.journal.db.run(damage)
    says(await look(check), "failed", "--reindex")
    reindex(kernel.app)
    says(await look(check), "ok")
    assert [hit.text for hit in await kernel.app.memory.find("bees", 5)] == ["I keep bees"]


async def test_trials_leave_no_trace_and_call_no_model(kernel, look):
    kernel.set(models__embeddings="custom:vectors")
    kernel.app.memory.facts.add(Draft("I keep bees"), "terminal")
    before = everything(kernel.app)
    for check in ("memory", "notice"):
        says(await look(check), "ok", "A trial")
    assert (everything(kernel.app), kernel.model.requests) == (before, [])


async def test_a_note_that_cannot_be_read(kernel, look):
    says(await look("memory"), "ok")
    note = kernel.app.home.memory / "MEMORY.md"
    good = note.read_bytes()
    note.write_bytes(b"\0\1\2" * 50)
    says(await look("memory"), "failed", "MEMORY.md")
    note.write_bytes(good)
    says(await look("memory"), "ok")


async def test_search(kernel, look):
    kernel.set(models__embeddings="local:all-MiniLM-L6-v2")
    says(await look("search"), "warning", "by words alone")
    kernel.set(models__embeddings="")
    says(await look("search"), "ok")


REFUSED = Say(status=401, error={"message": "Incorrect API key"})


@pytest.mark.parametrize(
    ("check", "settings", "broken"),
    [
        ("model", {}, "failed"),
        ("other models", {"models__light": "custom:scripted"}, "warning"),
        ("routes", {"models__routes": {"health": ["custom:scripted"]}}, "failed"),
    ],
)
async def test_models_are_called_only_on_request(kernel, look, check, settings, broken):
    kernel.set(**settings)
    says(await look(check), "unknown", "--model")
    assert kernel.model.requests == []
    kernel.model.say(REFUSED)
    says(await look(check, model=True), broken, "key")
    assert (await look(check))[0] != "ok"
    says(await look(check, model=True), "ok", "answered in")
    says(await look(check, asked=False), "ok", "answered its last")
    kernel.skipped += 8 * DAY
    says(await look(check), "unknown")
    assert len(kernel.model.requests) == 2


async def test_a_fallback_or_an_empty_reply_proves_nothing_of_the_model(kernel, look):
    kernel.set(models__fallbacks=["custom:spare"])
    kernel.model.otherwise = lambda request: "OK" if request["model"] == "spare" else REFUSED
    says(await look("model", model=True), "failed")
    kernel.model.otherwise = lambda request: ""
    says(await look("model", model=True), "failed")
    assert (await look("model"))[0] != "ok"


async def test_an_earlier_reply_does_not_vouch_for_a_model_that_is_down(kernel, look):
    await kernel.ask("Hello", "Hello")
    says(await look("model"), "ok")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url, kernel.env["GILLIE_BASE_URL"] = (
            kernel.model.url,
            f"http://127.0.0.1:{closed.getsockname()[1]}/v1",
        )
        await kernel.restart()
        says(await look("model"), "failed", "cannot be reached")
        says(await look("model", asked=False), "unknown")
    kernel.env["GILLIE_BASE_URL"] = url
    await kernel.restart()
    await kernel.ask("Hello", "Hello")
    says(await look("model", asked=False), "ok")


async def test_routines(kernel, look):
    routine(kernel, "every 30 minutes")
    kernel.model.otherwise = lambda request: REFUSED
    kernel.skipped += 900  # halfway between two times, so that none comes while the test looks
    for state in ("warning", "warning", "failed"):
        kernel.skipped += 1800
        await kernel.tend()
        says(await look("routines"), state, "gillie routine")
    await kernel.ask("Does the key work now?", "It does.", "Seven boats.")
    kernel.skipped += 1800
    await kernel.tend()
    says(await look("routines"), "ok")


async def test_ntfy_and_outbox(kernel, look, ntfy):
    kernel.set(outbox__ntfy_url=ntfy.url, outbox__desktop=False)
    says(await look("ntfy"), "unknown", "--notice")
    ntfy.stop()
    says(await look("ntfy", notice=True), "failed", "cannot be reached")
    says(await look("outbox"), "warning", "gillie outbox")
    ntfy.start()
    kernel.skipped += 60
    await kernel.app.outbox.deliver()
    says(await look("ntfy"), "ok")
    says(await look("outbox"), "ok")
    assert [each["title"] for each in ntfy.messages()] == ["A test from Gillie"]

    kernel.set(outbox__ntfy_url=f"{ntfy.url}-another")
    says(await look("ntfy"), "unknown")
    says(await look("ntfy", notice=True), "ok")
    kernel.skipped += 8 * DAY
    says(await look("ntfy"), "unknown")


async def test_desktop(kernel, look, tmp_path):
    program = tmp_path / "osascript"
    kernel.env |= {"GILLIE_NOTIFIER": "osascript", "PATH": str(tmp_path)}
    await kernel.restart()
    says(await look("desktop"), "unknown", "--notice")
    for status, state in ((1, "failed"), (0, "ok")):
        program.write_text(f"#!/bin/sh\nexit {status}\n")
        program.chmod(0o700)
        says(await look("desktop", notice=True), state)


async def test_source(kernel, look, tmp_path):
    program = Program(tmp_path)
    source = await connect(kernel, "command", program.path)
    kernel.skipped += 30 * DAY
    says(await look("source parcels"), "warning", "stale", "gillie sync")
    program.does("exit 1")
    await sync(kernel, source)
    says(await look("source parcels"), "failed", "unavailable")
    program.does("")
    kernel.skipped = 0
    await sync(kernel, source)
    says(await look("source parcels"), "ok")


async def test_web_search(kernel, look, new_site):
    kernel.set(search__provider="searxng")
    says(await look("web search"), "failed", "search.url")
    site = new_site()
    kernel.set(search__url=site.url)
    says(await look("web search"), "unknown")
    assert site.requests == []
    await kernel.ask("Search", call("web_search", query="bees"), "It failed.")
    says(await look("web search"), "warning", "failed")
    site.page("/search", json.dumps({"results": [{"title": "Bees", "url": site.url, "content": "Buzz"}]}))
    await kernel.ask("Again", call("web_search", query="bees"), "Bees buzz.")
    says(await look("web search"), "ok")
