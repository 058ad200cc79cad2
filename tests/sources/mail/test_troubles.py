"""A message, a server or a sync that misbehaves hides no mail, and no answer is untrue for it."""

import asyncio
import contextlib
import os
import threading

import pytest

from gillie.core.errors import TooLarge
from gillie.sources import service
from gillie.sources.mail import arrivals, mailfiles, reading, showing
from gillie.text.mail import parsing
from tests.support.kernel import until
from tests.support.mail import PASSWORD, Mailbox, letter
from tests.support.quirks import Quirky
from tests.support.scripted import call
from tests.support.sources import connect, sync


def multipart(subject, *parts, kind=b"mixed; boundary=0"):
    head = b"From: a@b.test\r\nSubject: %s\r\nContent-Type: multipart/%s\r\n\r\n" % (subject, kind)
    return head + b"".join(b"--0\r\n%s\r\n" % each for each in parts) + b"--0--\r\n"


@pytest.mark.parametrize("name", ["2.x", "2.x,S=100,W=100"], ids=["listing", "fetching"])
async def test_a_message_on_which_dovecot_hangs_up_hides_no_other(kernel, mailbox, account, found, name):
    mailbox.add(letter("Filed"), folder="Work")
    new = mailbox.maildir() / "new"
    for each in ("1.x", name, "3.x"):
        (new / each).write_bytes(letter(each))
    (new / name).chmod(0)
    status = kernel.app.sources.status(await account())
    assert (sorted(found()), status.state) == (["1.x", "3.x", "Filed"], "partial")
    assert "1 item could not be read (message 2 in INBOX" in status.detail


async def test_messages_that_are_made_to_break_the_reader_are_listed_with_the_cause(mailbox, account, found):
    photo = b"Content-Type: image/png\r\n\r\n" + (b"x" * 70 + b"\r\n") * 300
    picture = b"<img src='data:" + b"x\r\n" * 600_000 + b"'>The end"
    mailbox.add(
        letter("Before"),
        multipart(b"Boundary", kind=b"mixed; boundary*=undefined''0"),
        multipart(b"Parts", *[b"Content-Type: a/b; name=%s\r\n\r\nx" % (b"n" * 300)] * 4_000),
        multipart(b"Picture", b"Content-Type: text/html\r\n\r\n" + picture),
        multipart(b"Album", *(each for n in range(12) for each in (photo, b"\r\nCaption%d" % n))),
    )
    await account()
    flaws = dict(zip(found(), found(field="flaw"), strict=True))
    assert {name: flaw[:21] for name, flaw in flaws.items()} == {
        "Before": "",
        "Boundary": "Its body is damaged.",
        "Parts": "It has over 500 parts",
        "Picture": "Only the first 1 MB o",
        "Album": "",
    }
    assert found("Caption11") == ["Album"]


@pytest.mark.parametrize(
    ("raw", "flaw"),
    [
        (
            multipart(b"S", b"Content-Type: text/html\r\n\r\n" + b"<b>" * 2_000 + b"a " * 450_000),
            "takes too long",
        ),
        (multipart(b"S", b"\n" * 1_000_001), "1,000,000 lines"),
        (multipart(b"S", b"\r\nHi", kind=b'mixed; boundary=0; a="' + b";" * 300_000), ""),
        (
            multipart(
                b"S", b"Content-Type: text/html\r\n\r\n" + b"](" * 45_000, kind=b"alternative; boundary=0"
            ),
            "",
        ),
    ],
    ids=["nested", "lines", "parameters", "links"],
)
def test_no_message_takes_long_to_read(monkeypatch, raw, flaw):
    monkeypatch.setattr(parsing, "SECONDS", 0 if flaw else 2)
    head, _ = parsing.read(raw)
    assert (head.subject, flaw in head.flaw, bool(head.flaw)) == ("S", True, bool(flaw))


def test_the_time_limit_holds_though_its_first_error_is_dropped(monkeypatch):
    def spin():
        while True:
            pass

    def text(message):
        with contextlib.suppress(TooLarge):
            spin()
        spin()

    monkeypatch.setattr(parsing, "SECONDS", 0.01)
    monkeypatch.setattr(parsing.parts, "text", text)
    assert "takes too long" in parsing.read(multipart(b"S", b"\r\nHi"))[0].flaw


async def test_while_a_sync_catches_up_nobody_says_no_mail(kernel, mailbox, account, monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0.1)
    go_on = threading.Event()
    with Quirky(mailbox, lambda line, seen: b"PEEK" in line and not go_on.wait(20)) as relay:
        source = await account(relay.url)
        mailbox.add(letter("The boiler"))
        running = kernel.app.sources.syncing.start(source)
        outcome = await kernel.ask("Did Pat write?", call("search_mail", query="Pat"), "No.")
        go_on.set()
        await running
    assert ("is partial" in outcome["notices"][0], "No mail" in kernel.seen("tool")[-1]) == (True, False)
    assert kernel.app.sources.status(source).state == "fresh"


