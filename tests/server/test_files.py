import os
import sys

import docx
import openpyxl
import pytest
from PIL import Image

from gillie.core.errors import GillieError
from gillie.desk import files
from tests.hands.samples import pdf, saved

ROUTES = ("/api/files", "/api/files/preview", "/api/files/content")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def get(daemon, route, path, **more):
    return daemon.http.get(f"/api/files{route}", params={"path": path, **more})


def names(listing):
    return [entry["name"] for entry in listing["entries"]]


def test_a_big_folder_comes_in_pages_with_folders_first(gillie, daemon):
    (gillie.workspace / "many" / "zoo").mkdir(parents=True)
    wanted = [f"{'Ff'[number % 2]}ile {number:03}.txt" for number in range(230)]
    for name in wanted:
        (gillie.workspace / "many" / name).write_text("four")
    pages = [get(daemon, "", "many", offset=offset).json() for offset in (0, 100, 200, 300)]
    assert [len(page["entries"]) for page in pages] == [100, 100, 31, 0]
    assert [name for page in pages for name in names(page)] == ["zoo", *wanted]
    assert (pages[0]["total"], pages[0]["entries"][1]["bytes"]) == (231, 4)
    assert names(daemon.get("/api/files")) == ["many"]
    assert "whole number" in get(daemon, "", "many", offset="-1").json()["error"]


def test_each_format_is_previewed_by_its_content(gillie, daemon):
    word, book = docx.Document(), openpyxl.Workbook()
    word.add_paragraph("Dear Ann")
    book.active.append(["Rent", 950])
    samples = {
        "~笔记 #1.md": ("# 标题".encode(), "markdown", "# 标题"),
        "old.txt": ("Café crème for Zoë".encode("cp1252"), "text", "Café crème for Zoë"),
        "empty.txt": (b"", "text", ""),
        "lease.pdf": (pdf("Twelve months"), "document", "Twelve months"),
        "letter.docx": (saved(word), "document", "Dear Ann"),
        "sums.xlsx": (saved(book), "document", "950"),
        "misnamed.txt": (saved(Image.new("RGB", (4, 4)), "png"), "image", ""),
        "drawing.svg": (b"<svg><script>alert(1)</script></svg>", "text", "<script>"),
        "program": (bytes(range(32)) * 9, "none", ""),
    }
    for name, (data, kind, words) in samples.items():
        (gillie.workspace / name).write_bytes(data)
        shown = get(daemon, "/preview", name).json()
        assert (shown["name"], shown["kind"], shown["bytes"], shown["cut"]) == (name, kind, len(data), False)
        assert words in shown["text"]
        assert get(daemon, "/content", name).content == data


def test_a_long_file_is_cut_and_a_damaged_one_says_why_and_both_download_whole(gillie, daemon):
    (gillie.workspace / "long.txt").write_text("长" * 400_000, encoding="utf-8")
    (gillie.workspace / "bad.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    long, bad = (get(daemon, "/preview", name).json() for name in ("long.txt", "bad.pdf"))
    assert (long["text"], long["cut"]) == ("长" * files.LONGEST_PREVIEW, True)
    assert (bad["kind"], bad["problem"]) == ("none", "bad.pdf is damaged and cannot be read.")
    assert len(get(daemon, "/content", "long.txt").content) == 1_200_000


def test_no_file_is_served_as_a_page(gillie, daemon):
    for name in ("page.html", "drawing.svg", "code.js", "posing.png"):
        (gillie.workspace / name).write_text("<svg onload='alert(1)'><script>alert(1)</script></svg>")
        headers = get(daemon, "/content", name).headers
        assert headers["content-type"] == "application/octet-stream"
        assert headers["content-disposition"] == f"attachment; filename*=UTF-8''{name}"
        assert headers["x-content-type-options"] == "nosniff"
        assert "sandbox" in headers["content-security-policy"]


@posix
def test_nothing_outside_the_workspace_is_reached(gillie, daemon, tmp_path):
    (tmp_path / "outside.txt").write_text("not for the Library")
    (gillie.workspace / "inside.txt").write_text("fine")
    for name, target in {"out": "../outside.txt", "up": "..", "den": gillie.home, "in": "inside.txt"}.items():
        (gillie.workspace / name).symlink_to(target)
    paths = ("..", "../outside.txt", "a/../../outside.txt", str(tmp_path / "outside.txt"), "out", "up")
    for path in (*paths, "up/outside.txt", "den", "den/journal.db", "../home/journal.db"):
        for route in ROUTES:
            answer = daemon.http.get(route, params={"path": path})
            assert (path, answer.status_code) == (path, 400)
            assert "workspace" in answer.json()["error"]
    entries = {each["name"]: (each["kind"], each["bytes"]) for each in daemon.get("/api/files")["entries"]}
    closed = dict.fromkeys(("out", "up", "den"), ("other", None))
    assert entries == closed | dict.fromkeys(("in", "inside.txt"), ("file", 4))
    assert get(daemon, "/content", "in").text == "fine"


def test_a_home_inside_the_workspace_stays_closed(gillie, tmp_path):
    gillie.env["GILLIE_WORKSPACE"] = str(tmp_path)
    daemon = gillie.serve()
    assert "workspace" in names(daemon.get("/api/files"))
    assert "home" not in names(daemon.get("/api/files"))
    assert get(daemon, "", "home").status_code == 400
    assert get(daemon, "/content", "home/journal.db").status_code == 400


@posix
async def test_a_link_that_appears_after_the_check_is_not_followed(kernel, tmp_path, monkeypatch):
    app = kernel.app
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "a.txt").write_text("not for the Library")
    app.folders.workspace.mkdir(exist_ok=True)
    resolve = app.folders.resolve

    def resolve_then_swap(path):
        place = resolve(path)
        (app.folders.workspace / "folder").symlink_to(tmp_path / "elsewhere")
        return place

    monkeypatch.setattr(app.folders, "resolve", resolve_then_swap)
    with pytest.raises(GillieError, match="cannot be read"):
        files.open_file(app, "folder/a.txt")


@posix
def test_what_is_no_file_gets_a_sentence_and_never_hangs(gillie, daemon):
    os.mkfifo(gillie.workspace / "pipe")
    (gillie.workspace / "loop").symlink_to("loop")
    (gillie.workspace / "a.txt").write_text("a")
    for path, status in {"pipe": 400, "loop": 400, "gone.txt": 404, "a\0b": 400, "x" * 5_000: 400}.items():
        for route in ROUTES:
            answer = daemon.http.get(route, params={"path": path})
            assert (route, path[:9], answer.status_code) == (route, path[:9], status)
            assert answer.json()["error"]
    assert "is not a file" in get(daemon, "/content", "").json()["error"]
    assert get(daemon, "", "a.txt").status_code == 400
    assert [each["kind"] for each in daemon.get("/api/files")["entries"]] == ["file", "other", "other"]


def test_the_routes_need_a_sign_in(idle):
    for route in ROUTES:
        assert idle.http.get(route, headers={"Authorization": "Bearer wrong"}).status_code == 401
