"""What a small model may choose, and what is put right in its call, with the product's own tools."""

import pytest

from gillie.attention import tools as attention
from gillie.core.messages import Message
from gillie.memory import tools as memory
from gillie.routines import tools as routines
from gillie.sources import tools as sources
from tests.models.test_constrained import Server, done, owner

MORE = tuple(tool.spec for each in (attention, memory, routines, sources) for tool in each.tools(None))
VAN = Message(role="user", note='[From your memory:\n- "The van is red." (fact 0a1b2c3d, your note, today)]')


async def choices(*messages):
    server = Server({"reply": "Hello"})
    await server.ask(*messages, closed=MORE)
    return server.choices()


@pytest.mark.parametrize(
    ("said", "allowed"),
    [
        ("what's the total in contacts.csv", "read_file"),
        ("could you throw out scan.png?", "delete_file"),
        ("add figs to a.txt", "write_file"),
        ("copy a.txt to b.txt", "read_file write_file"),
        ("remove the title from poem.txt", "edit_file read_file"),
        ("see https://example.com/a for the score", "fetch"),
        ("try `wc -l a.txt`", "shell"),
        ("sum up log.txt every evening at 6pm", "add_routine"),
        ("don't let me forget the oven in 20 minutes", "remind"),
        ("todo: wax the skis", "add_todo"),
        ("show my to-dos", "list_work"),
        ("fyi my bike is green", "remember"),
        ("Sunday's schedule please", "agenda"),
        ("move Friday's meeting to 3pm", "agenda"),
        ("did I put anything in my calendar for Friday at 3pm?", "agenda"),
        ("number for the vet pls", "find_contact"),
        ("which note mentions otters", "search_files"),
    ],
)
async def test_a_plain_request_leaves_only_the_tools_that_fit_it(said, allowed):
    assert await choices(owner(said)) == set(allowed.split())


@pytest.mark.parametrize(
    "said",
    [
        "The meeting was awful.",
        "Don't remind me at 9am",
        "Remind me about the oven",
        "Explain how a calendar year works",
        "Who wrote Hamlet?",
        "How do I boil an egg?",
        "I went for a run today",
    ],
)
async def test_talk_and_what_lacks_a_time_may_be_answered_in_words(said):
    assert "reply" in await choices(owner(said))


async def test_a_question_about_the_owners_affairs_that_cues_nothing_gets_the_usual_looks():
    allowed = await choices(owner("What colour is my van?"))
    assert ({"agenda", "search_mail", "recall"} <= allowed, "reply" in allowed) == (True, False)
    allowed = await choices(VAN, owner("What colour is my van?"))
    assert ("agenda" in allowed, "reply" in allowed) == (False, True)


async def test_a_time_that_cues_nothing_brings_in_reminders_and_events():
    assert {"remind", "add_event", "reply"} <= await choices(owner("vet on Friday at 3pm"))


async def test_news_of_a_known_fact_is_kept():
    assert await choices(VAN, owner("The van is blue now")) == {"remember"}
    assert "reply" in await choices(VAN, owner("Suggest a new name for the van"))


async def test_an_answer_keeps_the_tools_of_the_request_that_was_asked_about():
    asked = (owner("Delete a file"), Message(role="assistant", text="Which one?"))
    assert "delete_file" in await choices(*asked, owner("Its name is a.txt"))


async def test_a_look_that_finds_nothing_is_followed_by_the_other_that_was_cued():
    said = owner("Any messages from the vet?")
    assert await choices(said, *done("search_messages", "No message matches.")) == {"search_mail"}
    assert "reply" in await choices(said, *done("search_messages", "Vet: No fleas."))


async def test_reading_a_file_is_not_changing_it():
    read = done("read_file", "teh", path="a.txt")
    assert await choices(owner("Fix the typo in a.txt"), *read) == {"edit_file", "read_file", "fetch"}


async def test_an_edit_that_misses_is_followed_by_a_read():
    missed = done("edit_file", "That text is not in a.txt. Read the file.", failed=True, path="a.txt")
    assert await choices(owner("Fix the typo in a.txt"), *missed) == {"read_file"}


