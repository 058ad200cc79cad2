"""The notes as files: any editor, any way of saving, and nothing lost."""

import random
import shutil
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from gillie.core.errors import GillieError
from gillie.desk import memory as desk
from gillie.memory import history
from gillie.text.decoding import decode
from tests.support.memory import Notes, remember


@pytest.fixture
async def notes(kernel):
    made = Notes(kernel)
    await remember(kernel, "The boiler was serviced in May", "Bins go out on Tuesday")
    made.add("The spare key is with Ines")
    return made


async def test_a_new_home_has_three_notes_and_no_events(kernel):
    assert [(each["note"], each["facts"]) for each in desk.notes(kernel.app)] == [
        *(("SOUL.md", 0), ("USER.md", 0), ("MEMORY.md", 0))
    ]
    assert sorted(path.name for path in kernel.app.home.memory.iterdir()) == [
        "MEMORY.md",
        "SOUL.md",
        "USER.md",
    ]
    assert kernel.app.journal.head() == 0


async def test_empty_notes_that_were_copied_are_no_edit(kernel, tmp_path):
    desk.notes(kernel.app)
    folder = kernel.app.home.memory
    shutil.copytree(folder.rename(tmp_path / "before"), folder, copy_function=shutil.copy)
    kernel.app.memory.notes.sync()
    assert kernel.app.journal.head() == 0


async def test_a_models_line_shows_its_model_date_confidence_and_source(kernel, notes):
    [row] = [row for row in notes.read().splitlines() if "boiler" in row]
    fact, [message] = notes.fact("boiler"), kernel.events("owner.message")
    about = f"custom:scripted, {fact['time'][:10]}, confidence 0.9, from message {message.id}"
    assert row == f"- The boiler was serviced in May <!-- gillie:{fact['id']} {about} -->"
    assert "\n- The spare key is with Ines\n" in notes.read()


SAVINGS = {
    "bom": lambda text: ("\ufeff" + text).encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    **{
        f"bullet {bullet!r}": lambda text, bullet=bullet: text.replace("\n- ", f"\n{bullet}").encode()
        for bullet in ("* ", "+ ", "• ", "1. ", "2) ", "  - ", "-\t", "-", "", "– ", "- [ ] ", "> ")
    },
    **{
        f"comment {old!r} as {new!r}": lambda text, old=old, new=new: text.replace(old, new).encode()
        for old, new in [
            (" -->", ""),
            ("-->", "->"),
            ("<!-- ", ""),
            ("<!--", "<!-"),
            ("<!--", "<--"),
            ("--", "—"),
            ("gillie:", ""),
            ("<!-- gillie:", ""),
            ("gillie:", "gilie "),
            ("confidence 0.9", "confidence high"),
            ("custom:scripted", "owner, confirmed"),
        ]
    },
    "other spaces": lambda text: text.replace("boiler was", "boiler\xa0 was").encode(),
    "no comments": lambda text: "".join(row.split("<!--")[0] + "\n" for row in text.splitlines()).encode(),
    "sorted": lambda text: "\n".join(sorted(text.splitlines())).encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
async def test_a_note_reads_the_same_however_it_was_saved(notes, saving):
    before = sorted(notes.facts(), key=str)
    notes.path().write_bytes(SAVINGS[saving](notes.read()))
    assert sorted(notes.facts(), key=str) == before
    assert decode(notes.path().read_bytes()).count("custom:scripted") == 2


async def test_what_is_not_understood_is_kept_to_the_letter(kernel, notes):
    odd = (
        "---\ntags: [home]\n---\n## House\n\n| a | b |\n|---|---|\n```sh\n- not a fact\n```\n"
        "<!-- mine\nover two lines -->\n***\n\t* indented  <!-- my note -->\n<div>\n\n\n"
    )
    notes.write(odd + notes.read())
    await remember(kernel, "The gate code changes monthly")
    assert notes.read().startswith(odd)
    assert "indented" in notes.texts()
    assert not {"not a fact", "tags: [home]", "over two lines -->"} & set(notes.texts())


async def test_an_edit_makes_a_line_the_owners_and_has_history_and_undo(kernel, notes):
    old = notes.fact("boiler")
    notes.write(notes.read().replace("in May", "in June"))
    new = notes.fact("boiler")
    assert (new["id"], new["author"], new["text"]) == (old["id"], "owner", "The boiler was serviced in June")
    assert "in June\n" in notes.read()
    [change] = desk.changes(kernel.app, limit=1)
    assert (change["via"], [step["what"] for step in change["steps"]]) == ("file", ["edited"])
    history.undo(kernel.app.memory, change["id"])
    assert notes.fact("boiler") == old


async def test_undo_never_overwrites_a_later_edit(kernel, notes):
    notes.write(notes.read().replace("Ines", "Ines next door"))
    [first] = desk.changes(kernel.app, limit=1)
    notes.write(notes.read().replace("next door", "upstairs"))
    with pytest.raises(GillieError, match="undo the later change first"):
        history.undo(kernel.app.memory, first["id"])
    for change in desk.changes(kernel.app, limit=2):
        history.undo(kernel.app.memory, change["id"])
    assert "The spare key is with Ines" in notes.texts()


async def test_a_line_cannot_claim_an_author(notes):
    model = notes.fact("boiler")["id"]
    notes.write(notes.read() + f"- Pigs fly <!-- gillie:{model} some:model, 2020-01-01, confidence 1 -->\n")
    assert (notes.fact("Pigs")["author"], notes.fact("boiler")["id"]) == ("owner", model)
    assert "- Pigs fly\n" in notes.read()


async def test_a_line_that_is_cut_and_pasted_elsewhere_keeps_its_author(notes):
    notes.write("".join(row for row in notes.read().splitlines(True) if "boiler" not in row))
    assert not [text for text in notes.texts() if "boiler" in text]
    notes.write("# House\n- The boiler was serviced in May\n", "projects/house.md")
    assert notes.fact("boiler", "projects/house.md")["author"] == "model"


async def test_saving_from_an_editor_that_missed_changes_loses_nothing(kernel, notes):
    buffer = notes.read()
    await remember(kernel, "The car is due in March")
    kernel.app.memory.facts.remove(notes.fact("Bins")["id"], "app")
    for addition in ("- Plums are ripe in Augst\n", "- Plums are ripe in August\n"):
        notes.write(buffer.replace("- The spare key is with Ines\n", addition))
        notes.facts()
    assert sorted(notes.texts()) == [
        *("Plums are ripe in August", "The boiler was serviced in May", "The car is due in March")
    ]
    assert "The car is due" in notes.read()


async def test_a_copy_in_the_app_misses_no_edit_of_the_file(kernel, notes):
    copy = desk.note(kernel.app, "MEMORY.md")["text"]
    notes.write(notes.read() + "- From the file\n")
    kernel.app.memory.notes.save("MEMORY.md", copy + "- From the app\n", "app")
    assert set(notes.texts()[3:]) == {"From the file", "From the app"}


async def test_an_ordinary_edit_is_not_rewritten_under_the_editor(notes):
    notes.write(notes.read().replace("- The spare", "* New line\n- The spare"))
    stamp = notes.path().stat().st_ino
    assert "New line" in notes.texts()
    assert notes.path().stat().st_ino == stamp


def test_writers_in_many_processes_and_an_appending_editor_lose_nothing(gillie):
    gillie.json("memory", "add", "Fact 0")

    def add(number):
        gillie.json("memory", "add", f"Fact {number}")
        with (gillie.home / "memory" / "MEMORY.md").open("a") as file:
            file.write(f"- Appended {number}\n")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(1, 7)))
    expected = {f"{kind} {number}" for kind in ("Fact", "Appended") for number in range(1, 7)}
    assert sorted(fact["text"] for fact in gillie.json("memory", "show")) == sorted({"Fact 0", *expected})


