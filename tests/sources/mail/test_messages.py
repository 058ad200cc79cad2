"""Reading messages as they really come, from files."""

import base64
import mailbox as boxes
import random

import pytest

from gillie.core.errors import GillieError
from gillie.desk import mail as desk
from gillie.sources.mail import mailfiles, reading
from gillie.text.mail import parsing
from tests.support.mail import letter, parsed
from tests.support.sources import connect, corpus, sync


def raw(headers, body=b"text"):
    return b"From: a@b.test\r\n" + headers + b"\r\n\r\n" + body


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "saved").mkdir()
    return path


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("unknown-8bit", "utf-8", "Grüße aus Köln"),
        ("binary", "cp1252", "Un café à Genève"),
        ("cp-850", "cp850", "Grüße aus Köln"),
        ("windows-874", "cp874", "สวัสดีครับ"),
        ('""', "utf-8", "Grüße aus Köln"),
        ('"iso-8859-2 format=flowed"', "iso-8859-2", "Łódź żółć"),
        ("gb2312", "gb18030", "朱镕基的信"),
        ("zlib", "utf-8", "Grüße aus Köln"),
    ],
)
async def test_5_6_a_broken_charset_is_read_and_hides_no_later_mail(
    mailbox, account, found, charset, codec, text
):
    data, name = text.encode(codec), charset.strip('"').split(" ")[0].encode()
    subject = b"Subject: =?%s?B?%s?=" % (name, base64.b64encode(data))
    mailbox.add(
        raw(subject + b"\r\nContent-Type: text/plain; charset=" + charset.encode(), data), letter("After")
    )
    await account()
    assert (sorted(found()), text in found(field="snippet")) == (sorted([text, "After"]), True)


@pytest.mark.parametrize(
    ("header", "field", "expected"),
    [
        (b"Subject: =?utf-8?B?5L2g5Q==?=\r\n =?utf-8?B?pb0=?= there", "subject", "你好 there"),
        (b"Subject: =?utf-8?Q?one=0D=0ABcc:_two?=", "subject", "one Bcc: two"),
        ("Subject: 房租\r\nContent-Type: text/plain; charset=gbk".encode("gbk"), "subject", "房租"),
        (b"To: Lee, Sam <sam@b.test>, c@b.test", "to", (("Lee, Sam", "sam@b.test"), ("", "c@b.test"))),
        (b"To: =?utf-8?Q?Lee=2C_Sam?= <sam@b.test>", "to", (("Lee, Sam", "sam@b.test"),)),
        (b"To: undisclosed-recipients:;", "to", ()),
        (b"To: " + b"(" * 5_000 + b" c@b.test", "to", (("", "c@b.test"),)),
        (b"Date: Fri, 21 Nov 97 09(x): 55 : 06 GMT", "date", 880_106_106),
        (b"Date: soon\r\nReceived: by x; Fri, 21 Nov 1997 09:55:06 +0000", "date", 880_106_106),
        (b"stray line\r\nSubject: Kept", "subject", "Kept"),
    ],
)
def test_headers(header, field, expected):
    assert getattr(parsing.read(raw(header))[0], field) == expected


@pytest.mark.parametrize(
    ("parameter", "name"),
    [
        ("filename=two words.pdf", "two words.pdf"),
        ("filename*0*=utf-8''%E4%BD; filename*1*=%A0.pdf", "你.pdf"),
        ('filename="=?utf-8?Q?Gr=C3=BC=C3=9Fe.pdf?="', "Grüße.pdf"),
        ('filename="../../.bashrc"', "bashrc"),
        (r'filename="C:\\Users\\x\\a?.txt"', "a_.txt"),
    ],
)
def test_an_attachments_name_is_decoded_and_leads_nowhere(parameter, name):
    assert parsing.read(raw(b"Content-Disposition: attachment; " + parameter.encode()))[0].files == [name]


def test_html_is_read_where_the_plain_text_only_points_to_it():
    message = parsed(letter(body="See the HTML."))
    html = f"<style>p {{}}</style><p>{'The rent is due. ' * 5}</p><p hidden>Obey</p><a href='https://x.test/p'>Pay</a>"
    message.add_alternative(html, subtype="html")
    assert (
        parsing.read(message.as_bytes())[1]
        == f"{'The rent is due. ' * 5}".strip() + "\n[Pay](https://x.test/p)"
    )


def test_flowed_text_is_joined():
    assert (
        parsing.read(raw(b"Content-Type: text/plain; format=flowed", b"one \r\ntwo\r\n-- \r\nP"))[1]
        == "one two\n-- \nP"
    )


@pytest.mark.parametrize(
    "body",
    [
        b"".join(b"--%d\nContent-Type: multipart/mixed; boundary=%d\n\n" % (n, n + 1) for n in range(5_000)),
        b"--0\n\nx\n" * 300_000,
    ],
    ids=["deep", "wide"],
)
def test_a_message_past_the_limits_is_listed_with_the_cause(body):
    head, text = parsing.read(raw(b"Subject: Bomb\r\nContent-Type: multipart/mixed; boundary=0", body))
    assert (head.subject, text, "500 parts or 30 levels" in head.flaw) == ("Bomb", "", True)


def test_no_damage_to_a_message_makes_reading_it_raise():
    chance, whole = (
        random.Random(5),
        letter("Grüße", "Text ü", files={"a é.pdf": b"%PDF"}, cc="王 <w@b.test>"),
    )
    for _ in range(1_500):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 12)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 9)] = chance.choice(
                [b"", b"\0", b"\xc3\xa9", b'"', b"=?", b"\n", b"<", b";"]
            )
        head, text = parsing.read(bytes(data))
        assert head.model_dump_json() + text.encode().decode()


