import random

from gillie.memory.forgetting import Forgetting
from gillie.memory.search import tables
from tests.support.scripted import call


def bytes_of(kernel):
    """Only once it is closed, since closing a copy of the live file would drop SQLite's locks."""
    return b"".join(path.read_bytes() for path in kernel.app.home.root.glob("journal.db*"))


async def test_a_forgotten_fact_and_message_leave_the_file_with_their_stems(shelf):
    shelf.fact("The boiler is grey")
    shelf.note("people/x.md", "X", "Alias: Quokkas, 牙医")
    line = next(line for line in shelf.memory.lines.facts() if "Quokkas" in line.text)
    message = shelf.said("Xylophonists rehearsing", speaker="Zebedee")
    forgetting = Forgetting(shelf.memory)
    for name in (line.id, message.id):
        forgetting.forget(forgetting.target(name))
    assert await shelf.find("quokka xylophonists zebedee 牙医 boiler") == ["The boiler is grey"]
    await shelf.kernel.close()
    left = bytes_of(shelf.kernel).lower()
    assert [
        word for word in ("uokka", "ylophon", "ehears", "ebede", "牙", "oiler") if word.encode() in left
    ] == ["oiler"]
    await shelf.kernel.restart()


async def test_an_erased_word_does_not_stay_as_the_key_of_a_page(shelf):
    journal, chance = shelf.kernel.app.journal, random.Random(1)
    texts = [
        " ".join(f"{kind}{chance.getrandbits(40)}" for kind in ("qqsecret", "qqsecrex")) for _ in range(3_000)
    ]
    with journal.db.transaction():
        doomed = [shelf.said(text.split()[0]) for text in texts]
        for text in texts:
            shelf.said(text.split()[1])
    journal.erase(doomed)
    journal.purge()
    assert await shelf.find(texts[0]) == [texts[0].split()[1]]
    await shelf.kernel.close()
    assert b"qqsecret" not in bytes_of(shelf.kernel)
    await shelf.kernel.restart()


async def test_a_conversation_that_waits_to_be_erased_is_already_not_found(shelf):
    shelf.kernel.set(mode="cautious")
    await shelf.kernel.ask("A heron flew by", "Lovely.")
    waiting = await shelf.kernel.ask("Note the heron", call("write_file", path="a", content="b"))
    assert waiting["status"] == "waiting"
    forgetting = Forgetting(shelf.memory)
    assert forgetting.forget(forgetting.conversation("main")).waits_for == ["main"]
    assert await shelf.find("heron") == []


async def test_a_rebuilt_index_is_the_same(shelf):
    journal = shelf.kernel.app.journal
    shelf.note("people/sam.md", "Sam Lee", "Alias: Sammy", "Relation: brother", "Likes herons")
    shelf.fact("The heron is white", replaces=shelf.fact("The heron is grey").id)
    await shelf.kernel.ask("A heron flew by", "Lovely.")
    shelf.said("苍鹭 means heron", "2024-01-01T10:00", speaker="Ann")
    forgetting = Forgetting(shelf.memory)
    forgetting.forget(forgetting.target(shelf.said("A secret egret").id))

    async def state():
        names = ("messages", "facts", "names", "state", "messages_counts", "facts_counts")
        return [journal.db.run(f"SELECT * FROM search_{name}") for name in names], await shelf.find(
            "Sammy heron"
        )

    before = await state()
    journal.rebuild(tables.PROJECTION)
    assert await state() == before
    assert len(before[1]) == 7


async def test_an_old_message_with_both_words_is_ahead_of_many_with_one(shelf):
    with shelf.memory.journal.db.transaction():
        shelf.said("quokka bread")
        for word in ["quokka"] * 70 + ["bread"] * 300:
            shelf.said(f"{word} today")
    assert await shelf.find("quokka bread", 3) == ["quokka bread", "quokka today", "quokka today"]