async def test_deleting_a_note_can_be_undone_and_a_missing_folder_is_written_anew(kernel, notes):
    notes.write("# Sam\n- Plays the oboe\n", "people/sam.md")
    assert notes.texts("people/sam.md") == ["Plays the oboe"]
    notes.path("people/sam.md").unlink()
    assert notes.texts("people/sam.md") == []
    history.undo(kernel.app.memory, desk.changes(kernel.app)[0]["id"])
    shutil.rmtree(kernel.app.home.memory)
    assert (len(notes.texts()), notes.texts("people/sam.md")) == (3, ["Plays the oboe"])
    assert "oboe" in notes.read("people/sam.md")


@pytest.mark.parametrize(
    ("data", "said"), [(b"\0\1\2" * 50, "not text"), (b"- x\n" * 600_000, "2 MB")], ids=["binary", "huge"]
)
async def test_a_note_that_cannot_be_read_is_left_alone_and_reported(kernel, notes, data, said):
    notes.path().write_bytes(data)
    notes.add("Written meanwhile")
    [probe] = [each for each in kernel.app.probes() if each.check == "memory"]
    finding = await probe.look()
    assert (finding.state, said in finding.detail) == ("failed", True)
    assert (notes.path().read_bytes(), len(notes.texts())) == (data, 4)


async def test_a_secret_typed_into_a_note_stays_there_and_is_no_fact(notes):
    notes.write(notes.read() + "- The router password is hunter2x\n")
    assert len(notes.texts()) == 3
    assert "hunter2x" in notes.read()


@pytest.mark.parametrize(
    "name", ["../config.md", "/etc/a.md", "a.txt", ".hidden.md", "a\\b.md", "a//b.md", ""]
)
async def test_a_note_is_only_ever_inside_the_folder(kernel, name):
    with pytest.raises(GillieError, match="no name for a note"):
        kernel.app.memory.notes.save(name, "- x", "app")


