"""Backups, restoring and encryption at rest, through the command."""

import os
import re
import shutil
import sys
import threading
from pathlib import Path

import pytest

from gillie.app import App
from gillie.core.actions import Scope
from gillie.desk import memory
from gillie.home.files import files_with
from gillie.journal.chain import verify
from gillie.memory.facts import Draft
from tests.support.kernel import Kernel, outcomes
from tests.support.product import Gillie
from tests.support.scripted import call

PASSPHRASE = "correct horse battery"

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits or terminals")


class Owner(Kernel):
    """One home, worked on inside the test and by commands in turn."""

    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.gillie = Gillie(folder, model.url)
        self.gillie.env, self.home = self.env, self.gillie.home

    async def command(self, *arguments, **options):
        await self.close()
        try:
            return self.gillie.json(*arguments, **options)
        finally:
            self.app = App(self.env)

    def add(self, text, note="USER.md"):
        return self.app.memory.facts.add(Draft(text, note), "terminal").line.id

    def facts(self):
        self.app.memory.notes.sync()
        return [line.text for line in self.app.memory.lines.facts()]

    def history(self):
        assert not verify(self.app.journal.db).fault
        self.app.memory.notes.sync()
        return list(self.app.journal.after(0))


@pytest.fixture
async def new_owner(tmp_path, model):
    owners = []
    yield lambda name: owners.append(Owner(tmp_path.resolve() / name, model)) or owners[-1]
    for each in owners:
        await each.close()
        each.gillie.close()


@pytest.fixture
async def owner(new_owner):
    owner = new_owner("first")
    owner.add("I grow quinces")
    owner.add("Sam keeps 蜜蜂", "people/sam.md")
    await owner.ask("note it", call("write_file", path="a", content="1"), "Noted.")
    return owner


@pytest.fixture
def file(tmp_path):
    return tmp_path / "gillie.backup"


def notes(home):
    return {
        path.name: re.sub("<!-- gillie: rev.*\n", "", path.read_text())
        for path in home.glob("memory/**/*.md")
    }


def files(home):
    skipped = ("locks", "journal.db-wal", "journal.db-shm")
    return {path for path in home.rglob("*") if not set(path.parts) & set(skipped)}


async def test_a_new_home_gets_the_same_memory_history_settings_and_secrets(owner, new_owner, file):
    owner.set(mode="cautious")
    owner.app.vault.set("MY_TOKEN", "planted value", "example.com", lent=True)
    (owner.home / "memory/photo.jpg").write_bytes(b"\xff\0")
    (owner.home / "memory/binary.md").write_bytes(b"\0\1\2" * 99)
    (owner.home / "skills/tea").mkdir(parents=True)
    (owner.home / "skills/tea/brew").write_text("boil")
    (owner.home / "models").mkdir(exist_ok=True)
    (owner.home / "models/weights").write_text("large")
    with (owner.home / "memory/MEMORY.md").open("a") as note:
        note.write("- An edit that no process has seen yet\n")
    key = (await owner.command("backup", file))["recovery_key"]
    assert key == (await owner.command("recovery-key"))["recovery_key"]
    assert not [word for word in (b"quinces", b"planted", b"journal.db") if word in file.read_bytes()]

    other = new_owner("second")
    await other.command("restore", file, "--recovery-key", key)
    assert other.history() == owner.history()
    assert other.facts() == owner.facts()
    assert "An edit that no process has seen yet" in other.facts()
    assert notes(other.home) == notes(owner.home)
    assert [hit.text for hit in await other.app.memory.find("蜜蜂", 5)] == ["Sam keeps 蜜蜂"]
    assert other.app.config().mode == "cautious"
    assert other.app.vault.all() == {"MY_TOKEN": ("planted value", "example.com")}
    assert other.app.vault.stand_ins() == owner.app.vault.stand_ins()
    assert (other.home / "memory/photo.jpg").read_bytes() == b"\xff\0"
    assert (other.home / "skills/tea/brew").read_text() == "boil"
    assert not (other.home / "models/weights").exists()
    assert other.app.journal.device != owner.app.journal.device
    assert (await other.ask("again", "Hello."))["reply"] == "Hello."
    assert (await other.command("backup", file))["recovery_key"] == key


