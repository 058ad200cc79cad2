import pytest

DENTIST, PEANUTS, HOME = "My dentist is Dr. Okafor", "I am allergic to peanuts", "I live in Berlin"
FACTS = (
    *(DENTIST, PEANUTS, HOME),
    "I keep my tax files in the blue folder",
    "The shopping list is on the fridge",
    "I like to read in the morning, and write at night",
    "Say hi to the porter at 10",
    "Time off needs two weeks' notice at work",
    "周五下午去看牙医",
    "我住在北京",
    "我的文件都放在书房",
    "นัดหมอฟันวันศุกร์",
    "コーヒーが好きです",
)


@pytest.fixture
def known(shelf):
    for text in FACTS:
        shelf.fact(text)
    shelf.memory.facts.rename("Morag", "app")
    return shelf


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("Book me an appointment with the dentist next week", DENTIST),
        ("Find a recipe with peanut butter", PEANUTS),
        ("Where do I live?", HOME),
        ("Where are the tax files?", "I keep my tax files in the blue folder"),
        ("帮我约一下牙医", "周五下午去看牙医"),
        ("我住在哪里？", "我住在北京"),
        ("โทรหาหมอฟันให้หน่อย", "นัดหมอฟันวันศุกร์"),
        ("コーヒーを注文して", "コーヒーが好きです"),
    ],
)
async def test_a_fact_that_bears_on_the_message_surfaces_alone(known, said, fact):
    known.said(f"A message about it: {fact}")
    assert await known.surfaced(said) == [fact]


@pytest.mark.parametrize(
    "said",
    [
        "hi",
        "Good morning, Morag!",
        "list my files",
        "Can you list the files in my folder?",
        "Read notes.txt and write a summary",
        "What time is it?",
        "What is 10 times 10?",
        "That did not work, I would like you to try again",
        "Is the site live?",
        "你好",
        "列出我的文件",
        "帮我看看这个",
        "สวัสดีครับ วันนี้อากาศดี",
        "ありがとうございます、そうです",
    ],
)
async def test_nothing_surfaces_by_chance(known, said):
    assert await known.surfaced(said) == []


async def test_a_doubtful_or_expired_fact_is_not_volunteered(shelf):
    shelf.fact("The boiler is grey", author="model", confidence=0.7)
    shelf.fact("The boiler came from Leeds", author="model", confidence=0.69)
    shelf.fact("The boiler is off (until 2020-01-01)")
    assert await shelf.surfaced("Tell me about the boiler") == ["The boiler is grey"]


async def test_a_scoped_fact_needs_its_scope_named(shelf):
    fact = shelf.fact("Invoices go to Petra (only in: the Acme project)").text
    assert await shelf.surfaced("Send the invoice") == []
    assert await shelf.surfaced("Send the invoice", place="Garden project") == []
    assert await shelf.surfaced("Send the invoice", place="acme project") == [fact]
    assert await shelf.surfaced("Send the Acme project's invoice") == [fact]
    assert await shelf.surfaced("hi", place="acme project") == []


async def test_no_more_than_the_limit_surface_and_the_best_is_first(shelf):
    best = shelf.fact("The boiler valve leaks").text
    for number in range(30):
        shelf.fact(f"Boiler reading {number}")
        shelf.fact(f"Other thing {number}")
    assert len(await shelf.surfaced("The boiler")) == 10
    assert (await shelf.surfaced("The boiler valve"))[0] == best


async def test_a_huge_paste_is_judged_by_its_ends_and_needs_more_than_one_word(known):
    paste = " ".join(f"word{number}" for number in range(20_000))
    assert await known.surfaced(f"Is this safe if I am allergic to peanuts?\n{paste}") == [PEANUTS]
    assert await known.surfaced(f"{paste}\nSend it to my dentist, Okafor") == [DENTIST]
    assert await known.surfaced(f"peanuts {paste}") == []
