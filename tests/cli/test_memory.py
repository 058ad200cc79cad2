import shlex
import shutil
import sys
from pathlib import Path

from tests.support.product import eventually
from tests.support.scripted import call


def test_a_fact_is_added_found_explained_removed_and_brought_back(gillie):
    added = gillie.json("memory", "add", "- 周五下午去看牙医", "--until", "2999-01-01")
    assert gillie.json("memory", "add", added["text"])["outcome"] == "known"
    [hit] = gillie.json("memory", "search", "牙医", "--limit", "5")
    assert (hit["id"], hit["text"]) == (added["id"], "周五下午去看牙医 (until 2999-01-01)")
    assert "by you" in gillie.run("memory", "why", hit["id"]).stdout
    gillie.json("memory", "remove", hit["id"])
    assert gillie.json("memory", "search", "牙医") == []
    assert "added" in gillie.run("memory", "undo").stdout
    assert [each["via"] for each in gillie.json("memory", "history")] == ["undo", "terminal", "terminal"]


def test_a_fact_is_corrected_by_following_the_hints_without_quotes(gillie):
    old = gillie.json("memory", "add", *["My", "dentist", "is", "Dr", "Lee"])
    shown = gillie.run("memory", "show", "user")
    assert (shown.stdout.split()[0], "--replaces ID" in shown.stderr) == (old["id"], True)
    gillie.json("memory", "add", *["My", "dentist", "is", "Dr", "Wu"], "--replaces", old["id"])
    assert [each["text"] for each in gillie.json("memory", "search", "my", "dentist")] == [
        "My dentist is Dr Wu"
    ]


def test_without_a_terminal_no_terminal_editor_is_started(gillie):
    gillie.env |= {"VISUAL": "", "EDITOR": ""}
    done = gillie.run("memory", "edit")
    assert (done.returncode, "no terminal for an editor" in done.stderr) == (1, True)


def test_bad_input_names_the_next_step(gillie):
    for arguments, said in [
        (("add", " \n"), "write what to remember"),
        (("add", "x" * 2_001), "split it"),
        (("add", "Card 4111111111111111"), "gillie secret set"),
        (("search", "x", "--limit", "0"), "from 1 to"),
        (("forget", "nothing"), "gillie memory search"),
        (("undo",), "nothing to undo"),
    ]:
        done = gillie.run("memory", *arguments)
        assert (done.returncode, said in done.stderr) == (1, True), done.stderr


def test_edit_opens_the_editor_and_keeps_the_copy_if_that_fails(gillie):
    def editor(code):
        gillie.env["VISUAL"] = shlex.join([sys.executable, "-c", f"import sys; file = sys.argv[1]; {code}"])
        return gillie.run("memory", "edit", "people/sam.md")

    assert editor("open(file, 'a').write('* Plays the oboe')").returncode == 0
    failed = editor("open(file, 'a').write('* Unsaved'); sys.exit(1)")
    copy = Path(failed.stderr.strip().rpartition("Your copy is ")[2].removesuffix("."))
    assert "Unsaved" in copy.read_text()
    shutil.rmtree(copy.parent)
    assert [fact["text"] for fact in gillie.json("memory", "show", "people/sam.md")] == ["Plays the oboe"]


def test_the_daemon_picks_up_an_edit_by_itself(gillie, model):
    daemon = gillie.serve()
    model.say(call("remember", text="Bins go out on Tuesday"), "Noted.")
    daemon.settled(daemon.send("Remember bin day"))
    note = gillie.home / "memory" / "MEMORY.md"
    note.write_text(note.read_text().replace("Tuesday", "Friday"))
    eventually(lambda: "Friday\n" in note.read_text())  # the model's comment has gone from the owner's line
    assert gillie.json("memory", "name", "Pip") == {"name": "Pip"}
    assert daemon.get("/api/state")["name"] == "Pip"