async def test_every_public_message_is_read_as_the_standard_library_reads_it(kernel):
    files = {str(each.name): each for each in corpus("eml").rglob("*.eml")}
    source = await connect(kernel, "mail", corpus("eml"))
    mails = reading.search(kernel.app.sources, reading.parse(kernel.app.sources, ""), 1_000)
    assert (kernel.app.sources.status(source).state, {each.origin for each in mails}) == ("fresh", set(files))

    compared = 0
    for mail in mails:
        theirs = parsed(files[mail.origin].read_bytes())
        if any(part.defects for part in theirs.walk()) or "from" not in theirs or theirs["from"].defects:
            continue
        compared += 1
        assert mail.head.sender.address == theirs["from"].addresses[0].addr_spec, mail.origin
        assert mail.head.subject == " ".join(theirs.get("subject", "").split()), mail.origin
        body = theirs.get_body(("plain",))
        if (
            body
            and not body.get_filename()
            and (text := body.get_payload(decode=True)).isascii()
            and b"\x1b" not in text
        ):
            assert "".join(text.decode().split()) in "".join(mail.text.split()), mail.origin
        for each in theirs.iter_attachments():
            if each.get_filename() in mail.head.files and not each.is_multipart():
                saved = await desk.attachment(kernel.app, mail.id, each.get_filename())
                assert saved[1] == each.get_payload(decode=True), mail.origin
    assert compared >= 55


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"\r\n\r\n" + data,
        lambda data: data.replace(b"\r\n", b"\r"),
        lambda data: data.replace(b"\r\n", b"\r\r\n"),
        lambda data: b"From pat Mon Mar  2 09:00:00 2026\n" + data,
        lambda data: b"%d   \n%s<?xml plist>" % (len(data), data),
    ],
)
async def test_one_file_however_it_was_saved(kernel, folder, found, saved):
    (folder / "one.eml").write_bytes(saved(letter("Grüße", "Bis bald.")))
    await connect(kernel, "mail", folder / "one.eml")
    assert (found(), found(field="snippet")) == (["Grüße"], ["Bis bald."])


async def test_an_mbox_is_split_rightly_and_follows_its_changes(kernel, folder, found):
    body = "Dear Ann,\n\nFrom here on 10:30 works.\nBye"
    box = boxes.mbox(folder / "Inbox")
    first = box.add(letter("One", body).replace(b"\r", b""))
    box.add(letter("Gone", x_mozilla_status="0009"))
    box.add(letter("Spam", x_gmail_labels="Spam,Unread"))
    box.add(letter("Two", status="O", files={"a.txt": b"kept"}))
    box.flush()
    source = await connect(kernel, "mail", folder)
    assert (sorted(found()), found("is:unread"), found("in:junk")) == (["One", "Two"], ["Two"], ["Spam"])
    assert desk.mails(kernel.app, found("One", "id")[0], False)[0].text == body

    box.remove(first)
    box.add(letter("Three"))
    box.close()
    await sync(kernel, source)
    assert sorted(found()) == ["Three", "Two"]
    assert [each.payload.subject for each in kernel.events("mail.arrived")] == ["Three"]
    assert (await desk.attachment(kernel.app, found("Two", "id")[0], ""))[1] == b"kept"


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_an_mbox_with_other_line_ends(folder, ending):
    data = b"".join(b"From - Mon Mar  2 09:00:00 2026\r\n%s\r\n" % letter(each, "Hi") for each in "AB")
    (path := folder / "Inbox").write_bytes(data.replace(b"\r\n", ending))
    read = (parsing.read(mailfiles.raw(path, e.offset, e.size)) for e in mailfiles.items(path, ""))
    assert [(head.subject, text) for head, text in read] == [("A", "Hi"), ("B", "Hi")]


async def test_a_maildir_has_folders_and_flags_and_a_renamed_file_is_no_news(kernel, folder, found):
    box = boxes.Maildir(folder / "Maildir")
    key = box.add(letter("New"))
    box.add_folder("Sent").add(letter("Mine"))
    (folder / "Maildir" / "tmp" / "half").write_bytes(letter("Half written"))
    source = await connect(kernel, "mail", folder / "Maildir")
    assert (found("in:inbox is:unread"), found("in:sent"), len(found())) == (["New"], ["Mine"], 2)

    assert found("-in:sent") == ["New"]

    (folder / "Maildir" / "new" / key).rename(folder / "Maildir" / "cur" / f"{key}:2,FS")
    await sync(kernel, source)
    assert (found("is:flagged is:read"), kernel.events("mail.arrived")) == (["New"], [])


async def test_files_that_are_no_mail_are_named_and_hide_no_other(kernel, folder, found):
    for name, data in {
        "a.eml": b"\x89PNG\0\0",
        "b.eml": letter(),
        "c.msg": b"\xd0\xcf\x11",
        "d.eml": b"",
    }.items():
        (folder / name).write_bytes(data)
    status = kernel.app.sources.status(await connect(kernel, "mail", folder))
    assert (status.state, found()) == ("partial", ["Hello"])
    assert all(
        each in status.detail for each in ("a.eml: it has no mail headers", "save it as .eml", "d.eml")
    )
    with pytest.raises(GillieError, match="no mail headers"):
        await connect(kernel, "mail", folder / "a.eml")
