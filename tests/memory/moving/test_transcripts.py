import json
import zipfile
from datetime import datetime

import pytest

from gillie.core.errors import GillieError, TooLarge
from gillie.memory.importers import bundle, reading
from tests.memory.moving.samples import KEY, TRANSCRIPT, folder, lines, said, zipped
from tests.support.memory import holding

TEXTS = [json.loads(line)["text"] for line in TRANSCRIPT.splitlines()]


@pytest.fixture
def put(tmp_path):
    return lambda content, name="talk.jsonl": folder(tmp_path, {name: content}) / name


def reasons(report):
    return {each["line"]: each["reason"] for each in report["passed_over"]}


async def test_a_search_gives_the_id_that_a_message_came_with(home, put):
    report = home.bring_in("transcript", put(TRANSCRIPT))
    assert (report["messages"], report["conversations"], report["passed_over"]) == (3, 2, [])
    hit = (await home.found("boiler"))[0]
    assert (hit["id"], hit["title"], hit["labels"]) == ("1", "house", ["private", "untrusted"])
    assert hit["time"].startswith("2025-03-01T14:30")


def test_a_preview_counts_the_same_and_changes_nothing(home, put):
    path, before = put(TRANSCRIPT * 2), home.app.journal.head()
    preview = home.bring_in("transcript", path, preview=True)
    assert home.app.journal.head() == before
    assert preview | {"status": "done"} == home.bring_in("transcript", path)
    assert (preview["messages"], preview["known"]) == (3, 3)


def test_a_file_that_has_grown_adds_only_the_rest_also_without_ids(home, put):
    yes = {"conversation": "a", "text": "Yes"}
    home.bring_in("transcript", put(lines(yes, yes)))
    report = home.bring_in("transcript", put(lines({"text": "First"}, yes, yes, yes)))
    assert (report["messages"], report["known"]) == (2, 2)


