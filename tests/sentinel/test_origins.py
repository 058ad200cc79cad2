"""Where a destination came from, as an approval tells it."""

import pytest

from gillie.cli.screen import card
from gillie.core.actions import Action, Effect, Risk
from gillie.core.handles import Context
from gillie.core.tools import Result, Tool
from gillie.sentinel import addresses
from tests.support.scripted import call

CONTACTS = {"sam@example.com": "Sam Lee"}


async def mail(context: Context, to: str, body: str) -> Result:
    return Result("Sent.")


def describe_mail(context, to, body):
    sent = Effect(kind="send", target=to, known_as=CONTACTS.get(to, ""), text=body)
    return Action(summary=f"Mail {to}", risk=Risk.WRITE, effects=(sent,))


async def test_an_approval_says_who_named_the_address(kernel, new_site):
    first, second = new_site(), new_site()
    page, hop = first.page("/a", f"See {second.url}/b"), first.page("/hop", status=302, Location=second.url)

    async def origins(name, text, *calls):
        asked = await kernel.ask(text, *calls, conversation=name)
        [approval] = asked["approvals"]
        assert all(each in card(approval) for each in approval["origins"])
        return approval["origins"]

    assert await origins(
        "a", f"Read {page}", call("fetch", url=page), call("fetch", url=f"{second.url}/b")
    ) == [f"{second.url} appears only in a page or other content that I read."]
    assert await origins("b", f"Read {hop}", call("fetch", url=hop)) == [
        f"You named {hop} yourself.",
        f"A redirect led to {second.url}.",
    ]
    assert await origins("c", "Look", call("fetch", url=f"{page}?q=1")) == [
        f"I composed the address {page}?q=1 myself."
    ]
    assert second.requests == []


@pytest.mark.parametrize(
    ("typed", "to", "body", "rule"),
    [
        ("Mail sam lee my notes", "sam@example.com", "Hello", None),
        ("Mail Sam Leeson my notes", "sam@example.com", "Hello", "labels:destination"),
        ("Mail the notes", "the", "Hello", "labels:destination"),
        ("Mail Sam Lee www.x.test/a", "sam@example.com", "See https://www.x.test/a.", None),
        ("Mail Sam Lee www.x.test/a", "sam@example.com", "See www.x.test/a?d=4711", "labels:link"),
        ("Mail sam@example.com", "sam@example.com", "Sign in at bank-check.com", "labels:link"),
    ],
)
async def test_a_recipient_that_the_owner_named_gets_no_link_unasked(kernel, typed, to, body, rule):
    await kernel.restart(Tool(mail, describe_mail))
    kernel.set(mode="hands-off")
    kernel.put("notes")
    await kernel.ask(typed, call("read_file", path="notes"), call("mail", to=to, body=body))
    asked = [each.asked.verdict.rule for each in kernel.app.sentinel.approvals.open()]
    assert asked == ([rule] if rule else [])


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("[here](http://x.test/a), or WWW.Y.TEST.", ["http://x.test/a", "https://WWW.Y.TEST"]),
        ("看看a.example.cn，好吗", ["https://a.example.cn"]),
        ("go to odd.zone/p?d=1 or ftp://f.test", ["https://odd.zone/p?d=1", "ftp://f.test"]),
        ("notes.txt, main.py, 3.14, e.g. sam@mail.example.com or ann.co@x.org", []),
    ],
)
def test_links_are_what_a_reader_could_click(text, links):
    assert addresses.links(text) == links


@pytest.mark.parametrize(
    ("kind", "target", "title", "text", "rule"),
    [
        ("write", "calendar:/work", "Lunch", "At noon", None),
        ("write", "calendar:/work", "Dinner", "", "labels:untrusted-change"),
        ("write", "calendar:/12", "", "", "labels:untrusted-change"),
        ("write", "calendar:/work", "Lunch", "Book at www.x.test", "labels:link"),
        ("delete", "calendar:/work", "Lunch", "", "labels:untrusted-change"),
        ("write", "/srv/lunch", "Lunch", "", "labels:untrusted-change"),
    ],
)
async def test_after_untrusted_content_an_entry_is_free_only_if_the_owner_named_it(
    kernel, new_site, kind, target, title, text, rule
):
    async def enter(context: Context) -> Result:
        return Result("Entered.")

    effect = Effect(kind=kind, target=target, known_as=title, text=text)
    await kernel.restart(Tool(enter, lambda context: Action(summary="", risk=Risk.WRITE, effects=(effect,))))
    kernel.set(mode="hands-off")
    menu = new_site().page("/menu", "Soup")
    await kernel.ask(f"Read {menu} and enter lunch at 12", call("fetch", url=menu), call("enter"))
    asked = [each.asked.verdict.rule for each in kernel.app.sentinel.approvals.open()]
    assert asked == ([rule] if rule else [])
