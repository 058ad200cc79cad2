from datetime import date, timedelta

import pytest

from gillie.memory.search.times import when

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("phrases", "first", "last"),
    [
        ("today|this morning|今天", "2026-03-11", "2026-03-11"),
        ("Yesterday|last night|昨天|昨日|on Tuesday|เมื่อวาน", "2026-03-10", "2026-03-10"),
        ("the day before yesterday|two days ago|前天|两天前|一昨日|last Monday", "2026-03-09", "2026-03-09"),
        ("3 days ago|三天前|3日前|大前天|上周日", "2026-03-08", "2026-03-08"),
        ("last Wednesday|上周三|4 March|March 4th|2026-03-04|3月4日|三月四号", "2026-03-04", "2026-03-04"),
        ("a few days ago|几天前", "2026-03-06", "2026-03-09"),
        ("last week|a week ago|上周|上个星期|先週|一周前", "2026-03-02", "2026-03-08"),
        ("this week|本周", "2026-03-09", "2026-03-15"),
        ("last weekend|上周末", "2026-03-07", "2026-03-08"),
        ("the past week|last 7 days|最近七天", "2026-03-04", "2026-03-11"),
        ("last month|上个月|in February|last February|一个月前|1ヶ月前", "2026-02-01", "2026-02-28"),
        ("in December|3 months ago|十二月|去年12月", "2025-12-01", "2025-12-31"),
        ("in May 2023|May, 2023|2023-05|2023年5月", "2023-05-01", "2023-05-31"),
        ("8 May, 2023|May 8, 2023|the 8th of May 2023|2023年5月8日", "2023-05-08", "2023-05-08"),
        ("last year|in 2025|2025|去年|2025年", "2025-01-01", "2025-12-31"),
        ("last summer|summer 2025", "2025-06-01", "2025-08-31"),
        ("since January|since 2026", "2026-01-01", None),
        ("from 3 May 2023 to 9 May 2023", "2023-05-03", "2023-05-09"),
    ],
)
def test_a_time_is_read_as_days(phrases, first, last):
    for phrase in phrases.split("|"):
        found = when(phrase, WEDNESDAY)
        assert str(found.first) == first, phrase
        assert str(found.end - timedelta(1)) == last if last else found.end > WEDNESDAY, phrase


@pytest.mark.parametrize("text", ["may I go", "May's dog", "room 2023", "march", "31 February", "目前天气"])
def test_other_words_are_no_time(text):
    assert when(text, WEDNESDAY) is None


@pytest.fixture
def diary(shelf):
    shelf.said("The dentist pulled a tooth", "2023-05-08T12:00")
    shelf.said("The dentist was late, 牙医迟到了", "2026-03-04T12:00")
    shelf.said("We planted tomatoes", "2026-03-10T00:10")  # still the 9th in UTC
    shelf.said("We watered them", "2026-03-10T23:50")
    shelf.said("Dentist, dentist, 牙医", "2026-03-11T00:10")
    shelf.travel("2026-03-11T09:00")
    return shelf


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("dentist last week", "late"),
        ("上周的牙医", "late"),
        ("dentist in May 2023", "tooth"),
        ("dentist", "dentist,"),
    ],
)
async def test_what_was_said_at_the_time_named_comes_first(diary, query, first):
    found = await diary.find(query)
    assert first in found[0]
    assert "Dentist, dentist, 牙医" in found


@pytest.mark.parametrize(
    "query", ["yesterday", "昨天", "What did we talk about yesterday?", "我们昨天聊了什么"]
)
async def test_a_time_alone_lists_the_owners_day_newest_first(diary, query):
    assert await diary.find(query) == ["We watered them", "We planted tomatoes"]


async def test_a_diary_line_belongs_to_its_day(diary):
    diary.fact("Painted the shed", "diary/2025-07-04.md")
    assert await diary.find("last summer") == ["Painted the shed"]


async def test_a_date_also_finds_the_texts_that_name_it(diary):
    diary.fact("Sam was born on 8 May")
    diary.fact("I may buy a boat")
    assert await diary.find("8 May") == ["Sam was born on 8 May"]
