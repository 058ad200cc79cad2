import threading

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import Tab, launch


# Playwright keeps an event loop running, which must be gone before any async test starts.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, gillie):  # asking for `gillie` makes its daemons outlast the tabs
    """Opens a fresh browser profile on a daemon. No test may leave an error or a foreign request behind."""
    tabs = []

    def open_tab(daemon, **options):
        tabs.append(Tab(browser, daemon, **options))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def daemon(gillie):
    return gillie.serve()


@pytest.fixture
def app(visit, daemon):
    return visit(daemon).sign_in()


@pytest.fixture
def hold():
    """Keeps a scripted reply back after its first word."""
    event = threading.Event()
    yield event
    event.set()
