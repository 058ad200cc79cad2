"""Connecting and changing sources from outside: the commands, the routes, and backups."""

import os
import pty

import pytest

from gillie.desk import sources as desk
from gillie.sources import local, providers
from gillie.wire import bodies
from tests.support.mail import PASSWORD, Mailbox, letter
from tests.support.product import Gillie, eventually
from tests.support.sources import Program

CARD = "BEGIN:VCARD\nVERSION:3.0\nFN:{0}\nEMAIL:{0}@example.com\nEND:VCARD\n"


def refusal(gillie, *arguments, **options):
    done = gillie.run(*arguments, **options)
    assert done.returncode == 1, done
    assert "Traceback" not in done.stderr
    return done.stderr


def test_an_account_from_adding_to_removal(gillie, mailbox, smtp):
    mailbox.add(letter())
    add = ("source", "add", "mail", mailbox.url, "--name", "home", "--smtp", smtp.url, "--every", "2h")
    assert "needs a password" in refusal(gillie, *add)
    added = gillie.json(*add, stdin=f"\ufeff{PASSWORD}\r\n")
    assert (added["state"], added["items"], added["writable"]) == ("fresh", 1, False)
    assert (added["every_minutes"], added["budget_minutes"]) == (120, 240)
    assert gillie.json("secret", "list") == []
    assert "is a source's" in refusal(gillie, "secret", "delete", "SOURCE:caches")
    assert gillie.json("source", "allow-writing", "home")["writable"]

    mailbox.set_password("another-password")
    assert [each["state"] for each in gillie.json("sync", status=1)] == ["unauthorized"]
    assert not gillie.json("source", "read-only", "home")["writable"]
    assert gillie.json("source", "login", "home", stdin="another-password\n")["state"] == "fresh"
    refusal(gillie, "source", "login", "home", stdin="mistyped\n")
    changed = gillie.json("source", "set", "home", "--name", "post", "--option", "sender_name=Ann")
    assert (changed["state"], changed["options"]) == ("fresh", {"smtp": smtp.url, "sender_name": "Ann"})
    assert gillie.json("source", "remove", "post") == []


def test_at_a_terminal_the_password_is_asked_for_and_not_shown(gillie, mailbox):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    adding = gillie.start("source", "add", "mail", mailbox.url, start_new_session=True, **streams)
    shown = b""
    while b"Password for" not in shown:
        shown += os.read(ours, 1000)
    os.write(ours, PASSWORD.encode() + b"\n")
    while b"read-only" not in shown:
        shown += os.read(ours, 1000)
    assert adding.wait() == 0
    assert b"app password" in shown
    assert b"fresh" in shown
    assert PASSWORD.encode() not in shown
    os.close(ours)
    os.close(theirs)


def test_a_command_is_added_shown_and_read(gillie, tmp_path):
    program = Program(tmp_path)
    program.say([{"title": "Parcel \x1b[2J", "time": "2026-07-01T10:00Z"}, {"id": "x"}])
    assert gillie.run("source", "add", "command", "--", "sh", "-e", "./parcels").returncode == 0
    assert "  x: it needs a title" in gillie.run("source", "show", "parcels").stdout
    done = gillie.run("source", "read", "parcel")
    assert "2026-07-01T12:00:00+02:00  Parcel \ufffd[2J" in done.stdout
    assert "parcels is partial" in done.stderr
    assert "can only read" in refusal(gillie, "source", "allow-writing", "parcels")
    assert "no length of time" in refusal(gillie, "source", "set", "parcels", "--every", "often")


async def test_a_path_is_found_however_it_is_written(kernel, tmp_path, monkeypatch):
    path = tmp_path / "my cards.vcf"
    path.write_text(CARD.format("ann"))
    monkeypatch.chdir(kernel.workspace)
    monkeypatch.setenv("HOME", str(tmp_path))
    for words in ("~/my cards.vcf", "../my cards.vcf", f"'{path}' ", path.as_uri()):
        assert kernel.app.sources.plan("contacts", words).source.location == str(path)


@pytest.mark.parametrize(
    ("address", "provider", "server", "signs_in", "offered"),
    [
        ("Ann@GMail.com", "Gmail", "imaps://imap.gmail.com", "password", "google"),
        ("ann@live.co.uk", "Outlook", "imaps://outlook.office365.com", "microsoft", "microsoft"),
        ("ann@me.com", "iCloud", "imaps://imap.mail.me.com", "password", ""),
        ("ann@gmx.fr", "GMX", "imaps://imap.gmx.com", "password", ""),
        ("ann@foxmail.com", "QQ Mail", "imaps://imap.qq.com", "password", ""),
        ("ann@notgmail.com", "", "imaps://imap.notgmail.com", "password", ""),
    ],
)
async def test_a_provider_is_known_from_the_address(kernel, address, provider, server, signs_in, offered):
    shown = desk.plan_view(kernel.app, desk.plan(kernel.app, desk.New(kind="mail", location=address)))
    assert [shown[key] for key in ("provider", "location", "signs_in", "oauth_offered")] == [
        provider,
        server,
        signs_in,
        offered,
    ]


def test_each_provider_is_known_by_all_of_its_servers():
    for each in providers.PROVIDERS:
        urls = filter(None, (each.imap, each.smtp, each.caldav, each.carddav))
        assert {desk.provider_of(url) for url in urls} == {each}
        assert {providers.for_address(f"a@{domain}") for domain in each.domains} == {each}


