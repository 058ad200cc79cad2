"""To-dos, reminders and goals, with the clock passed in."""

import pytest

from gillie.core.errors import GillieError
from gillie.desk import work as desk
from tests.support.kernel import outcomes
from tests.support.scripted import call
from tests.support.work import remind


def todos(kernel):
    return desk.todos(kernel.app)


def titles(kernel):
    return [each.title for each in kernel.told()]


async def test_a_time_without_an_offset_is_the_owners_whatever_the_hosts(kernel):
    kernel.env["GILLIE_TIMEZONE"] = "Asia/Bangkok"
    await kernel.restart()
    kernel.set_clock("2027-01-05T10:00Z")

    asked = await kernel.ask("Remind me at 19:26", call("remind", when="19:26", text="call Mum"), "Set.")

    assert asked["receipts"] == [
        {
            "tool": "remind",
            "outcome": "verified",
            "summary": "Remind you on Tue 5 Jan 2027, 19:26 (Asia/Bangkok): call Mum",
            "identity": "owner",
            "asked_by": "owner:test",
            "approved_by": "policy",
        }
    ]
    assert [(each["zone"], each["due"]) for each in todos(kernel)] == [
        ("Asia/Bangkok", "2027-01-05T19:26:00+07:00")
    ]
    await kernel.pass_to("2027-01-05T12:25:50Z")
    assert titles(kernel) == []
    await kernel.pass_to("2027-01-05T12:26:01Z")
    assert (titles(kernel), todos(kernel), len(kernel.model.requests)) == (["call Mum"], [], 2)


@pytest.mark.parametrize(
    ("friday", "monday"),
    [
        ("2026-10-23T09:00:00+02:00", "2026-10-26T09:00:00+01:00"),
        ("2027-03-26T09:00:00+01:00", "2027-03-29T09:00:00+02:00"),
    ],
)
async def test_nine_o_clock_stays_nine_across_daylight_saving(kernel, friday, monday):
    kernel.set_clock(friday.replace("T09", "T08"))
    remind(kernel, "0 9 * * 1-5", "cron")
    remind(kernel, "Monday at 9am", "once")
    await kernel.pass_to(friday.replace(":00:00", ":00:05"))
    assert [each["due"] for each in todos(kernel)] == [monday, monday]

    await kernel.pass_to(monday.replace("09:00:00", "08:59:00"))
    assert titles(kernel) == ["cron"]
    await kernel.pass_to(monday.replace(":00:00", ":00:05"))
    assert sorted(titles(kernel)) == ["cron", "cron", "once"]


def test_the_same_holds_where_the_zone_is_only_the_hosts(gillie):
    del gillie.env["GILLIE_TIMEZONE"]
    gillie.env["TZ"] = "Europe/Berlin"
    times = gillie.json(
        "routine", "preview", "0 9 * * 1-5", "--after", "2026-10-23T09:00+02:00", "--count", 2
    )
    assert times == ["2026-10-26T09:00:00+01:00", "2026-10-27T09:00:00+01:00"]


async def test_after_a_sleep_it_rings_once_and_says_what_was_missed(kernel):
    kernel.set_clock("2027-01-05T12:00+01:00")
    remind(kernel, "every day at 8:00")
    await kernel.tend()
    assert titles(kernel) == []

    await kernel.pass_to("2027-01-08T11:00+01:00")

    [told] = kernel.told()
    assert told.text == (
        "This is late: it was due on Fri 8 Jan 2027, 08:00 (Europe/Berlin). "
        "2 earlier times were missed, from Wed 6 Jan 2027, 08:00 (Europe/Berlin)."
    )
    assert todos(kernel)[0]["due"] == "2027-01-09T08:00:00+01:00"


async def test_a_clock_that_is_set_back_rings_nothing_twice(kernel):
    kernel.set_clock("2027-01-05T07:00+01:00")
    remind(kernel, "every day at 8:00")
    for moment in ("08:00:01", "07:30", "08:00:01"):
        await kernel.pass_to(f"2027-01-05T{moment}+01:00")
    assert titles(kernel) == ["stretch"]


async def test_an_ambiguous_time_is_asked_back_by_code(kernel):
    kernel.set_clock("2027-01-05T12:00+01:00")
    asked = await kernel.ask("Remind me tomorrow at 3", call("remind", when="tomorrow at 3", text="tea"))
    assert (asked["status"], len(asked["question"]["choices"]), todos(kernel)) == ("waiting", 2, [])

    [afternoon] = [each for each in asked["question"]["choices"] if "15:00" in each]
    done = await kernel.ask(afternoon, call("remind", when=afternoon, text="tea"), "Set.")
    assert (done["status"], todos(kernel)[0]["due"]) == ("done", "2027-01-06T15:00:00+01:00")


