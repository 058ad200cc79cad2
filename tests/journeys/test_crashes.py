import contextlib
import sys
import threading

import pytest

from tests.support.crashes import Trial
from tests.support.product import eventually
from tests.support.scripted import Say, call

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.mark.timeout(400)
def test_thirty_kills_lose_nothing_and_repeat_nothing(tmp_path):
    with contextlib.closing(Trial(tmp_path, seed=1)) as trial:
        report = trial.run(kills=30)
    assert len(report["after"]) >= 3, "the kills all came at the same kind of moment"


def test_resume_carries_on_a_killed_ask(gillie, model):
    model.say(
        call("write_file", path="a", content="1"), Say("Never ends", hold=threading.Event()), "Finished."
    )
    asking = gillie.start("ask", "go")
    eventually(lambda: len(model.requests) == 2)
    asking.kill()
    asking.wait()
    done = gillie.json("resume")
    assert (done["reply"], [each["outcome"] for each in done["receipts"]]) == ("Finished.", ["verified"])
    assert gillie.json("resume")["run"] == ""


def test_a_command_that_kills_gillie_is_not_run_again_and_the_owner_is_told(gillie, model):
    restart = call("shell", command="echo ran >> count; kill -9 $PPID", unsandboxed=True)
    model.say(restart)
    daemon = gillie.serve()
    run = daemon.send("restart yourself")
    daemon.settled(run)
    with contextlib.suppress(Exception):  # it may die before it answers
        daemon.http.post(f"/api/approvals/{daemon.get('/api/approvals')[0]['id']}", json={"approved": True})
    daemon.process.wait(20)

    hold = threading.Event()
    model.say(Say("Let me see", hold=hold), restart)
    daemon = gillie.serve()
    assert daemon.send("are you back?") == run
    hold.set()
    assert daemon.settled(run)["receipts"][0]["outcome"] == "unknown"
    assert "outcome unknown" in str(model.requests[1]["messages"])
    assert any(
        "may already have taken effect" in each for each in daemon.get("/api/approvals")[0]["warnings"]
    )
    assert (gillie.workspace / "count").read_text() == "ran\n"
