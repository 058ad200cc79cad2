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