async def test_a_relative_time_counts_from_the_request_and_not_from_the_yes(kernel):
    kernel.set(mode="cautious")
    kernel.set_clock("2027-01-05T12:00+01:00")
    waiting = await kernel.ask("Remind me", call("remind", when="in 2 hours", text="tea"), "Set.")
    assert "14:00" in waiting["approvals"][0]["summary"]
    kernel.set_clock("2027-01-05T13:00+01:00")
    await kernel.answer(waiting)
    assert todos(kernel)[0]["due"].startswith("2027-01-05T14:00")


async def test_the_next_turn_sees_what_was_sent_and_can_snooze_it(kernel):
    kernel.set_clock("2027-01-05T12:00+01:00")
    name = remind(kernel, "in 5 minutes", "take the bread out")
    await kernel.pass_to("2027-01-05T12:06+01:00")
    assert kernel.model.requests == []

    snooze = call("change_todo", id=name, action="snooze", when="in 15 minutes")
    assert outcomes(await kernel.ask("Not yet, later", snooze, "OK.")) == [("change_todo", "verified")]

    assert f"you sent the owner this reminder (id {name}): take the bread out" in "".join(
        kernel.seen(request=0)
    )
    await kernel.pass_to("2027-01-05T12:22+01:00")
    assert titles(kernel) == ["take the bread out"] * 2


async def test_a_reminder_in_mid_run_costs_no_step_and_is_seen_afterwards(kernel):
    kernel.put("old.txt")
    remind(kernel, "in 5 minutes")
    waiting = await kernel.ask("Delete it", call("delete_file", path="old.txt"), "Deleted.")
    kernel.skipped += 400
    await kernel.tend()
    assert (titles(kernel), (await kernel.answer(waiting))["reply"]) == (["stretch"], "Deleted.")
    assert len(kernel.model.requests) == 2
    await kernel.ask("Thanks")
    assert "this reminder" in "".join(kernel.seen())


async def test_frequent_reminders_neither_fill_the_prompt_nor_prevent_the_quiet_gap(kernel, new_site):
    site = new_site()
    site.page("/", "a stranger's words")
    await kernel.ask(f"Read {site.url}/", call("fetch", url=f"{site.url}/"), "Read.")
    remind(kernel, "every 5 minutes")
    for _ in range(12):
        kernel.skipped += 301
        await kernel.tend()
    await kernel.ask("Hello")
    seen = "".join(kernel.seen())
    assert (seen.count("this reminder"), "stranger's words" in seen) == (5, False)


async def test_to_dos_are_ordered_and_stay_until_they_are_done(kernel):
    kernel.set_clock("2027-01-05T12:00+01:00")
    for text, when, priority in [("c", "", "low"), ("b", "", "high"), ("a", "tomorrow", "low")]:
        last = remind(kernel, when, text, reminder=False, priority=priority)
    assert [each["text"] for each in todos(kernel)] == ["b", "a", "c"]

    await kernel.pass_to("2027-01-07T12:00+01:00")
    assert [(each["text"], each["overdue"]) for each in todos(kernel)] == [
        ("a", True),
        ("b", False),
        ("c", False),
    ]
    assert titles(kernel) == ["Due: a"]
    kernel.app.work.todos.finish(last)
    assert [each["text"] for each in todos(kernel)] == ["b", "c"]


async def test_one_that_repeats_comes_again_after_done_and_ends_with_drop(kernel):
    kernel.set_clock("2027-01-05T12:00+01:00")
    name = remind(kernel, "every day at 8:00")
    await kernel.pass_to("2027-01-06T08:00:30+01:00")
    assert [each["id"] for each in desk.overview(kernel.app)["rang"]] == [name]
    kernel.app.work.todos.finish(name)
    assert desk.overview(kernel.app)["rang"] == []
    await kernel.pass_to("2027-01-07T08:00:30+01:00")
    kernel.app.work.todos.drop(name)
    await kernel.pass_to("2027-01-08T08:00:30+01:00")
    assert len(kernel.told()) == 2


async def test_a_repeating_to_do_is_overdue_until_done_and_done_early_skips_that_time(kernel):
    kernel.set_clock("2027-01-05T12:00+01:00")
    name = remind(kernel, "every Friday", "bins", reminder=False)
    kernel.app.work.todos.finish(name)
    assert todos(kernel)[0]["due"] == "2027-01-15T09:00:00+01:00"
    await kernel.pass_to("2027-01-16T12:00+01:00")
    assert (todos(kernel)[0]["overdue"], todos(kernel)[0]["due"]) == (True, "2027-01-15T09:00:00+01:00")
    kernel.app.work.todos.finish(name)
    assert (todos(kernel)[0]["overdue"], todos(kernel)[0]["due"]) == (False, "2027-01-22T09:00:00+01:00")


