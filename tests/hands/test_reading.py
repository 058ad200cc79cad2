import os
import re

import pytest

from gillie.core.actions import Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.labels import PRIVATE
from tests.hands.samples import pdf


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gbk"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
async def test_text_reads_the_same_however_it_was_saved(hands, encoding, end):
    result = await hands.read(f"周五下午{end}去看牙医 at 3{end}".encode(encoding))
    assert (result.text, result.labels) == ("周五下午\n去看牙医 at 3\n", PRIVATE)


@pytest.mark.parametrize(
    "text", ["BMW service on Friday", "A PDF starts with %PDF-1.7", "GIF89a is a format"]
)
async def test_text_that_starts_like_another_format_is_text(hands, text):
    assert (await hands.read(text)).text == text


async def test_an_empty_file_is_said_to_be_empty(hands):
    assert (await hands.read("")).text == "The file is empty."


def test_a_read_names_the_place_that_a_link_leads_to(hands):
    (hands.workspace / "link").symlink_to(hands.outside / "real.txt")
    action = hands.describe("read_file", path="link")
    assert action.risk == Risk.READ
    assert [(each.kind, each.target) for each in action.effects] == [
        (Kind.READ, str(hands.outside / "real.txt"))
    ]


@pytest.mark.parametrize("asked", ["budget.txt", "Budget", "buget.csv", "other/budget.csv"])
async def test_a_missing_file_names_close_matches(hands, asked):
    hands.put("money/budget.csv")
    hands.put("poem.txt")
    result = await hands.call("read_file", path=asked)
    assert result.text == f"{asked} does not exist. Did you mean money/budget.csv?"
    assert (result.failed, result.labels) == (True, PRIVATE)


async def test_neighbours_outside_the_workspace_are_not_named(hands):
    (hands.outside / "diary.txt").touch()
    assert "diary.txt" not in (await hands.call("read_file", path="../outside/diary.md")).text


async def test_a_folder_is_listed(hands):
    hands.put("notes/a.txt", "hello")
    assert (await hands.call("read_file", path="notes")).text.startswith(
        "notes is a folder.\nnotes/a.txt (5 B"
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("".join(f"第{number}行的文字\n" for number in range(110_000)), "utf-8"),
        ("".join(f"第{number}行的文字\n" for number in range(110_000)), "utf-16"),
        ("牙" * 700_000, "utf-8"),
    ],
    ids=["lines", "utf-16", "one line"],
)
async def test_the_parts_of_a_long_file_add_up_to_it(hands, text, encoding):
    hands.put("long.txt", text.encode(encoding))
    parts = [(await hands.call("read_file", path="long.txt", part=part)).text for part in (1, 2, 3)]
    assert parts[1].endswith("[Cut: this was part 2 of 3. Call again with part=3 to read on.]")
    assert "".join(re.sub(r"\n\[Cut: .*\]$", "", part) for part in parts) == text
    with pytest.raises(ToolError, match="only 3 parts"):
        await hands.call("read_file", path="long.txt", part=4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), r"old Office file.*\.docx"),
        (b"\0\0\0\x18ftypheic" + bytes(50), "HEIC.*JPEG"),
        (b"\x1f\x8b\x08" + bytes(50), "archive"),
        (bytes(range(256)), "binary file"),
    ],
)
async def test_other_formats_are_named(hands, content, message):
    with pytest.raises(ToolError, match=message):
        await hands.read(content, "report.docx")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", ["read_file", "write_file", "edit_file", "delete_file", "list_files"])
def test_a_pipe_is_refused_unopened(hands, name):
    os.mkfifo(hands.workspace / "pipe")
    with pytest.raises(ToolError, match="device, pipe or socket"):
        hands.describe(name, path="pipe", content="a", old="a", new="b")


@pytest.mark.parametrize(
    "name", ["read_file", "write_file", "edit_file", "delete_file", "list_files", "move_file"]
)
async def test_nothing_is_told_of_an_off_limits_path(hands, name):
    secret = hands.home.root / "token"
    arguments = {
        "path": str(secret),
        "source": str(secret),
        "destination": "a",
        "content": "",
        "old": "s",
        "new": "",
    }
    absent = hands.describe(name, **arguments)
    secret.write_text("secret")
    assert hands.describe(name, **arguments) == absent
    assert absent.effects[0].target == str(secret)
    with pytest.raises(ToolError, match="off limits"):
        await hands.call(name, **arguments)
    assert secret.read_text() == "secret"


async def test_a_listing_has_sizes_and_marks_folders_and_links(hands):
    hands.put("b.txt", "x" * 1_500)
    hands.put("A/inner.md")
    (hands.workspace / "link").symlink_to(hands.outside)
    result = await hands.call("list_files")
    assert re.fullmatch(r"A/\nb\.txt \(1\.5 kB, \d{4}-\d\d-\d\d\)\nlink \(link\)", result.text)
    assert result.labels == PRIVATE
    assert (await hands.call("list_files", path="**/*.md")).text.startswith("A/inner.md (0 B")
    assert (await hands.call("list_files", path=str(hands.outside))).text == "The folder is empty."


async def test_a_search_finds_names_and_lines_in_any_case_and_encoding(hands):
    hands.put("Café/menu.txt", "Tea\nThe CAFÉ opens at 8\n".encode("utf-16"))
    hands.put("old.txt", "Meet me at the café".encode("cp1252"))
    hands.put("mac.txt", "cafe\u0301")
    hands.put(".git/log", "café")
    hands.put("bill.pdf", pdf("Total"))
    result = await hands.call("search_files", query="café")
    assert result.text.splitlines() == [
        "Café/",
        "mac.txt:1: cafe\u0301",
        "old.txt:1: Meet me at the café",
        "Café/menu.txt:2: The CAFÉ opens at 8",
        "[Not searched inside 1 file; use read_file: bill.pdf]",
    ]
    assert result.labels == PRIVATE


async def test_a_query_is_plain_text(hands):
    hands.put("a.txt", "price (net) 1.5\nprice net 105")
    assert (await hands.call("search_files", query="(net) 1.5")).text == "a.txt:1: price (net) 1.5"
    assert (await hands.call("search_files", query="*.TXT")).text == "a.txt"


async def test_a_search_keeps_out_of_links_the_home_and_hidden_files_outside(hands):
    for path in (hands.home.root / "token", hands.outside / ".netrc", hands.outside / "open.txt"):
        path.write_text("needle")
    (hands.workspace / "folder").symlink_to(hands.outside)
    (hands.workspace / "file").symlink_to(hands.outside / "open.txt")
    assert (await hands.call("search_files", query="needle")).text.startswith("No file")
    found = await hands.call("search_files", query="needle", path=str(hands.outside))
    assert found.text == f"{hands.outside / 'open.txt'}:1: needle"


async def test_a_search_with_many_hits_says_what_it_left_out(hands):
    for number in range(20):
        hands.put(f"{number:02}.txt", "x" * 500 + "needle\n" + "needle\n" * 29)
    lines = (await hands.call("search_files", query="needle")).text.splitlines()
    assert lines[0] == f"00.txt:1: …{'x' * 100}needle"
    assert lines[20] == "00.txt: and 10 more lines"
    assert "stopped early" in lines[-1]