async def test_the_key_comes_from_the_environment_or_standard_input_and_nothing_prompts(owner, gillie, file):
    key = (await owner.command("backup", file))["recovery_key"]
    assert "needs its recovery key" in gillie.json("restore", file, status=1)["error"]
    another = gillie.json("recovery-key")["recovery_key"]
    before = files(gillie.home)
    assert "wrong recovery key" in gillie.json("restore", file, stdin=another, status=1)["error"]
    assert files(gillie.home) == before
    assert gillie.json("restore", file, stdin=f"{key}\n")["events"] == owner.app.journal.head()
    shutil.rmtree(gillie.home)
    gillie.env["GILLIE_RECOVERY_KEY"] = key
    assert gillie.json("restore", file)["set_aside"] is None


async def test_going_back_sets_the_present_aside_and_newer_notes_are_no_edits(owner, gillie, file):
    before = owner.history()
    await owner.command("backup", file)
    owner.add("I sold the orchard")
    report = await owner.command("restore", file)
    assert owner.history() == before
    assert (report["lost_events"], report["newer_notes"], report["recovered_facts"]) == (1, ["USER.md"], 0)
    gillie.env["GILLIE_HOME"] = report["set_aside"]
    gillie.json("backup", file)
    await owner.command("restore", file)
    assert "I sold the orchard" in owner.facts()


async def test_what_was_forgotten_or_revoked_since_stays_so(owner, file, tmp_path):
    await owner.command("backup", file)
    line = owner.add("My locker is number 4711")
    await owner.command("grant", "read", owner.outside)
    [grant] = await owner.command("grants")
    await owner.ask("my rash is spreading", "See a doctor.", conversation="skin")
    await owner.command("backup", tmp_path / "later")
    await owner.command("revoke", grant["id"])
    await owner.command("restore", tmp_path / "later")
    assert await owner.command("grants") == []
    memory.forget(owner.app, line, "", preview=False)
    memory.forget(owner.app, "", "skin", preview=False)
    for backup in (tmp_path / "later", file, tmp_path / "later"):
        await owner.command("restore", backup)
        assert owner.facts() == ["I grow quinces", "Sam keeps 蜜蜂"]
        assert owner.app.memory.lines.buried(line)
        assert owner.history()
    await owner.close()
    shutil.rmtree(owner.home / "set-aside")
    assert not list(files_with(owner.home, ["number 4711", "my rash"]))


async def test_another_homes_forgetting_erases_nothing(owner, new_owner, file):
    key = (await owner.command("backup", file))["recovery_key"]
    other = new_owner("second")
    await other.ask("hello", "Hello.")
    memory.forget(other.app, "", "main", preview=False)
    await other.command("restore", file, "--recovery-key", key)
    assert other.history() == owner.history()


async def test_a_run_that_was_open_does_nothing_twice(owner, file):
    owner.set(mode="cautious")
    waiting = await owner.ask("pay", call("write_file", path="ledger", content="paid\n", append=True))
    owner.app.sentinel.approvals.settle(waiting["approvals"][0]["id"], True, Scope.ONCE, "test")
    await owner.command("backup", file)
    owner.model.say("Paid.")
    assert outcomes(await owner.finish(waiting["run"])) == [("write_file", "verified")]
    requests = len(owner.model.requests)
    assert (await owner.command("restore", file))["stopped_runs"] == 1
    await owner.command("resume")
    assert "may have gone on afterwards" in (await owner.finish(waiting["run"]))["notices"][0]
    assert ((owner.workspace / "ledger").read_text(), len(owner.model.requests)) == ("paid\n", requests)


async def test_restoring_and_encrypting_refuse_while_the_home_is_open(owner, file):
    owner.gillie.json("backup", file)
    for command in (("restore", file), ("encrypt",)):
        assert "has this home open" in owner.gillie.json(*command, status=1)["error"]
    await owner.close()
    daemon = owner.gillie.serve()
    assert "Gillie is running" in owner.gillie.json("restore", file, status=1)["error"]
    daemon.kill()
    assert owner.gillie.json("restore", file)["lost_events"] == 0


