from tests.support.scripted import call
from tests.support.undoing import needs_overlays, told, tree


def test_the_command_reverses_the_latest_run_that_has_something_left(gillie, model):
    assert gillie.json("undo") == []
    model.say(call("write_file", path="a.txt", content="x"), "Written.")
    run = gillie.json("ask", "Write it")["run"]
    gillie.json("ask", "Thanks")
    (gillie.workspace / "a.txt").write_text("own")
    first = gillie.run("undo")
    assert "conflict" in first.stdout
    assert f"gillie undo {run} --overwrite" in first.stderr
    [step] = gillie.json("undo", run, "--overwrite")
    assert (step["target"], step["outcome"]) == ("a.txt", "reversed")
    assert not (gillie.workspace / "a.txt").exists()
    assert "no run" in gillie.json("undo", "none", status=1)["error"]


def test_one_undo_too_many_names_its_run_and_loses_nothing(gillie, model):
    (gillie.workspace / "notes.txt").write_text("old")
    report = call("write_file", path="in/report.txt", content="a week of work")
    drafts = [call("write_file", path="notes.txt", content=text) for text in ("draft", "final")]
    model.say(report, *drafts, "Written.", call("write_file", path="a.txt", content="x"), "Written.")
    gillie.json("ask", "Write the report")
    gillie.json("ask", "Write a note")
    assert "Write a note" in gillie.run("undo").stderr
    said = gillie.run("undo").stderr
    [kept] = (gillie.home / "undo/discarded").glob("*/in")
    assert ("Write the report" in said, str(kept.parent) in said) == (True, True)
    assert (kept / "report.txt").read_text() == "a week of work"
    assert (kept.parent / "notes.txt").read_text() == "final"
    assert {path.name: path.read_text() for path in gillie.workspace.iterdir()} == {"notes.txt": "old"}


def test_a_run_that_cannot_be_undone_is_not_passed_over_for_an_earlier_one(gillie, model):
    model.say(call("write_file", path="a.txt", content="x"), "Written.")
    earlier = gillie.json("ask", "Write it")["run"]
    model.say(call("shell", command="echo x > b.txt", unsandboxed=True), "Done.")
    gillie.json("approve", gillie.json("ask", "Run it", status=3)["approvals"][0]["id"])
    gillie.json("ask", "Thanks")
    done = gillie.run("undo")
    assert ("outside the sandbox" in done.stdout, f"gillie undo {earlier}" in done.stderr) == (True, True)
    assert (gillie.workspace / "a.txt").exists()
    assert [step["outcome"] for step in gillie.json("undo", earlier)] == ["reversed"]


def test_the_route_reverses_a_run_and_the_app_can_see_that(gillie, model):
    model.say(call("write_file", path="a.txt", content="x"), "Written.")
    daemon = gillie.serve()
    run = daemon.send("Write it")
    assert daemon.settled(run)["undo"] == "available"
    assert daemon.http.post(f"/api/runs/{run}/undo", json={"overwrite": "yes"}).status_code == 400
    assert daemon.http.post("/api/runs/none/undo", json={}).status_code == 404
    [step] = daemon.http.post(f"/api/runs/{run}/undo").json()
    assert (step["target"], step["outcome"]) == ("a.txt", "reversed")
    assert daemon.get(f"/api/runs/{run}")["undo"] == "done"
    for path in (f"/api/runs/{run}", "/api/conversations/main/events"):
        assert daemon.get(path)["events"][-1]["type"] == "run.undone"


@needs_overlays
async def test_a_run_of_tools_and_sandboxed_commands_is_reversed(kernel):
    kernel.put("papers/old.txt")
    before = tree(kernel.workspace)
    command = "mv papers filed && cat a.txt >> filed/old.txt"
    replies = call("write_file", path="a.txt", content="x"), call("shell", command=command), "Done."
    outcome = await kernel.ask("File them", *replies)
    assert (kernel.workspace / "filed/old.txt").read_text() == "textx"
    assert told(await kernel.app.undo.reverse(outcome["run"])) == dict.fromkeys(
        ("filed", "papers", "a.txt"), "reversed"
    )
    assert tree(kernel.workspace) == before
