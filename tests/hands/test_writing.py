import errno
import hashlib
import os
import stat
import sys

import pytest

from gillie.core.actions import Action, Kind
from gillie.core.errors import ToolError
from tests.hands.samples import pdf


async def test_a_write_makes_its_folders_and_saves_exactly_what_it_was_given(hands):
    result = await hands.call("write_file", path="a/b/牙医.txt", content="one\r\ntwo ✓")
    assert result.text == "Wrote a/b/牙医.txt."
    assert (hands.workspace / "a/b/牙医.txt").read_bytes() == "one\r\ntwo ✓".encode()


def test_a_write_is_shown_as_a_diff_and_bound_to_both_contents(hands):
    before, after = ("".join(f"{n}\n" for n in range(1, 21)).replace("10", word) for word in ("10", "ten"))
    path = hands.put("a.txt", before)
    action = hands.describe("write_file", path="a.txt", content=after)
    assert action.summary == "Overwrite a.txt"
    assert action.preview == "--- a.txt\n+++ a.txt\n@@ -7,7 +7,7 @@\n 7\n 8\n 9\n-10\n+ten\n 11\n 12\n 13"
    assert [(each.kind, each.target) for each in action.effects] == [(Kind.WRITE, str(path))]
    hashes = [hashlib.sha256(text.encode()).hexdigest() for text in (before, after)]
    assert [action.facts["before"], action.facts["after"]] == hashes
    assert path.read_text() == before


def test_a_huge_diff_is_cut_and_says_so(hands):
    hands.put("a.txt", "".join(f"{n}\n" for n in range(50_000)))
    action = hands.describe("write_file", path="a.txt", content="".join(f"{n * 7}\n" for n in range(50_000)))
    assert action.preview.endswith("more characters.]")


async def test_an_append_can_be_verified_from_its_stored_action(hands):
    hands.put("log.txt", "again\n")
    arguments = {"path": "log.txt", "content": "again\n", "append": True}
    action = Action.model_validate_json(hands.describe("write_file", **arguments).model_dump_json())
    assert not hands.verify("write_file", action)
    await hands.call("write_file", **arguments)
    assert hands.verify("write_file", action)


@pytest.mark.parametrize(
    ("encoding", "mark"), [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-be", "\ufeff"), ("cp1251", "")]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
async def test_edits_and_appends_keep_encoding_mark_and_line_ends(hands, encoding, mark, end):
    path = hands.put("list.txt", f"{mark}Купить молоко{end}и хлеб{end}и сыр".encode(encoding))
    await hands.call("edit_file", path="list.txt", old="молоко\nи хлеб", new="чай\nи \\1 сахар")
    await hands.call("write_file", path="list.txt", content="и мёд\n", append=True)
    assert path.read_bytes() == f"{mark}Купить чай{end}и \\1 сахар{end}и сыр{end}и мёд{end}".encode(encoding)


async def test_an_edit_leaves_odd_bytes_and_line_ends_elsewhere_alone(hands):
    rest = "完成\r\n".encode() + "系统找不到指定的路径。\n".encode("gbk")
    path = hands.put("log.txt", rest + b"old\n")
    await hands.call("edit_file", path="log.txt", old="old", new="new")
    assert path.read_bytes() == rest + b"new\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tea", "x", "more than once"),
        ("aa", "x", "more than once"),
        ("milk", "x", "not in a.txt"),
        ("", "x", "append=true"),
        ("aaa", "aaa", "the same"),
        ("aaa", "牙", "has no “牙”"),
    ],
)
def test_an_edit_that_cannot_be_sure_is_refused(hands, old, new, message):
    hands.put("a.txt", "tea at the café, tea, aaa".encode("cp1252"))
    with pytest.raises(ToolError, match=message):
        hands.describe("edit_file", path="a.txt", old=old, new=new)


async def test_every_match_is_replaced_on_request(hands):
    path = hands.put("a.txt", "tea, tea")
    await hands.call("edit_file", path="a.txt", old="tea", new="rum", every=True)
    assert path.read_text() == "rum, rum"


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("new.docx", "plain text"),
        ("new.XLSX", "plain text"),
        ("new.pdf", "plain text"),
        ("scan", "plain text"),
        ("folder", "is a folder"),
        ("new/", "names a folder"),
        ("folder/locked.txt/a.txt", "is a file, not a folder"),
        ("folder/locked.txt", "read-only"),
        ("n" * 300, "Cannot use"),
    ],
)
def test_text_is_not_written_where_it_does_not_belong(hands, path, message):
    hands.put("scan", pdf("Contract"))
    hands.put("folder/locked.txt").chmod(0o444)
    with pytest.raises(ToolError, match=message):
        hands.describe("write_file", path=path, content="text")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
async def test_a_write_keeps_permissions_and_links(hands):
    real = hands.put("real.sh", "old")
    real.chmod(0o773)
    (link := hands.workspace / "link").symlink_to(real)
    await hands.call("write_file", path="link", content="new")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode), link.is_symlink()) == ("new", 0o773, True)


async def test_a_full_disk_leaves_the_old_file_whole(hands, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = hands.put("a.txt", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ToolError, match="free some space"):
        await hands.call("write_file", path="a.txt", content="new")
    assert (path.read_text(), list(hands.workspace.iterdir())) == ("old", [path])