async def test_a_backup_beside_a_busy_daemon_is_whole(owner, new_owner, file):
    await owner.close()
    daemon, done = owner.gillie.serve(), threading.Event()
    owner.model.otherwise = lambda request: "Yes."

    def chat():
        while not done.is_set():
            daemon.settled(daemon.send("more"))

    (talker := threading.Thread(target=chat)).start()
    try:
        made = owner.gillie.json("backup", file)
    finally:
        done.set()
        talker.join()
    assert owner.gillie.run("log", "--verify").returncode == 0
    other = new_owner("second")
    await other.command("restore", file, "--recovery-key", made["recovery_key"])
    assert len(other.history()) >= made["events"] > 0


async def test_the_app_backs_up_downloads_and_shows_the_key_of_an_encrypted_home(owner, new_owner, file):
    owner.env["GILLIE_PASSPHRASE"] = PASSPHRASE
    await owner.command("encrypt")
    daemon = owner.gillie.serve()
    state = daemon.get("/api/backups")
    assert (state["backups"], state["encrypted"], state["key_place"]) == ([], True, "passphrase")
    [backup] = daemon.http.post("/api/backups").json()["backups"]
    file.write_bytes(daemon.http.get(f"/api/backups/{backup['name']}").content)
    assert daemon.http.get("/api/backups/.failure").status_code == 404
    key = daemon.http.post("/api/recovery-key").json()["recovery_key"]
    other = new_owner("second")
    report = await other.command("restore", file, "--recovery-key", key)
    assert (other.facts(), other.app.home.encrypted) == (owner.facts(), True)
    assert "not against anyone who gets the whole home" in report["warnings"][-1]


@pytest.mark.parametrize("damage", ["overwritten", "emptied", "removed"])
async def test_a_damaged_journal_gives_way_to_the_last_good_backup_and_newer_facts_stay(owner, damage):
    await owner.app.backups.take("daily")
    owner.add("I sold the orchard")
    await owner.app.backups.take("daily")
    await owner.close()
    Path(owner.gillie.json("backups")[0]["file"]).write_bytes(b"damaged too")
    data = os.urandom(9_000) if damage == "overwritten" else b""
    (owner.home / "journal.db").write_bytes(data)
    if damage == "removed":
        (owner.home / "journal.db").unlink()
    error = owner.gillie.json("memory", "search", "quinces", status=1)["error"]
    assert "gillie restore --latest" in error
    assert "lacks what happened in the last" in error
    report = await owner.command("restore", "--latest")
    assert (report["recovered_facts"], len(report["warnings"])) == (1, 1)
    assert owner.facts() == ["I grow quinces", "Sam keeps 蜜蜂", "I sold the orchard"]
    assert owner.app.memory.lines.saying("I sold the orchard")[0].unconfirmed
    assert damage == "removed" or Path(report["set_aside"], "journal.db").read_bytes() == data


async def test_a_backup_replaces_only_a_backup(owner, file):
    file.write_text("my thesis")
    for target, words in (
        (file, "not a backup"),
        (file.parent, "not a backup"),
        (owner.home / "b", "inside"),
    ):
        assert words in owner.gillie.json("backup", target, status=1)["error"]
    assert file.read_text() == "my thesis"


@posix
async def test_a_full_disk_is_named_and_changes_nothing(owner, file):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    (owner.home / "large").write_bytes(os.urandom(3_000_000))
    await owner.command("backup", file)
    before = file.read_bytes(), files(file.parent), owner.history()
    for command in ("backup", "restore"):
        assert "is full" in (await owner.command(command, file, status=1, preexec_fn=limit))["error"]
    assert (file.read_bytes(), files(file.parent), owner.history()) == before


