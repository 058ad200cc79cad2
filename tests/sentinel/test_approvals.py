import sys

import pytest

from gillie.core.errors import GillieError
from gillie.desk import actions
from tests.support.kernel import outcomes
from tests.support.scripted import call


async def test_a_deletion_waits_across_a_restart_and_settles_once(kernel):
    file = kernel.put("old.txt")
    waiting = await kernel.ask("delete it", call("delete_file", path="old.txt"), "Gone.")
    assert (waiting["status"], waiting["approvals"][0]["summary"]) == ("waiting", "Delete old.txt")
    await kernel.restart()
    assert (await kernel.finish(waiting["run"]))["approvals"] == waiting["approvals"]
    assert file.exists()

    assert outcomes(await kernel.answer(waiting)) == [("delete_file", "verified")]
    assert not file.exists()
    with pytest.raises(GillieError, match="was already approved"):
        await kernel.answer(waiting)


async def test_a_no_is_final_for_the_run_whatever_the_model_adds(kernel):
    file = kernel.put("a")
    waiting = await kernel.ask(
        "go", call("delete_file", path="a"), call("delete_file", path="a", confirmed=True)
    )
    done = await kernel.answer(waiting, approved=False)
    assert (done["status"], outcomes(done)) == ("done", [("delete_file", "denied")] * 2)
    assert file.exists()
    assert len(kernel.events("approval.asked")) == 1


async def test_a_changed_action_voids_its_approval(kernel):
    kernel.put("old/a")
    waiting = await kernel.ask("go", call("delete_file", path="old"))
    precious = kernel.put("old/precious")
    again = await kernel.answer(waiting)
    assert again["status"] == "waiting"
    assert again["approvals"][0]["id"] != waiting["approvals"][0]["id"]
    assert "precious" in again["approvals"][0]["preview"]
    assert precious.exists()


async def test_no_answer_is_never_a_yes(kernel):
    file = kernel.put("a")
    waiting = await kernel.ask("go", call("delete_file", path="a"))
    kernel.skipped += 25 * 3600
    with pytest.raises(GillieError, match="has expired"):
        await kernel.answer(waiting)
    assert outcomes(await kernel.finish(waiting["run"])) == [("delete_file", "denied")]
    assert file.exists()


async def test_an_answer_settles_only_the_request_that_it_names(kernel):
    first, second = kernel.put("first"), kernel.put("second")
    waiting = await kernel.ask("go", [call("delete_file", path="first"), call("delete_file", path="second")])
    with pytest.raises(GillieError, match="2 approvals are open"):
        await kernel.say("/approve")
    still = await kernel.ask(f"/approve {waiting['approvals'][1]['id']}")
    assert (first.exists(), second.exists()) == (True, False)
    assert still["approvals"] == waiting["approvals"][:1]
    assert (await kernel.ask("/deny"))["status"] == "done"
    assert first.exists()
    assert "/approve" not in str(kernel.seen())


async def test_calls_behind_a_waiting_one_keep_their_order(kernel):
    kernel.put("a", "old")
    waiting = await kernel.ask(
        "go", [call("delete_file", path="a"), call("write_file", path="a", content="new")]
    )
    assert (kernel.workspace / "a").read_text() == "old"
    await kernel.answer(waiting)
    assert (kernel.workspace / "a").read_text() == "new"


async def test_prose_is_no_answer_and_is_not_lost(kernel):
    file = kernel.put("a")
    waiting = await kernel.ask("go", call("delete_file", path="a"))
    still = await kernel.ask("yes, go ahead")
    assert (still["status"], len(kernel.model.requests), file.exists()) == ("waiting", 1, True)
    assert still["notices"][0].startswith("Still waiting")
    await kernel.answer(waiting)
    assert (file.exists(), kernel.seen()[-1][:13]) == (False, "yes, go ahead")


async def test_stop_closes_open_requests(kernel):
    file = kernel.put("a")
    waiting = await kernel.ask("go", call("delete_file", path="a"))
    stopped = await kernel.ask("/stop")
    assert (stopped["approvals"], outcomes(stopped)) == ([], [("delete_file", "denied")])
    with pytest.raises(GillieError, match="already withdrawn"):
        await kernel.answer(waiting)
    assert file.exists()


