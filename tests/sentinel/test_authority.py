from gillie.core.actions import Action, Risk
from gillie.core.clients import ClientCalled
from gillie.core.tools import Result, Tool
from gillie.desk import actions
from tests.support.scripted import call


def behind(outcome):
    return [(each["identity"], each["asked_by"], each["approved_by"]) for each in outcome["receipts"]]


async def test_a_receipt_says_where_it_was_asked_for_and_where_it_was_approved(kernel):
    kernel.put("old.txt")
    kernel.model.say(call("read_file", path="old.txt"), call("delete_file", path="old.txt"), "Gone.")
    run = await actions.say(kernel.app, "main", "delete it", "matrix")
    await kernel.finish(run)
    await kernel.restart()
    await actions.say(kernel.app, "main", "/approve", "app")

    assert behind(await kernel.finish(run)) == [
        ("owner", "owner:matrix", "policy"),
        ("owner", "owner:matrix", "owner:app"),
    ]


async def test_nobody_approved_what_was_denied_and_a_later_writer_did_not_ask_for_it(kernel):
    kernel.put("old.txt")
    waiting = await kernel.ask("delete it", call("delete_file", path="old.txt"), "Kept.")
    await actions.say(kernel.app, "main", "hm", "sms")

    assert behind(await kernel.answer(waiting, approved=False)) == [("owner", "owner:test", "")]


async def test_a_lasting_yes_is_named_as_a_grant(kernel):
    kernel.set(mode="cautious")
    first = await kernel.ask("write", call("write_file", path="a.txt", content="1"), "Written.")
    await kernel.answer(first, scope="always")
    second = await kernel.ask("again", call("write_file", path="a.txt", content="2"), "Written.")

    assert behind(second) == [("owner", "owner:test", "grant")]


async def test_another_agent_is_named_and_a_tool_states_the_identity(kernel):
    def greet(context):
        """Say hello."""
        return Result("Hello.")

    action = Action(summary="Greet", risk=Risk.READ, identity="agent:gillie@example.org")
    await kernel.restart(Tool(greet, lambda context: action))
    run = kernel.app.runner.direct.call_for(ClientCalled(client="editor", withheld=()), "greet", {})

    assert behind(await kernel.finish(run)) == [("agent:gillie@example.org", "client:editor", "policy")]


def test_the_log_says_it_in_words(gillie, model):
    model.say(call("write_file", path="a.txt", content="1"), "Written.")
    gillie.json("ask", "write")

    assert "as you, asked by you (terminal), approved by your settings" in gillie.run("log").stdout