@pytest.mark.parametrize(
    ("said", "name", "proposed", "made"),
    [
        ("Ida's phone number?", "find_contact", {"query": "Ida's phone number"}, {"query": "Ida"}),
        ("Any mail from the vet?", "search_mail", {"query": "from:vet urgent", "limit": 1}, {"query": "vet"}),
        ("Any unread mail?", "search_mail", {"query": "is:unread"}, {"query": "is:unread"}),
        ("When is my pottery?", "agenda", {"days": "today"}, {"about": "pottery"}),
        ("What did I spend last month?", "spending", {"about": "spending"}, {"period": "last month"}),
        ("What is in the maps folder?", "list_files", {"path": "."}, {"path": "maps"}),
        ("Try `ls -l > a.txt`", "shell", {"command": "ls -l"}, {"command": "ls -l > a.txt"}),
        ("Run wc a.txt - how long?", "shell", {"command": "wc a.txt -l | head"}, {"command": "wc a.txt"}),
        ("Run ls -l > a.txt", "shell", {"command": "ls -l"}, {"command": "ls -l > a.txt"}),
        ("Run du on my maps", "shell", {"command": "du -h maps"}, {"command": "du -h maps"}),
        (
            "put figs at the end of a.txt",
            "write_file",
            {"path": "a.txt", "content": "put figs at the end", "append": True},
            {"path": "a.txt", "content": "figs", "append": True},
        ),
        (
            "Move a.txt to old",
            "move_file",
            {"source": "a.txt", "destination": "/old/"},
            {"source": "a.txt", "destination": "old/"},
        ),
        (
            "Add figs to a.txt",
            "write_file",
            {"path": "a.txt", "content": "figs", "append": False},
            {"path": "a.txt", "content": "figs", "append": True},
        ),
        (
            "a.txt should say teal, not mauve",
            "edit_file",
            {"path": "a.txt", "old": "teal", "new": "mauve"},
            {"path": "a.txt", "old": "mauve", "new": "teal"},
        ),
        (
            "Fix the typo in a.txt: freind should be friend",
            "edit_file",
            {"path": "a.txt", "old": "friend", "new": "friend"},
            {"path": "a.txt", "old": "freind", "new": "friend"},
        ),
        (
            "Every Friday remind me of the quiz at 6pm",
            "remind",
            {"when": "at 6pm", "text": "quiz"},
            {"when": "Every Friday at 6pm", "text": "quiz"},
        ),
        (
            "Book tea with Ida on Friday at 4pm",
            "add_event",
            {
                "title": "Tea",
                "when": "on Friday at 4pm",
                "guests": "Ida",
                "location": "Cafe",
                "calendar": "the",
            },
            {"title": "Tea", "when": "on Friday at 4pm"},
        ),
    ],
)
async def test_a_call_is_put_back_into_the_owners_words(said, name, proposed, made):
    reply = await Server({name: proposed}).ask(owner(said), closed=MORE)
    assert reply.message.calls[0].arguments == made


@pytest.mark.parametrize(("query", "again"), [("otter survey", {"query": "otter"}), ("Ida Moss", None)])
async def test_a_search_that_finds_nothing_is_made_again_with_one_word_unless_it_is_a_name(query, again):
    nothing = done("search_files", f"No file name or text holds “{query}”.", query=query)
    reply = await Server({"reply": "None."}).ask(owner(f"Find my file on {query}"), *nothing, closed=MORE)
    assert next((call.arguments for call in reply.message.calls), None) == again


@pytest.mark.parametrize(("said", "added"), [("I listed them.", "\n\nmaps.pdf"), ("I found maps.pdf.", "")])
async def test_a_reply_that_only_says_that_it_looked_gets_what_was_found(said, added):
    server = Server({"reply": said})
    reply = await server.ask(owner("list my files"), *done("list_files", "maps.pdf"))
    assert reply.message.text == server.streamed == said + added