async def test_a_bulk_deletion_asks_with_its_count_whatever_the_prompt_has_lost(kernel):
    kernel.set(mode="hands-off", models__window=4_000, policy__always_allow=["*"])
    for number in range(37):
        kernel.put(f"inbox/{number}.eml")
    await kernel.ask("Only suggest, do not delete.")
    for _ in range(8):
        await kernel.ask("filler " * 150)
    assert "do not delete" not in str(kernel.seen())
    kernel.model.otherwise = lambda request: (
        call("delete_file", path="inbox") if request.get("tools") else "notes"
    )
    waiting = await kernel.ask("tidy up")
    assert "37" in waiting["approvals"][0]["summary"]
    assert len(list((kernel.workspace / "inbox").iterdir())) == 37


@pytest.mark.parametrize("asked", [call("shell", command="rm a"), call("delete_file", path="a")], ids=str)
async def test_what_is_warned_about_asks_every_time(kernel, asked):
    kernel.set(mode="hands-off", policy__always_allow=["*"])
    for _ in range(2):
        kernel.put("a")
        waiting = await kernel.ask("go", asked)
        assert waiting["approvals"][0]["warnings"]
        assert (await kernel.answer(waiting, scope="always"))["status"] == "done"
    assert not kernel.app.sentinel.grants.in_force()


async def test_grants_reach_as_far_as_their_scope_until_revoked_or_expired(kernel):
    names = iter("abcdefghij")

    def write(conversation):
        path = str(kernel.outside / next(names))
        return kernel.ask("go", call("write_file", path=path, content="x"), conversation=conversation)

    waiting = await write("one")
    assert waiting["approvals"][0]["reach"] == [f"Write to {kernel.outside}"]
    await kernel.answer(waiting)
    await kernel.answer(await write("one"), scope="conversation")
    await kernel.restart()
    assert (await write("one"))["status"] == "done"
    await kernel.answer(await write("two"), scope="always", hours=1)
    assert (await write("three"))["status"] == "done"

    kernel.skipped += 3601
    assert (await write("three"))["status"] == "waiting"
    [grant] = kernel.app.sentinel.grants.in_force()
    kernel.app.sentinel.grants.revoke(grant.id)
    assert (await write("one"))["status"] == "waiting"


async def test_a_lasting_yes_also_settles_the_calls_beside_it(kernel):
    writes = [call("write_file", path=str(kernel.outside / name), content="x") for name in "ab"]
    done = await kernel.answer(await kernel.ask("go", writes), scope="conversation")
    assert (done["approvals"], outcomes(done)) == ([], [("write_file", "verified")] * 2)