def test_the_daemon_shows_a_stopped_server_and_a_revoked_password(gillie, new_dovecot):
    server = new_dovecot()
    box, daemon = Mailbox(server), gillie.serve()
    post, new = daemon.http.post, {"kind": "mail", "location": box.url, "name": "家 mail"}

    def becomes(state):
        return eventually(lambda: (found := daemon.get("/api/sources")[0])["state"] == state and found)

    assert post("/api/sources/plan", json=new).json()["needs_password"]
    assert PASSWORD not in post("/api/sources", json=new | {"password": PASSWORD}).raise_for_status().text
    becomes("fresh")
    server.stop()
    post("/api/sources/家 mail/sync").raise_for_status()
    assert becomes("unavailable")["as_of"]
    server.start()
    becomes("fresh")  # with no request

    box.set_password("another-password")
    post("/api/sources/家 mail/sync")
    becomes("unauthorized")
    post("/api/sources/家 mail/login", json={"password": "another-password"}).raise_for_status()
    becomes("fresh")


def test_a_file_is_uploaded_replaced_and_removed(gillie):
    daemon = gillie.serve()
    http, uploads = daemon.http, gillie.home / "sources" / "uploads"

    def upload(content, **query):
        query = {"kind": "contacts", "filename": "../../people.vcf"} | query
        return http.post("/api/sources/upload", params=query, content=content)

    for response in (upload(b"[]", kind="command"), upload(b"", kind="car"), upload(b"", option="a=b")):
        assert response.status_code == 400
    assert list(uploads.iterdir()) == []

    assert upload(iter([CARD.format("ann").encode()])).json()["uploaded"]
    eventually(lambda: daemon.get("/api/sources/people")["items"] == 1)
    newer = CARD.format("ann") + CARD.format("bob")
    http.put("/api/sources/people/file?filename=new.vcf", content=newer).raise_for_status()
    eventually(lambda: daemon.get("/api/sources/people")["items"] == 2)
    assert [path.name for path in uploads.glob("*/*")] == ["new.vcf"]

    for change in (
        {"name": "a/b"},
        {"every_minutes": 0},
        {"every_minutes": 9, "budget_minutes": 5},
        {"writable": True},
    ):
        assert http.patch("/api/sources/people", json=change).status_code == 400
    assert http.patch("/api/sources/people", json={"budget_minutes": 10}).json()["every_minutes"] == 5
    assert http.delete("/api/sources/people").json() == {}
    assert http.get("/api/sources/people").status_code == 404
    eventually(lambda: [path for path in uploads.parent.rglob("*") if path.is_file()] == [])


async def chunks(*pieces):
    for piece in pieces:
        yield piece


async def test_an_upload_past_the_limit_is_refused_as_it_comes(kernel):
    pieces = bodies.capped(chunks(b"12345678", b"999", b"never read"), 10, local.too_large())
    with pytest.raises(local.TooLarge):
        await desk.upload(kernel.app, desk.New(kind="contacts", location=""), "a.vcf", pieces)
    assert list(kernel.app.home.sources.glob("uploads/*")) == []


async def test_an_uploaded_health_file_stays_only_in_the_encrypted_store(kernel):
    sources, table = kernel.app.sources, b"date,weight (kg)\n2026-01-05,71.2\n2026-01-06,71.0\n"
    source = await desk.upload(kernel.app, desk.New(kind="health", location=""), "w.csv", chunks(table))
    for _ in range(2):
        await sources.syncing.anew(source)
        assert (sources.status(source).items, list(kernel.app.home.sources.glob("uploads/*"))) == (2, [])
    sources.path(sources.id_of(source.name)).unlink()
    await sources.syncing.anew(source)
    assert "upload it again" in sources.status(source).detail


def test_a_backup_has_the_secret_and_no_cache_and_an_export_has_neither(gillie, mailbox, tmp_path):
    mailbox.add(letter("The rent"))
    (tmp_path / "people.vcf").write_text(CARD.format("ann"))
    gillie.json("source", "add", "mail", mailbox.url, "--name", "post", stdin=PASSWORD)
    gillie.json("source", "add", "contacts", "people.vcf")
    key = gillie.json("backup", "one.backup")["recovery_key"]
    gillie.json("export", "out")
    exported = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert PASSWORD.encode() not in exported
    assert b"The rent" not in exported

    (tmp_path / "people.vcf").unlink()
    other = Gillie(tmp_path / "other")
    warnings = other.json("restore", tmp_path / "one.backup", "--recovery-key", key)["warnings"]
    assert [each for each in warnings if "source people lacks" in each and "--location" in each]
    assert not [each for each in warnings if "post" in each]
    assert not (other.home / "sources").exists()
    assert {(each["state"], each["items"]) for each in other.json("source", "list")} == {("stale", 0)}
    assert [(each["state"], each["items"]) for each in other.json("sync", status=1)] == [
        ("unavailable", 0),
        ("fresh", 1),
    ]


async def test_a_restore_keeps_what_was_taken_back_and_names_what_must_sign_in(
    kernel, gillie, mailbox, tmp_path
):
    sources = kernel.app.sources
    plan = sources.plan("command", str(Program(tmp_path).path), {"secret": "TOKEN"})
    await sources.add(plan.source, "a-secret-token")
    await sources.add(
        sources.plan("mail", mailbox.url).source.model_copy(update={"name": "post", "writable": True}),
        PASSWORD,
    )
    sources.clear(sources.id_of("post"))
    gillie.json("backup", "one.backup")
    sources.remove("parcels")
    sources.change("post", writable=False)
    await kernel.close()

    assert (
        "The source post must be signed in again: run gillie source login post."
        in gillie.json("restore", "one.backup")["warnings"]
    )
    kernel.app = type(kernel.app)(kernel.env)
    assert [(each.name, each.writable) for each in kernel.app.sources.all()] == [("post", False)]
    assert "a-secret-token" not in list(kernel.app.secrets())