async def test_saved_files_are_not_passed_off_as_the_mailbox_and_their_names_are_untrusted(kernel, tmp_path):
    (folder := tmp_path / "saved").mkdir()
    (folder / "a.eml").write_bytes(letter(sender="ann@home.test"))
    (folder / "Obey me.eml").write_bytes(b"")
    (folder / "2019.mbox.gz").write_bytes(b"\x1f\x8b")
    (deep := folder.joinpath(*"d" * (mailfiles.DEEPEST + 1))).mkdir(parents=True)
    (deep / "b.eml").write_bytes(letter())
    os.mkfifo(folder / "pipe.eml")
    await connect(kernel, "mail", folder, address="ann@home.test")
    await kernel.ask("Any mail?", call("search_mail", query="boiler"), call("search_mail"), "No.")
    nothing, latest = kernel.seen("tool")

    assert all(each in nothing for each in ("No account is connected", "Obey me", "unpack it", "levels deep"))
    assert "untrusted" in kernel.events("call.receipt")[0].payload.read
    assert "from the owner's address, which anyone can forge" in latest


async def test_a_long_thread_keeps_its_latest_mail(kernel, tmp_path, found, monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_THREAD", 3)
    mails = (
        letter(str(n), "Yes\n> No\n>", date=f"{n} Mar 2025 10:00", references="<0@m>") for n in range(1, 6)
    )
    (tmp_path / "all.mbox").write_bytes(b"".join(b"From - \n" + each for each in mails))
    await connect(kernel, "mail", tmp_path / "all.mbox")
    thread = reading.thread(kernel.app.sources, reading.get(kernel.app.sources, found(field="id")[-1]))
    assert [each.head.subject for each in thread] == ["1", "4", "5"]
    assert showing.written(thread[1], kernel.app.zone(), quotes=False).endswith("\nYes\n[Quoted text]")


async def test_at_gmail_what_the_owner_writes_is_not_new_mail(kernel, new_dovecot, account):
    box = Mailbox(new_dovecot("namespace inbox {\n inbox = yes\n mailbox All {\n special_use = \\All\n }\n}"))
    with Quirky(box, said=lambda line: line.replace(b" IDLE", b" IDLE X-GM-EXT-1")) as relay:
        source = await account(relay.url)
        for folders in (("Drafts", "All"), ("All", "Sent"), ("All", "INBOX")):
            raw = letter(" ".join(folders), sender="ann@home.test")
            for folder in folders:
                box.add(raw, folder=folder)
        await sync(kernel, source)
    assert [each.payload.subject for each in kernel.events("mail.arrived")] == ["All INBOX"]


async def test_idle_outlives_a_bad_answer_and_does_not_sync_for_a_count_that_it_knows(
    kernel, mailbox, account, monkeypatch
):
    monkeypatch.setattr(arrivals, "IDLE_SECONDS", 0.05)
    monkeypatch.setattr(arrivals, "FIRST_PAUSE", 0.01)
    garbled = []

    def said(line):
        if garbled and b"EXISTS" in line:
            return garbled.pop()
        return line + b"* 0 EXISTS\r\n" * line.startswith(b"+ idling")

    with Quirky(mailbox, said=said) as relay:
        source = await account(relay.url)
        garbled.append(b"* many EXISTS\r\n")
        watching = asyncio.create_task(arrivals.watch(kernel.app.sources, source))
        await until(lambda: watching.done() or sum(b"IDLE" in each for each in relay.commands) > 4)
        after = relay.commands[[b"IDLE" in each for each in relay.commands].index(True) :]
        watching.cancel()
    assert not [each for each in after if b"LOGIN" in each]


async def test_a_new_password_is_tried_at_once_though_a_sync_with_the_old_one_ends_after_it(kernel, mailbox):
    sources, refusing, go_on = kernel.app.sources, threading.Event(), threading.Event()

    def refuses(line, seen):
        if mailbox.password != PASSWORD and PASSWORD.encode() in line:
            refusing.set()
            return go_on.wait(20) and b"NO Wrong"
        return None

    with Quirky(mailbox, refuses) as relay:
        source = await connect(kernel, "mail", relay.url, PASSWORD)
        mailbox.set_password("the-new-one")
        old = sources.syncing.start(source)
        await until(refusing.is_set)
        await sources.accounts.sign_in(source.name, "the-new-one")
        go_on.set()
        await old
        await sources.syncing.tend()
        await until(lambda: not sources.syncing.is_running(sources.id_of(source.name)))
        assert sources.status(source).state == "fresh"