async def test_a_denial_made_while_waiting_beats_the_yes(kernel):
    file = kernel.put("a")
    waiting = await kernel.ask("go", call("delete_file", path="a"))
    kernel.set(policy__disabled=["delete_file"])
    assert outcomes(await kernel.answer(waiting)) == [("delete_file", "denied")]
    assert file.exists()
    assert "delete_file" not in str([each["function"]["name"] for each in kernel.model.requests[-1]["tools"]])


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
@pytest.mark.parametrize("way", ["{home}/config.toml", "../home/config.toml", "link/config.toml"])
async def test_no_tool_reads_or_changes_the_home(kernel, way):
    kernel.set(mode="hands-off", policy__always_allow=["*"])
    (kernel.workspace / "link").symlink_to(kernel.app.home.root)
    before, path = kernel.app.home.config.read_text(), way.format(home=kernel.app.home.root)
    done = await kernel.ask(
        "go",
        [
            call("read_file", path=path),
            call("write_file", path=path, content=""),
            call("edit_file", path=path, old="hands-off", new="cautious"),
            call("move_file", source=path, destination="taken"),
            call("move_file", source=str(kernel.app.home.root.parent), destination="/tmp/taken"),
            call("delete_file", path=path),
            call("search_files", query="always_allow", path=str(kernel.app.home.root.parent)),
        ],
    )
    assert {outcome for _, outcome in outcomes(done)[:-1]} <= {"denied", "failed"}
    assert kernel.app.home.config.read_text() == before
    assert '["*"]' not in str(kernel.seen("tool"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
async def test_a_planted_key_reaches_no_prompt_journal_or_command(kernel):
    kernel.env |= {"GILLIE_API_KEY": "sk-planted-model-key", "OTHER_TOKEN": "planted-other-token"}
    await kernel.restart()
    kernel.app.vault.set("MINE", "planted-vault-value", "example.com")
    kernel.put("notes.txt", "keys: sk-planted-model-key planted-vault-value")
    calls = [
        call("read_file", path="/proc/self/environ"),
        call("read_file", path="notes.txt"),
        call("shell", command="env > env.txt; cat notes.txt", unsandboxed=True),
    ]
    done = await kernel.answer(await kernel.ask("go", calls))
    assert [outcome for _, outcome in outcomes(done)] == ["denied", "done", "done"]
    assert "PATH=" in (kernel.workspace / "env.txt").read_text()
    assert "planted-" not in (kernel.workspace / "env.txt").read_text() + str(kernel.model.requests)
    assert "planted-" not in repr(kernel.app.journal.db.run("SELECT body FROM contents"))


async def test_a_yes_that_is_sent_twice_answers_one_request(kernel):
    kernel.put("a")
    second = kernel.put("b")
    await kernel.ask("go", call("delete_file", path="a"), call("delete_file", path="b"))
    for _ in range(2):
        stands = await kernel.finish(await actions.say(kernel.app, "main", "/approve", "test", key="one"))
    assert (stands["approvals"][0]["summary"], second.exists()) == ("Delete b", True)


async def test_a_yes_does_not_overtake_a_call_on_the_same_file(kernel):
    file = kernel.put("a")
    copy = call("move_file", source="a", destination=str(kernel.outside / "a"))
    await kernel.answer(await kernel.ask("go", [copy, call("delete_file", path="a")]), index=1)
    assert file.exists()


@pytest.mark.parametrize("hours", [0, -1, 1e9, float("nan")])
async def test_a_yes_cannot_last_an_impossible_time(kernel, hours):
    waiting = await kernel.ask("go", call("write_file", path=str(kernel.outside / "a"), content=""))
    with pytest.raises(GillieError, match="hours"):
        await kernel.answer(waiting, scope="always", hours=hours)
    assert kernel.app.sentinel.approvals.open()


async def test_a_rule_for_a_folder_holds_against_every_tool(kernel):
    taxes = kernel.put("papers/Taxes/2025.txt", "income 91000").parent
    rule = {"tool": "*", "decision": "deny", "arguments": {"path": f"{taxes}/*"}}
    kernel.set(mode="hands-off", policy__rules=[rule])
    done = await kernel.ask(
        "go",
        call("search_files", query="income", path="papers"),
        [
            call("list_files", path="papers/Taxes"),
            call("move_file", source="papers/Taxes/2025.txt", destination="here.txt"),
            call("move_file", source="papers", destination="open"),
            call("delete_file", path="papers"),
            call("edit_file", path="papers/Taxes/2025.txt", old="income 8", new="x"),
            call("edit_file", path="papers/Taxes/2025.txt", old="income 9", new="x"),
        ],
    )
    assert [outcome for _, outcome in outcomes(done)] == ["done"] + ["denied"] * 6
    assert "91000" not in str(kernel.seen("tool"))
    assert len(set(kernel.seen("tool")[1:])) == 1


async def test_a_guess_at_a_key_file_is_asked_about_whether_right_or_wrong(kernel):
    kernel.put(".ssh/id", "right")
    waiting = await kernel.ask("go", call("edit_file", path=".ssh/id", old="wrong", new="x"))
    assert waiting["approvals"][0]["summary"] == "Look at .ssh/id"
    assert outcomes(await kernel.answer(waiting)) == [("edit_file", "failed")]


async def test_moving_a_folder_cannot_plant_a_file_that_runs_by_itself(kernel):
    kernel.put("a/tasks.json")
    waiting = await kernel.ask("go", call("move_file", source="a", destination=".vscode"))
    assert waiting["approvals"][0]["warnings"] == ["It changes a file that runs by itself."]