async def test_encrypting_leaves_no_word_in_the_home_and_decrypting_gives_all_back(owner):
    (owner.home / "memory/photo.jpg").write_bytes(b"\xff\0")
    with (owner.home / "memory/MEMORY.md").open("a") as note:
        note.write("- A last edit about medlars\n")
    report = await owner.command("encrypt")
    assert (report["key_place"], report["unencrypted"]) == ("file", [str(owner.home / "memory")])
    owner.add("I planted damsons")
    history = owner.history()
    failed = [each for each in owner.gillie.run("doctor").stdout.splitlines() if each.startswith("failed")]
    assert not [each for each in failed if "journal" in each or "backups" in each]
    await owner.close()
    assert not list(files_with(owner.home, ["quinces", "medlars", "damsons", "note it", "SQLite format"]))
    (owner.home / "memory/USER.md").write_text("- A stray file\n")
    report = await owner.command("decrypt")
    assert owner.history() == history
    assert "damsons" in notes(owner.home)["USER.md"]
    assert "medlars" in notes(owner.home)["MEMORY.md"]
    assert Path(report["set_aside"], "memory/USER.md").read_text() == "- A stray file\n"


async def test_a_passphrase_or_the_recovery_key_opens_the_home_and_nothing_else(owner, file):
    key = (await owner.command("backup", file))["recovery_key"]
    await owner.close()

    def run(*arguments, status=0, **variables):
        owner.gillie.env = owner.env | {f"GILLIE_{name.upper()}": value for name, value in variables.items()}
        return owner.gillie.json(*arguments, status=status)

    search = ("memory", "search", "quinces")
    assert "at least 8" in run("encrypt", status=1, passphrase="short")["error"]
    assert run("encrypt", passphrase=PASSPHRASE)["recovery_key"] == key
    assert not list(files_with(owner.home, [key, PASSPHRASE]))
    assert "set GILLIE_PASSPHRASE" in run(*search, status=1)["error"]
    assert "does not open" in run(*search, status=1, passphrase="another one")["error"]
    assert run(*search, recovery_key=key)[0]["text"] == "I grow quinces"
    run("encrypt", "--key", "passphrase", recovery_key=key, passphrase="a new passphrase")
    run("restore", file, passphrase="a new passphrase")  # which was made before the encryption
    assert not list(files_with(owner.home, ["quinces", key]))
    assert run(*search, passphrase="a new passphrase")[0]["text"] == "I grow quinces"


async def test_a_note_that_cannot_be_read_stops_the_encryption(owner):
    (owner.home / "memory/binary.md").write_bytes(b"\0\1\2" * 99)
    assert "binary.md is not text" in (await owner.command("encrypt", status=1))["error"]
    assert not owner.app.home.encrypted


# Dies before the nth removal or renaming in the home that others could notice.
CRASHING = """
import os, sys
from gillie.cli import main
left = int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir"):
        path = str(arguments[event == "os.rename"])
        if path.startswith(os.environ["GILLIE_HOME"]) and ".staging" not in path and ".gillie-" not in path:
            left -= 1
            if left < 0:
                os._exit(9)
sys.addaudithook(hook)
main()
"""


@pytest.mark.parametrize("command", ["encrypt", "decrypt", "restore"])
async def test_a_crash_at_any_step_loses_nothing(owner, file, tmp_path, command):
    await owner.command(*(["encrypt"] if command == "decrypt" else ["backup", file]))
    history, states = owner.history(), set()
    await owner.close()
    shutil.copytree(owner.home, tmp_path / "pristine")
    for step in range(100):
        owner.gillie.program = (sys.executable, "-c", CRASHING, str(step))
        status = owner.gillie.run(command, *([file] if command == "restore" else [])).returncode
        await owner.restart()
        assert owner.history()[: len(history)] == history
        assert owner.facts() == ["I grow quinces", "Sam keeps 蜜蜂"]
        encrypted = owner.app.home.encrypted
        states.add((encrypted, owner.app.journal.device == history[0].id.partition(":")[0]))
        await owner.close()
        assert bool(list(files_with(owner.home, ["quinces"]))) != encrypted
        if status != 9:
            break
        shutil.rmtree(owner.home)
        shutil.copytree(tmp_path / "pristine", owner.home)
    assert (status, len(states)) == (0, 2)
