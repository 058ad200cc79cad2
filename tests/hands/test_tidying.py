"""Moving and deleting."""

import errno
from pathlib import Path

import pytest

from gillie.core.actions import Kind
from gillie.core.errors import ToolError
from gillie.hands.files import walk


def files(hands):
    return sorted(
        p.relative_to(hands.workspace).as_posix() for p in hands.workspace.rglob("*") if p.is_file()
    )


@pytest.mark.parametrize(
    ("destination", "end"),
    [
        ("b.txt", "b.txt"),
        ("A.txt", "A.txt"),
        ("box", "box/a.txt"),
        ("new/", "new/a.txt"),
        ("x/y/b.txt", "x/y/b.txt"),
    ],
)
async def test_a_file_is_renamed_or_put_in_a_folder(hands, destination, end):
    source = hands.put("a.txt", "text")
    (hands.workspace / "box").mkdir()
    action = hands.describe("move_file", source="a.txt", destination=destination)
    places = [(Kind.WRITE, str(source)), (Kind.WRITE, str(hands.workspace / end))]
    assert [(each.kind, each.target) for each in action.effects] == places
    assert not hands.verify("move_file", action)
    await hands.call("move_file", source="a.txt", destination=destination)
    assert files(hands) == [end]


async def test_a_move_replaces_a_file_only_on_request_and_as_a_deletion(hands):
    hands.put("a.txt", "new")
    target = hands.put("b.txt", "old")
    with pytest.raises(ToolError, match="exists already"):
        hands.describe("move_file", source="a.txt", destination="b.txt")
    action = hands.describe("move_file", source="a.txt", destination="b.txt", replace=True)
    assert (action.effects[-1].kind, action.effects[-1].target) == (Kind.DELETE, str(target))
    assert not hands.verify("move_file", action)
    await hands.call("move_file", source="a.txt", destination="b.txt", replace=True)
    assert (files(hands), target.read_text()) == (["b.txt"], "new")


@pytest.mark.parametrize(
    ("source", "destination", "message"),
    [
        ("box", "box/inner/", "into itself"),
        ("box/a.txt", "box", "there already"),
        ("box", "b.txt", "exists already"),
        ("box/a.txt", "b.txt/", "is a file"),
        ("box/*.txt", "c/", "no pattern"),
        ("a.txt", "c/", "Did you mean box/a.txt"),
        (".", "../elsewhere", "workspace itself"),
        ("../outside", "c", "as a whole"),
    ],
)
def test_a_move_that_cannot_work_is_refused(hands, source, destination, message):
    hands.put("box/a.txt")
    hands.put("b.txt")
    with pytest.raises(ToolError, match=message):
        hands.describe("move_file", source=source, destination=destination, replace=True)


async def test_a_folder_moves_to_another_disk_with_its_links(hands, monkeypatch):
    rename = Path.replace

    def within_one_folder(old, new):
        if old.parent != new.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(old, new)

    hands.put("box/a.txt", "text")
    (hands.workspace / "box/link").symlink_to(hands.outside)
    monkeypatch.setattr(Path, "replace", within_one_folder)
    await hands.call("move_file", source="box", destination="disk/")
    assert files(hands) == ["disk/box/a.txt"]
    assert (hands.workspace / "disk/box/link").is_symlink()


async def test_deleting_a_folder_shows_the_count_and_the_list_first(hands):
    for name in ("old/a.txt", "old/deep/b.txt", "keep.txt"):
        hands.put(name)
    action = hands.describe("delete_file", path="old")
    assert action.summary == "Delete the folder old with 2 files and 1 folder"
    assert action.preview.splitlines() == ["old/", "old/a.txt", "old/deep/", "old/deep/b.txt"]
    assert not hands.verify("delete_file", action)
    await hands.call("delete_file", path="old")
    assert files(hands) == ["keep.txt"]


@pytest.mark.parametrize("path", ["old", "old/*"])
@pytest.mark.parametrize("changed", ["old/new.txt", "old/a.txt"])
def test_a_change_in_what_would_go_voids_the_approval(hands, path, changed):
    hands.put("old/a.txt")
    facts = hands.describe("delete_file", path=path).facts
    assert hands.describe("delete_file", path=path).facts == facts
    hands.put(changed, "precious")
    assert hands.describe("delete_file", path=path).facts != facts


@pytest.mark.parametrize(
    ("pattern", "gone"),
    [
        ("*.tmp", ["[1].tmp", "a.tmp"]),
        ("?.tmp", ["a.tmp"]),
        ("[1]*", ["[1].tmp"]),
        (".*.tmp", [".hidden.tmp"]),
        ("logs/*.tmp", ["logs/b.tmp"]),
        ("**/*.tmp", ["[1].tmp", "a.tmp", "logs/b.tmp"]),
    ],
)
async def test_a_pattern_deletes_exactly_what_it_listed(hands, pattern, gone):
    everything = [".git/c.tmp", ".hidden.tmp", "1.txt", "[1].tmp", "a.tmp", "logs/b.tmp"]
    for name in everything:
        hands.put(name)
    action = hands.describe("delete_file", path=pattern)
    assert action.summary.startswith(f"Delete {len(gone)} file")
    assert action.preview.splitlines() == gone
    assert [each.target for each in action.effects] == [str(hands.workspace / name) for name in gone]
    await hands.call("delete_file", path=pattern)
    assert files(hands) == [name for name in everything if name not in gone]


@pytest.mark.parametrize("path", ["box/link", "box/link/", "box", "box/*", "box/**"])
async def test_a_link_is_deleted_and_not_its_target(hands, path):
    kept = hands.put("kept/a.txt")
    (hands.workspace / "box").mkdir()
    (link := hands.workspace / "box/link").symlink_to(kept.parent)
    await hands.call("delete_file", path=path)
    assert (link.is_symlink(), kept.exists()) == (False, True)


@pytest.mark.parametrize("path", [".", "./", "..", "../workspace", "../work*", "box/.."])
def test_the_workspace_is_never_deleted(hands, path):
    hands.put("box/a.txt")
    with pytest.raises(ToolError, match="workspace itself"):
        hands.describe("delete_file", path=path)


def test_a_folder_that_holds_the_home_is_not_deleted(hands):
    with pytest.raises(ToolError, match="as a whole"):
        hands.describe("delete_file", path=str(hands.outside))


def test_more_than_can_be_listed_is_not_deleted(hands, monkeypatch):
    monkeypatch.setattr(walk, "MOST", 2)
    for name in "abc":
        hands.put(f"box/{name}")
    for path in ("box", "box/*"):
        with pytest.raises(ToolError, match="more than 2 items"):
            hands.describe("delete_file", path=path)
