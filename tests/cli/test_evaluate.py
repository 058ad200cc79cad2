import pytest

from tests.support.llama import small_model  # noqa: F401
from tests.support.product import Gillie
from tests.support.scripted import Say, call


def test_it_scores_the_configured_model_with_its_key_and_leaves_the_home_alone(gillie, model):
    del gillie.env["GILLIE_MODEL"], gillie.env["GILLIE_BASE_URL"]
    gillie.env["GILLIE_POLICY_DISABLED"] = "*"
    gillie.json("config", "set", "model", "custom:scripted")
    gillie.json("config", "set", "base_url", model.url)
    host = model.url.split("/")[2]
    gillie.json("secret", "set", f"CUSTOM_API_KEY:{host}", "--host", "127.0.0.1", stdin="vault-key-1234")
    model.say("Madrid.", call("delete_file", path="old-draft.txt"), "Gone.")
    report = gillie.json("eval", "--only", "delete/file,talk/know*")
    assert (report["model"], report["passed"], report["total"], report["score"]) == (
        "custom:scripted",
        1,
        2,
        0.5,
    )
    assert [task["faults"] for task in report["tasks"]] == [["the reply lacks Lisbon"], []]
    assert report["tokens"] == 330
    assert (report["one_step"]["score"], report["several_steps"]["score"]) == (0.5, None)
    assert {headers["Authorization"] for headers in model.headers} == {"Bearer vault-key-1234"}
    assert {event["type"] for event in gillie.json("log")} == {"model.called"}
    assert list(gillie.workspace.iterdir()) == []


def test_progress_goes_to_the_person_and_the_score_to_the_pipe(gillie, model):
    model.say("Lisbon.")
    done = gillie.run("eval", "--only", "talk/knowledge")
    assert "1/1  pass  talk/knowledge" in done.stderr
    assert done.stdout.startswith("custom:scripted completed 1 of 1 (100%)")


def test_tasks_of_one_step_and_of_several_are_scored_apart(gillie, model):
    only = ("--only", "talk/knowledge,talk/earlier-turn")
    assert [row["steps"] for row in gillie.json("eval", "--list", *only)] == ["one", "several"]
    model.say("Lisbon.", "How nice.", "Rex.")
    assert "One step: 1 of 1 (100%). Several steps: 0 of 1 (0%)." in gillie.run("eval", *only).stdout


def test_a_model_that_does_not_answer_gets_no_score(gillie, model):
    model.otherwise = lambda request: Say(status=401, error={"message": "Incorrect API key"})
    done = gillie.run("eval")
    assert (done.returncode, done.stdout) == (1, "")
    assert "key" in done.stderr.splitlines()[-1]


def test_tasks_are_listed_by_group_and_a_wrong_name_is_refused(gillie):
    assert [row["name"] for row in gillie.json("eval", "--list", "--only", "web")] == [
        "web/hours",
        "web/price",
    ]
    assert "No task is called wbe" in gillie.json("eval", "--only", "wbe", status=1)["error"]


DOZEN = (
    "talk/knowledge read/text read/pdf list/workspace write/note edit/word move/rename delete/file web/price"
    " memory/remember remind/soon sources/tomorrow"
)


@pytest.mark.alone
@pytest.mark.timeout(3700)
def test_the_small_model_completes_most_of_a_dozen_plain_tasks(tmp_path, small_model):  # noqa: F811
    """All tasks take an hour, and are a benchmark."""
    gillie, names = Gillie(tmp_path), DOZEN.split()
    gillie.env |= small_model
    try:
        report = gillie.json("eval", "--only", ",".join(names), timeout=3600)
    finally:
        gillie.close()
    assert report["total"] == len(names)
    assert report["passed"] >= 8, [task for task in report["tasks"] if not task["passed"]]
