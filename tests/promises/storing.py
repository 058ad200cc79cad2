"""Makes stored/VERSION.tar.gz through the product's commands: what this version leaves on a disk.

.venv/bin/python -m tests.promises.storing

Run it for a release that changes a format. An archive that was released is never made again.
"""

import asyncio
import contextlib
import getpass
import json
import shutil
import socket
import sys
import tarfile
import time
from pathlib import Path

import apsw

from gillie import __version__
from gillie.wire import sealing
from gillie.wire.relay import Relay
from tests.promises import ann
from tests.support.relay import Member, running_relay
from tests.support.scripted import Scripted, call
from tests.support.skills import skill, write
from tests.support.work import worker

STORED = Path(__file__).parent / "stored"
ROOT = Path("/tmp/ann")  # a home records paths, so they are the same wherever it is made
KEPT = ("home", "workspace", "files", "export", "ann.backup", "encrypted", "relay/data", "keys.json")
CENTURY_DAYS = 36_500
SECRET = "ann-s-own-token-0123"


def settle(gillie):
    gillie.json("config", "set", "limits.approval_hours", CENTURY_DAYS * 24)
    gillie.json("config", "set", "addresses", "ann@home.test")
    gillie.json("config", "set", "policy.always_ask", "remember")
    gillie.json("secret", "set", "TIDES_TOKEN", "--host", "127.0.0.1", stdin=SECRET)
    gillie.json("grant", "fetch", "tides.example")
    gillie.json("skill", "add", skill(ROOT / "files", "tides"))
    gillie.json("source", "add", "contacts", ROOT / "files/contacts.vcf", "--name", "people")


def remember(gillie):
    gillie.json("memory", "name", "Morag")
    gillie.json("memory", "add", "Ann drinks 乌龙茶 in the morning.")
    old = gillie.json("memory", "add", "Ann lives in Perth.")
    gillie.json("memory", "add", "Ann lives in Leith.", "--replaces", old["id"])
    gillie.json("memory", "forget", gillie.json("memory", "add", "The safe opens with marmalade.")["id"])
    gillie.json("import", "transcript", ROOT / "files/transcript.jsonl")


def plan(gillie, model):
    gillie.json("todo", "add", "Renew the passport", "--due", "2025-06-02 9:00", "--priority", "high")
    gillie.json("todo", "done", gillie.json("todo", "add", "Buy stamps")["id"])
    gillie.json("remind", "every Sunday at 18:00", "Put the bins out")
    gillie.json("routine", "add", "--when", "every weekday at 7:30", "--name", "Tides", "Look up the tide.")
    gillie.json("goal", "add", "Run a marathon", "--milestone", "Run 10 km", "--check-in", "never")
    model.otherwise = worker([])
    gillie.json("task", "add", "Keep the ledger", "--step", "Note one")


def talk(gillie, model):
    write(gillie.workspace, {"draft.txt": "draft"})
    model.say(call("write_file", path="packing.txt", content="boots"), "The list is written.")
    gillie.json("ask", "Write a packing list")
    model.say(call("delete_file", path="draft.txt"), "I left it.")
    gillie.json("deny", gillie.json("ask", "Delete the draft", status=3)["approvals"][0]["id"])
    model.say(call("remember", text="Ann's boat is called Selkie."))  # with no path, so a yes holds in a copy
    gillie.json("ask", "Remember that my boat is called Selkie", "--conversation", "sailing", status=3)


def copy_out(gillie):
    gillie.json("export", ROOT / "export")
    key = gillie.json("backup", ROOT / "ann.backup")["recovery_key"]
    shutil.copytree(gillie.home, ROOT / "encrypted")
    # Encrypted pages cannot be compressed, and most are nearly empty, so they are made small first.
    with contextlib.closing(apsw.Connection(str(ROOT / "encrypted/journal.db"))) as journal:
        journal.execute("PRAGMA journal_mode = DELETE; PRAGMA page_size = 1024; VACUUM").fetchall()
    gillie.env["GILLIE_HOME"] = str(ROOT / "encrypted")
    gillie.json("encrypt", "--key", "file")
    return key


async def leave_a_letter():
    """At a relay, for a device that is away. Gives that device's seat and key."""
    with running_relay(ROOT / "relay", "--days", CENTURY_DAYS) as relay:
        client = Relay(relay.url, time.time)
        away = await (sender := await Member(client).sign_up()).add()
        await sender.send(away, b"a sealed letter")
        await client.close()
        relay.process.terminate()
        relay.process.wait()
        return {"seat": away.seat, "seat_key": sealing.text(away.key), "relay_token": relay.token}


def pack(target):
    def anonymous(entry):
        unwanted = Path(entry.name).name in ("locks", "cache")
        return None if unwanted else entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(target, "w:gz") as archive:
        for name in KEPT:
            archive.add(ROOT / name, name, filter=anonymous)


def check_for_this_machine():
    marks = (sys.prefix, str(Path.cwd()), f"{Path.home()}/", socket.gethostname(), f"/{getpass.getuser()}/")
    for path in (each for each in ROOT.rglob("*") if each.is_file()):
        if found := [mark for mark in marks if len(mark) > 4 and mark.encode() in path.read_bytes()]:
            sys.exit(f"{path} names this machine: {found[0]}")


def main():
    ROOT.mkdir()  # fails rather than take over a folder that is someone's
    try:
        write(ROOT / "files", ann.FILES)
        with (
            contextlib.closing(Scripted()) as model,
            contextlib.closing(ann.on_her_day(ROOT, model)) as gillie,
        ):
            settle(gillie)
            remember(gillie)
            plan(gillie, model)
            talk(gillie, model)
            keys = {"recovery_key": copy_out(gillie)} | asyncio.run(leave_a_letter())
        (ROOT / "keys.json").write_text(json.dumps(keys, indent=2))
        check_for_this_machine()
        STORED.mkdir(exist_ok=True)
        pack(STORED / f"{__version__}.tar.gz")
    finally:
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