def test_another_file_with_the_same_ids_is_not_taken_for_a_repeat(home, put):
    home.bring_in("transcript", put(lines(said(1, "One thing"))))
    home.bring_in("transcript", put(lines(said(1, "Another thing"))))
    assert home.said() == ["One thing", "Another thing"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\r\n", "\r", "\n\n"])
def test_however_it_was_saved(home, put, encoding, end):
    home.bring_in("transcript", put(TRANSCRIPT.replace("\n", end).encode(encoding)))
    assert home.said() == TEXTS


@pytest.mark.parametrize("block", [64, 97, 1000])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_list_is_read_across_any_cut(home, put, monkeypatch, block, encoding, indent):
    monkeypatch.setattr(bundle, "BLOCK", block)
    texts = [f'{"長い🦀" * number} "{number}"\u2028\ufeff]' for number in range(60)]
    records = [said(number, text) | {"seen": [True, None, -1.5e10]} for number, text in enumerate(texts)]
    content = json.dumps(records, indent=indent, ensure_ascii=False).replace("\n", "\r\n")
    assert home.bring_in("transcript", put(content.encode(encoding)))["passed_over"] == []
    assert home.said() == texts


def test_damaged_lines_are_named_and_cost_only_themselves(home, put):
    rows = [
        "A title",
        lines(said(1, "First")),
        '{"id": 2, "text": "cut o',
        lines(said(3, "Third"), said(4, " ")),
    ]
    rows += [lines(said(5, "When?", time="01/02/2024"), said(6, "Sixth")), '{"id": 7, "te']
    report = home.bring_in("transcript", put("\n".join(row.strip() for row in rows)))
    assert home.said() == ["First", "Third", "Sixth"]
    found = reasons(report)
    assert list(found) == [1, 3, 5, 6, 8]
    assert ("not valid JSON" in found[3], "time is unclear" in found[6], "file ends" in found[8]) == (
        True,
    ) * 3


def test_a_list_that_ends_early_says_so(home, put):
    report = home.bring_in("transcript", put(json.dumps([said(1, "First"), None])[:-1]))
    assert home.said() == ["First"]
    assert "ends early" in report["passed_over"][-1]["reason"]


@pytest.mark.parametrize(
    "written",
    [
        "2023-05-28T11:56:00Z",
        "2023-05-28 13:56",
        1685274960,
        "1685274960000",
        "1:56 pm on 28 May, 2023",
        "May 28th, 2023 at 1:56 PM",
        "Sun, 28 May 2023 07:56:00 EDT",
        "2023/5/28 12:56:00 +01:00",
        "28.05.2023 13:56",
        "5/28/2023 11:56 UTC",
        "2023年5月28日 13:56",
    ],
)
def test_times(home, put, written):
    home.bring_in("transcript", put(lines(said(1, "Then", time=written))))
    assert home.messages()[0].time == datetime.fromisoformat("2023-05-28T13:56+02:00").timestamp()


def test_half_a_surrogate_pair_and_keys_do_not_reach_the_home(home, put):
    home.kernel.set(api_key="my-own-provider-secret")
    texts = [
        "Broken \ud83d",
        f"Try\n{KEY}",
        "Mine is my-own-provider-secret",
        "A task-list-for-the-2025-season",
    ]
    home.bring_in("transcript", put(json.dumps([said(1, text) for text in texts])))
    assert home.said() == ["Broken \ufffd", "Try\n[secret]", "Mine is [secret]", texts[3]]
    assert holding(home.app.home.root, KEY) == []


async def test_what_was_forgotten_stays_out(home, put):
    home.bring_in("transcript", put(TRANSCRIPT))
    home.forget((await home.found("ferry"))[0]["event"])
    home.forget(conversation=(await home.found("boiler"))[0]["conversation"])
    report = home.bring_in("transcript", put(TRANSCRIPT + lines(said(2, "More on it", conversation="house"))))
    assert (report["messages"], report["forgotten"], home.said()) == (0, 3, TEXTS[1:2])


def test_an_import_that_was_cut_off_is_finished_by_the_next(home, put):
    def cut_off(share):
        raise KeyboardInterrupt

    texts = [f"Message {number}" for number in range(1000)]
    path = put(lines(*(said(number, text) for number, text in enumerate(texts))))
    with pytest.raises(KeyboardInterrupt):
        home.bring_in("transcript", path, on_progress=cut_off)
    assert 0 < len(home.said()) < len(texts)
    home.bring_in("transcript", path)
    assert home.said() == texts
    assert home.verifies()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("id,text\n1,hello\n", "line 1 of talk.jsonl: it is not a JSON object"),
        ("", "has no messages"),
        (bytes(range(256)) * 9, "is not text"),
        (b"PK\x03\x04 and no more", "damaged or unfinished ZIP"),
        ('{"a":' * 100_000, "not valid JSON"),
    ],
    ids=["table", "empty", "binary", "half a ZIP", "deep"],
)
def test_another_sort_of_file_is_refused(home, put, content, complaint):
    with pytest.raises(GillieError, match=complaint):
        home.bring_in("transcript", put(content))


def test_a_bomb_is_refused_before_it_is_unpacked(home, tmp_path):
    bomb = zipped(tmp_path / "bomb.zip", {"a.jsonl": TRANSCRIPT + " " * 30_000_000})
    with pytest.raises(TooLarge, match="200 times its size"):
        home.bring_in("transcript", bomb)
    with zipfile.ZipFile(tmp_path / "rare.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.jsonl", TRANSCRIPT)
    with pytest.raises(GillieError, match="unpack it yourself"):
        home.bring_in("transcript", tmp_path / "rare.zip")
    assert home.said() == []


def test_limits_are_stated(home, put, monkeypatch):
    report = home.bring_in("transcript", put(lines(said(1, "a " * 500_001), said(2, "Short"))))
    assert reasons(report) == {1: "a message may have 1,000,000 characters"}
    monkeypatch.setattr(reading, "LONGEST_RECORD", 2_000_000)
    with pytest.raises(TooLarge, match="2 million characters"):
        home.bring_in("transcript", put(lines(said(1, "a " * 3_000_000))))
