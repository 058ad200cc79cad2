"""Earlier messages come as the reader scrolls up, and only those near the screen are drawn."""

import pytest
from playwright.sync_api import expect

from tests.browser.talk import converse
from tests.browser.works import earlier, writes
from tests.support.product import eventually

EARLIER = "**/events?before=*"
_TO_THE_TOP = "(scroller) => { scroller.scrollTop = 0; }"


@pytest.fixture
def daemon(gillie, tmp_path, model):
    async def live(kernel):
        await kernel.ask("The very first", writes("first.txt"), "Written.")
        converse(kernel.app.journal, 300)

    earlier(tmp_path, model, live)
    return gillie.serve()


def bubble(app, text):
    return app.transcript.locator(".bubble", has_text=text)


def to_the_start(app):
    expect(bubble(app, "No. 149:")).to_be_attached()
    scroller = app.page.locator(".scroller")
    eventually(lambda: scroller.evaluate(_TO_THE_TOP) or bubble(app, "The very first").count())
    scroller.evaluate(_TO_THE_TOP)
    expect(bubble(app, "The very first")).to_be_in_viewport()


def test_a_page_that_arrives_leaves_the_reader_in_place_and_one_that_fails_is_tried_again(app):
    app.page.route(EARLIER, lambda route: route.fulfill(status=500))
    expect(bubble(app, "No. 149:")).to_be_in_viewport()
    expect(bubble(app, "No. 99:")).to_have_count(0)
    app.page.locator(".scroller").evaluate(_TO_THE_TOP)
    app.alerts("internal error")
    place = bubble(app, "No. 100:").bounding_box()["y"]

    app.page.unroute_all()
    app.press("Show earlier messages")
    expect(bubble(app, "No. 99:")).to_be_attached()
    eventually(lambda: abs(bubble(app, "No. 100:").bounding_box()["y"] - place) < 3)


def test_the_start_is_reached_with_the_middle_undrawn_and_can_be_undone_and_forgotten(app, daemon, gillie):
    to_the_start(app)
    expect(bubble(app, "No. 70:")).to_have_count(0)
    expect(app.button("Show earlier messages")).to_have_count(0)
    app.press("Go to the latest message")
    expect(bubble(app, "No. 149:")).to_be_in_viewport()
    app.page.locator(".stretch").last.evaluate("(box) => box.scrollIntoView(false)")
    expect(bubble(app, "No. 99:")).to_have_count(1)

    to_the_start(app)
    app.press("Undo")
    app.press("Undo these changes")
    expect(app.page.get_by_role("group", name="Undone")).to_be_visible()
    assert not (gillie.workspace / "first.txt").exists()

    daemon.http.post("/api/memory/forget", json={"conversation": "main"}).raise_for_status()
    expect(app.transcript.locator(".bubble")).to_have_count(0)
