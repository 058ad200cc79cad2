"""The commands for reminders, routines, tasks, goals and specialists."""

from datetime import datetime

from tests.support.product import eventually
from tests.support.scripted import call
from tests.support.work import worker


def test_reminders_and_to_dos(gillie):
    done = gillie.run("remind", "2031-03-04 15:00", "call", "Mum")
    assert "on Tue 4 Mar 2031, 15:00 (Europe/Berlin): call Mum" in done.stdout
    assert "daemon is not running" in done.stderr
    milk = gillie.json("todo", "add", "Buy milk", "--priority", "high")["id"]
    assert [(each["text"], each["due"]) for each in gillie.json("todo")] == [
        ("Buy milk", None),
        ("call Mum", "2031-03-04T15:00:00+01:00"),
    ]
    assert gillie.json("todo", "edit", milk, "--due", "2031-07-01")["due"] == "2031-07-01T09:00:00+02:00"
    assert datetime.fromisoformat(gillie.json("todo", "snooze", milk, "in", "2", "hours")["due"]).year < 2031
    gillie.json("todo", "done", milk)
    assert [each["state"] for each in gillie.json("todo", "list", "--done")] == ["open", "done"]
    assert "gillie todo lists them" in gillie.json("todo", "drop", "nothing", status=1)["error"]


def test_without_a_terminal_an_ambiguous_time_is_an_error_with_the_choices(gillie):
    error = gillie.json("remind", "4 March 2031 at 3", "tea", status=1)["error"]
    assert ("03:00" in error, "15:00" in error, gillie.json("todo")) == (True, True, [])


def test_a_reminders_time_needs_no_quotes_and_comes_first(gillie):
    added = gillie.json("remind", *["4", "March", "2031", "at", "3pm", "book", "the", "9:30", "train"])
    assert (added["due"], added["text"]) == ("2031-03-04T15:00:00+01:00", "book the 9:30 train")
    error = gillie.json("remind", *["me", "to", "call", "Mum", "in", "20", "minutes"], status=1)["error"]
    assert error == 'The time comes first, as in: gillie remind "in 20 minutes" TEXT'


def test_a_bad_schedule_is_refused_clearly(gillie):
    for when, said in [("0 25 * * *", "cron"), ("every blue moon", "blue")]:
        done = gillie.run("routine", "add", "--when", when, "Look")
        assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert (
        "2026-10-23T09:00"
        in gillie.json("routine", "preview", "hourly", "--after", "soon", status=1)["error"]
    )
    assert gillie.json("routine") == []


def test_a_routine_is_rehearsed_switched_on_run_and_granted(gillie, model, tmp_path):
    write = call("write_file", path=str(tmp_path / "out" / "copy.txt"), content="x")
    model.say(write, "Copied 1.")
    rehearsed = gillie.run(
        "routine", "add", "--when", "every day at 9", "Copy", "--name", "copier", "--rehearse"
    )
    assert "It would ask you first: " in rehearsed.stdout
    assert gillie.json("routine", "on", "copier")["next"][11:16] == "09:00"

    model.say(write, "Copied 1.")
    assert gillie.json("routine", "run", "copier", status=3)["outcome"] == "waiting"
    assert "“copier” needs your yes" in gillie.run("approvals").stdout
    gillie.json("approve", gillie.json("approvals")[0]["id"], "--scope", "routine")
    shown = gillie.json("routine", "show", "copier")
    assert [each["outcome"] for each in shown["history"]] == ["reported", "rehearsed"]
    assert [(each["scope"], each["for"]) for each in gillie.json("grants")] == [("routine", "copier")]
    assert "May: Write to" in gillie.run("routine", "show", "copier").stdout

    assert gillie.json("routine", "edit", "copier", "--text", "Copy more", "--dollars", 1)["grants"] == []
    gillie.json("routine", "remove", "copier")
    assert gillie.json("routine") == []


def test_a_task_is_followed_approved_and_rolled_back(gillie, model):
    old = gillie.workspace / "old.txt"
    old.write_text("x")
    model.otherwise = worker([])
    model.say(call("delete_file", path="old.txt"), "Deleted.")
    waiting = gillie.json("task", "add", "Tidy", "--step", "Delete old.txt", "--step", "Note one", status=3)
    assert gillie.json("approve", waiting["approvals"][0]["id"])["status"] == "done"
    assert "✓ 2. Note one (verified)" in gillie.run("task", "show", waiting["id"]).stdout

    assert gillie.json("task", "rollback", waiting["id"], "--to", 0)["state"] == "paused"
    assert list(gillie.workspace.iterdir()) == [old]
    assert gillie.json("task", "cancel", waiting["id"])["state"] == "cancelled"


def test_a_sub_agents_approval_is_answered_in_the_terminal(gillie, model):
    (gillie.workspace / "old.txt").write_text("x")
    gillie.json("specialist", "add", "sweeper", "You delete files.", "--tools", "delete_file")
    model.say(
        call("delegate", job="Delete old.txt", specialist="sweeper"), call("delete_file", path="old.txt")
    )
    waiting = gillie.json("ask", "Tidy up", status=3)
    model.say("Gone.", "It is tidy.")
    done = gillie.run("approve", waiting["approvals"][0]["id"])
    assert (done.stdout, "Delete old.txt (verified)" in done.stderr) == ("It is tidy.\n", True)
    assert gillie.json("specialist", "remove", "sweeper") == []


def test_goals(gillie):
    name = gillie.json("goal", "add", "Run", "--milestone", "5 km, due 2031-03-01", "--check-in", "never")[
        "id"
    ]
    gillie.json("goal", "edit", name, "--milestone", "8 km", "--check-in", "every Friday at 5pm")
    assert (
        "1. 5 km: reached\n  2. 8 km: open\n  Check-in: every Friday"
        in gillie.run("goal", "reach", name, 1).stdout
    )
    assert "no milestone 3" in gillie.json("goal", "reach", name, 3, status=1)["error"]
    assert gillie.json("goal", "done", name)["next"] is None


def test_the_daemon_fires_what_a_command_has_set_and_doctor_says_when_none_runs(gillie, model):
    gillie.json("remind", "in 2 hours", "later")

    def schedule():
        [check] = [each for each in gillie.json("doctor") if each["check"] == "schedule"]
        return check["state"]

    assert schedule() == "warning"
    daemon = gillie.serve()
    model.otherwise = worker(["Note one"])
    name = gillie.json("task", "add", "Write", "--detach")["id"]
    gillie.json("remind", "in 3 seconds", "stretch")
    eventually(lambda: len(daemon.get("/api/outbox")) == 2)
    assert (daemon.get(f"/api/tasks/{name}")["state"], schedule()) == ("verified", "ok")