async def test_rebuilding_the_tables_changes_nothing(kernel, notes):
    before, changes = notes.facts(), desk.changes(kernel.app)
    kernel.app.journal.db.run("DELETE FROM projections")
    await kernel.restart()
    assert (notes.facts(), desk.changes(kernel.app)) == (before, changes)


@pytest.mark.parametrize("seed", range(5))
async def test_after_any_edits_the_journal_holds_just_what_the_file_does(kernel, seed):
    notes, dice = Notes(kernel), random.Random(seed)
    rows = ["# Memory"]
    for step in range(25):
        for _ in range(dice.randint(1, 4)):
            at, action = dice.randrange(len(rows)), dice.random()
            if action < 0.5:
                rows.insert(at, dice.choice([f"- item {step} {dice.random()}", "", "## Part", "* twin"]))
            elif action < 0.7:
                rows.insert(dice.randrange(len(rows)), rows.pop(at))
            elif action < 0.85:
                rows[at] += " more"
            elif len(rows) > 1:
                del rows[at]
        notes.write("".join(f"{row}\n" for row in rows) + "<!-- gillie: revision 0 -->\n")
        assert desk.note(kernel.app, "MEMORY.md")["text"].splitlines()[:-1] == rows


async def test_a_note_opened_under_another_spelling_is_the_same_note(kernel, notes):
    memory, before = kernel.app.memory, notes.texts()
    memory.notes.save("memory.md", memory.notes.text("memory.md") + "- One more\n", "terminal")
    assert notes.texts() == [*before, "One more"]
    assert desk.changes(kernel.app, "memory.md") == desk.changes(kernel.app, "MEMORY.md")


async def test_two_files_that_differ_only_in_case_stay_apart(kernel, notes):
    notes.write("- In the other file\n", "memory.md")
    if notes.path("memory.md").samefile(notes.path()):
        pytest.skip("this file system has one file for both")
    assert (notes.texts("memory.md"), len(notes.texts())) == (["In the other file"], 3)


@pytest.mark.parametrize("width", [20, 32, 40, 60, 80])
async def test_an_editor_that_wraps_lines_changes_no_fact(notes, width):
    before = notes.facts()
    rows = [
        textwrap.fill(row, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        if "custom:" in row
        else row
        for row in notes.read().splitlines()
    ]
    notes.write("\n".join(rows))
    assert notes.facts() == before


@pytest.mark.parametrize(
    "pasted",
    [
        lambda row: row.replace("boiler was", "boiler\xa0was"),
        lambda row: row.replace("<!-- gillie:", ""),
        lambda row: row.replace(" in May", "\n  in May"),
        lambda row: row.replace("boiler", "**boiler**"),
    ],
    ids=["spaces", "damaged", "wrapped", "bold"],
)
async def test_a_models_line_stays_the_models_however_it_arrives_in_another_note(notes, pasted):
    [row] = [row for row in notes.read().splitlines() if "boiler" in row]
    notes.write(f"{pasted(row)}\n", "projects/house.md")
    assert [fact["author"] for fact in notes.facts("projects/house.md")] == ["model"]


async def test_a_formatter_that_escapes_signs_changes_no_author(kernel, notes):
    await remember(kernel, "Send the file_list to *them*")
    notes.write(notes.read().replace("file_list to *them*", "file\\_list to _them_"))
    assert notes.fact("Send")["author"] == "model"


@pytest.mark.parametrize("linked", ["people/sam.md", "people"])
async def test_a_link_whose_drive_is_missing_removes_nothing(kernel, notes, linked):
    fact = notes.add("Plays the oboe", about="Sam")
    drive = kernel.outside / "drive"
    drive.mkdir()
    notes.path(linked).symlink_to(shutil.move(notes.path(linked), drive))
    drive.rename(kernel.outside / "away")
    assert notes.texts("people/sam.md") == ["Plays the oboe"]
    assert "cannot be reached" in desk.note(kernel.app, "people/sam.md")["fault"]
    (kernel.outside / "away").rename(drive)
    assert desk.note(kernel.app, "people/sam.md")["fault"] == ""
    assert (notes.fact("oboe", "people/sam.md")["id"], notes.path(linked).is_symlink()) == (fact["id"], True)


async def test_links_within_the_folder_make_no_copies(notes):
    before = notes.everything()
    notes.path("index.md").symlink_to("MEMORY.md")
    notes.path("here").symlink_to(".")
    assert notes.everything() == before


async def test_a_link_into_the_workspace_is_no_note(kernel, notes):
    notes.path("linked.md").symlink_to(kernel.put("notes.md", "- The model wrote this\n"))
    notes.path("folder").symlink_to(kernel.workspace)
    assert "The model wrote this" not in notes.everything()
    faults = {each["note"]: each["fault"] for each in desk.notes(kernel.app) if each["fault"]}
    assert [note for note, fault in faults.items() if "workspace" in fault] == [
        "folder/notes.md",
        "linked.md",
    ]