async def test_undo_takes_a_reminder_back_and_a_change_too(kernel):
    made = await kernel.ask("Remind me", call("remind", when="in 2 hours", text="tea"), "Set.")
    [before] = todos(kernel)
    dropped = await kernel.ask("Drop it", call("change_todo", id=before["id"], action="drop"), "Dropped.")
    await kernel.app.undo.reverse(dropped["run"])
    assert todos(kernel) == [before]
    await kernel.app.undo.reverse(made["run"])
    assert todos(kernel) == []


async def test_the_model_lists_work_with_its_labels(kernel, new_site):
    kernel.set_clock("2027-01-05T12:00:00+01:00")  # on a Friday, “Friday” would be asked back
    site = new_site()
    site.page("/", "Pay by Friday")
    calls = [call("fetch", url=f"{site.url}/"), call("add_todo", text="Pay", due="Friday at 9am"), "Added."]
    await kernel.ask(f"See {site.url}/", *calls)
    await kernel.ask("What is open?", call("list_work"), "One.", conversation="other")
    listed = kernel.events("call.receipt")[-1]
    assert ("Pay (normal priority, due Fri" in listed.payload.text, "untrusted" in listed.labels) == (
        True,
        True,
    )


@pytest.mark.parametrize(
    ("when", "text", "said"),
    [
        ("", "x", "time"),
        ("blue", "x", "blue"),
        ("in 1 hour", " ", "empty"),
        ("in 1 hour", "x" * 2001, "2,000"),
    ],
)
async def test_bad_input_is_refused_and_nothing_is_stored(kernel, when, text, said):
    with pytest.raises(GillieError, match=said):
        remind(kernel, when, text)
    assert kernel.app.journal.head() == 0


async def test_a_goal_checks_in_with_no_model_and_the_chat_takes_the_answer(kernel):
    kernel.set_clock("2027-01-05T12:00+01:00")
    milestones = ["Run 5 km, due 7 January", "Run 8 km"]
    await kernel.ask("My goal", call("set_goal", text="Run 10 km", milestones=milestones), "Kept.")
    [goal] = desk.goals(kernel.app)

    await kernel.pass_to("2027-01-11T09:00:10+01:00")
    [told] = kernel.told()
    assert (told.kind, told.title, len(kernel.model.requests)) == ("check-in", "Check-in: Run 10 km", 2)
    assert told.text.splitlines()[:2] == [
        "1. Run 5 km: overdue since Thu 7 Jan 2027, 09:00 (Europe/Berlin)",
        "2. Run 8 km: open",
    ]

    await kernel.ask("I ran 5", call("change_goal", id=goal["id"], action="reach", milestone=1), "Well done.")
    assert [each["reached"] for each in desk.goals(kernel.app)[0]["milestones"]] == [True, False]
    kernel.app.work.goals.set_state(goal["id"], "done")
    await kernel.pass_to("2027-01-18T09:00:10+01:00")
    assert len(kernel.told()) == 1


@pytest.mark.parametrize("when", ["today at 9:00", "every day at 9:00"])
async def test_undoing_a_snooze_rings_nothing_again(kernel, when):
    kernel.set_clock("2027-01-05T08:00+01:00")
    name = remind(kernel, when)
    await kernel.pass_to("2027-01-05T09:00:10+01:00")
    snoozed = await kernel.ask("Later", call("change_todo", id=name, action="snooze"))
    await kernel.app.undo.reverse(snoozed["run"])
    await kernel.pass_to("2027-01-05T12:00+01:00")
    assert len(kernel.told()) == 1


async def test_a_snoozed_to_do_without_a_date_is_overdue_once_it_has_rung(kernel):
    kernel.set_clock("2027-01-05T08:00+01:00")
    kernel.app.work.todos.snooze(remind(kernel, "", reminder=False))
    await kernel.pass_to("2027-01-05T09:00+01:00")
    assert [each["overdue"] for each in desk.todos(kernel.app)] == [True]


async def test_a_word_that_begins_like_due_is_no_date(kernel):
    [milestone] = kernel.app.work.goals.draft("Sing", ["Learn ten songs, duets too"]).milestones
    assert (milestone.text, milestone.due) == ("Learn ten songs, duets too", None)
