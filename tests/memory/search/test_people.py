import pytest

SAM, ANN, TOM, EVA = "Birthday: 3 May", "Birthday: 9 June", "Birthday: 1 July", "Birthday: 7 August"


@pytest.fixture
def people(shelf):
    sam = ("Alias: Sammy, 小山", "Email: sam@x.org", "Phone: +44 7700 900123", "Relation: brother, 哥哥")
    shelf.note("people/sam-lee.md", "Sam Lee", SAM, "Plays the oboe", *sam)
    shelf.note("people/ann.md", "Ann Fischer", ANN, "Relation: wife of Tom Berg")
    shelf.note("people/tom-berg.md", "Tom Berg", TOM, "Nickname: Tommy")
    shelf.note("people/eva.md", "Eva", EVA, "Relation: Sam's wife")
    shelf.note("people/sam-smith.md", "Sam Smith", "Birthday: 2 April", "Relation: brother of Ann Fischer")
    return shelf


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Sam Lee birthday", SAM),
        ("When is my brother's birthday?", SAM),
        ("Sammy's birthday", SAM),
        ("小山的birthday", SAM),
        ("我哥哥的birthday", SAM),
        ("birthday of sam@x.org", SAM),
        ("+44 7700 900123 birthday", SAM),
        ("Fischer birthday", ANN),
        ("Tom's wife's birthday", ANN),
        ("birthday of the wife of Tom Berg", ANN),
        ("Tommy's wife's birthday", ANN),
        ("Tom's birthday", TOM),
        ("my brother's wife's birthday", EVA),
        ("Ann's brother's birthday", "Birthday: 2 April"),
    ],
)
async def test_a_person_is_found_by_whatever_they_are_called(people, query, first):
    assert (await people.find(query))[0] == first
    assert (await people.surfaced(query))[0] == first


@pytest.mark.parametrize("query", ["Sammy", "sam@x.org", "my brother", "小山"])
async def test_a_name_alone_gives_that_persons_facts(people, query):
    assert {SAM, "Plays the oboe"} <= set(await people.find(query, limit=7))


async def test_a_relation_of_one_person_is_not_anothers(people):
    assert ANN not in await people.surfaced("Get a present for my wife")
    assert SAM not in await people.surfaced("Who is Tom's brother?")
    assert "Birthday: 2 April" not in await people.surfaced("Ring my brother")


@pytest.mark.parametrize(
    ("sentence", "query"),
    [
        ("Sam is my brother", "my brother"),
        ("My brother is Sam Lee.", "my brother"),
        ("The owner's brother is called Sam", "my brother"),
        ("My brother Sam lives in York", "my brother"),
        ("Sam is Tom's best friend", "Tom's best friend"),
        ("Sam是我的哥哥", "我哥哥"),
    ],
)
async def test_a_relation_in_a_sentence_leads_to_the_note_to_other_facts_and_to_messages(
    shelf, sentence, query
):
    shelf.note("people/sam-lee.md", "Sam Lee", SAM)
    shelf.note("people/ann.md", "Ann", ANN)
    shelf.fact("Sam hates olives")
    shelf.said("Sam rang")
    line = shelf.fact(sentence, "USER.md")
    assert set(await shelf.find(query)) == {sentence, SAM, "Sam hates olives", "Sam rang"}
    shelf.memory.facts.remove(line.id, "app")
    assert await shelf.find(query) == []


async def test_a_name_that_is_a_common_word_counts_only_as_a_name(shelf):
    shelf.note("people/will.md", "Will", "Plays the oboe")
    assert await shelf.surfaced("Please invite Will") == ["Plays the oboe"]
    assert await shelf.surfaced("Will it rain? I will go out.") == []
