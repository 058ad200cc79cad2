"""Every page, photographed and put to axe: python -m bench.pages FOLDER [PATTERN [SCENE…]].

FOLDER gets contact sheets for each scene and look. PATTERN is a regular expression that chooses among
names such as "full-phone-dark-zh settings/rules".
"""

import contextlib
import io
import itertools
import re
import sys
import tempfile
import time
from pathlib import Path
from zoneinfo import ZoneInfo

from PIL import Image
from playwright.sync_api import sync_playwright

from bench.report import report
from gillie.attention import sample
from tests.browser.connected import connect, statement
from tests.browser.memories import add
from tests.browser.works import fill, post
from tests.support.browser import DESKTOP, PHONE, Tab, launch
from tests.support.product import Gillie
from tests.support.scripted import Say, Scripted, call
from tests.support.skills import skill

# Any two of width, colours and language meet in one of these.
LOOKS = {
    "phone-light-en": PHONE | {"color_scheme": "light", "locale": "en-GB"},
    "phone-dark-zh": PHONE | {"color_scheme": "dark", "locale": "zh-CN"},
    "desktop-dark-en": DESKTOP | {"color_scheme": "dark", "locale": "en-GB"},
    "desktop-light-zh": DESKTOP | {"color_scheme": "light", "locale": "zh-CN"},
}
TASKS = "todos routines long messages spending"
LIBRARY = "note/USER.md text/USER.md review history conversations skills files import export"
SETTINGS = """model connections channels devices brief permissions rules secrets notifications specialists mcp
    plugins browser watch/browser screen voice home activity recipients data limits search region health"""
PLACES = ["today", "chat"] + [
    f"{place}/{page}"
    for place, pages in (("tasks", TASKS), ("library", LIBRARY), ("settings", SETTINGS))
    for page in ("", *pages.split())
]
KINDS = ("mail", "messages", "calendar", "contacts", "feed", "health", "money", "command")
REPLY = "## Two vans\n\n| van | a day |\n| - | -: |\n| Small | €49 |\n| Large | €79 |\n\n```sh\nls -l\n```"
SHEET, TALLEST = (2000, 1900), 3800


def new(gillie, folder, model):
    del gillie.env["GILLIE_MODEL"]
    return gillie.serve(), ["today", "chat", "settings/model", "settings/health"]


def empty(gillie, folder, model):
    return gillie.serve(), [*PLACES, *(f"settings/connect/{kind}" for kind in KINDS)]


def connected(gillie, daemon, folder):
    files = [*sample.files(time.time(), ZoneInfo("Europe/Berlin")), ("money", "bank.csv", statement())]
    for _, name, text in files:
        (folder / name).write_text(text, encoding="utf-8")
    return [connect(daemon, kind, folder / name)["name"] for kind, name, _ in files]


def full(gillie, folder, model):
    daemon, items = fill(gillie, folder, model)
    sources = connected(gillie, daemon, folder)
    facts = [add(daemon, text, note="USER.md")["id"] for text in sample.FACTS]
    skill(gillie.home / "skills", "tides")
    daemon.http.put("/api/secrets/SHOP_TOKEN", json={"value": "a-test-value", "host": "shop.test"})
    rule = {"tool": "fetch", "decision": "deny", "arguments": {"url": "https://shop.test/*"}}
    daemon.http.patch("/api/settings", json={"policy.rules": [rule]}).raise_for_status()
    side = post(daemon, "conversations", name="The move")["id"]
    model.say([call("search_mail"), call("agenda")], REPLY, Say(status=401, error={"message": "Bad key"}))
    run, _ = (daemon.settled(daemon.send(text, side)) for text in ("What is on, and which van?", "Book it"))
    return daemon, [
        *PLACES,
        f"chat/{side}",
        *(f"tasks/{item}" for item in items),
        *(f"library/{each}" for each in (f"fact/{facts[0]}", f"forget/fact/{facts[0]}", "skill/tides")),
        "library/file/a.txt",
        *(f"settings/connections/{name}" for name in sources),
        f"settings/activity/{run['id']}",
    ]


def down(gillie, folder, model):
    """The mail's file has gone, and the calendar's is no calendar any more."""
    daemon = gillie.serve()
    names = connected(gillie, daemon, folder)[:2]
    next(folder.glob("*.mbox")).unlink()
    next(folder.glob("*.ics")).write_text("<html>")
    for name in names:
        daemon.http.post(f"/api/sources/{name}/sync")
    model.say(call("search_mail"), "I cannot see your mail just now.")
    daemon.settled(daemon.send("Any mail?"))
    pages = ["", "/health", "/connections", *(f"/connections/{name}" for name in names)]
    return daemon, ["today", "chat", *(f"settings{each}" for each in pages)]


def plain(gillie, folder, model):
    return gillie.serve(), PLACES


def break_routes(tab):
    """All but those that the frame of the app and of Settings needs."""
    others = re.compile(r"/api/(?!(state|stream|conversations|approvals|settings)(\?|$))")
    tab.page.route(others, lambda route: route.fulfill(status=500))


def lose_daemon(tab):
    tab.page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    tab.page.reload()
    settle(tab, "settings")
    tab.daemon.kill()


SCENES = {
    "new": (new, None),
    "empty": (empty, None),
    "full": (full, None),
    "down": (down, None),
    "erring": (plain, break_routes),
    "gone": (plain, lose_daemon),
}


def settle(tab, place):
    tab.go(place)
    for _ in range(2):  # what has loaded may load something more
        tab.page.evaluate("new Promise((go) => requestAnimationFrame(() => setTimeout(go, 100)))")
        tab.page.locator("main .page .busy, .transcript > .busy:only-child").first.wait_for(state="hidden")


def photograph(tab):
    """The whole of the page, for which the window grows."""
    size = tab.page.viewport_size
    hidden = tab.page.locator("main .scroller").evaluate("(each) => each.scrollHeight - each.clientHeight")
    tab.page.set_viewport_size(size | {"height": min(size["height"] + hidden, TALLEST)})
    picture = Image.open(io.BytesIO(tab.page.screenshot(animations="disabled")))
    tab.page.set_viewport_size(size)
    return picture if picture.width < 600 else picture.reduce(2)


def save_sheets(pictures, stem):
    """As one long strip, cut into columns."""
    width, top = pictures[0].width + 10, 0
    strip = Image.new("RGB", (width, sum(each.height + 10 for each in pictures)), "gray")
    for picture in pictures:
        strip.paste(picture, (0, top))
        top += picture.height + 10
    for number, start in enumerate(range(0, top, SHEET[0] // width * SHEET[1]), 1):
        sheet = Image.new("RGB", SHEET, "gray")
        for column in range(SHEET[0] // width):
            above = start + column * SHEET[1]
            sheet.paste(strip.crop((0, above, width, above + SHEET[1])), (column * width, 0))
        sheet.save(f"{stem}-{number}.png", compress_level=1)


def sweep(tab, places, stem):
    pictures, faults = [], []
    for place in places:
        settle(tab, place)
        faults += [f"{stem.name} {place}: {fault}" for fault in tab.audit() + tab.faults]
        tab.faults.clear()
        pictures.append(photograph(tab))
    save_sheets(pictures, stem)
    return faults


def scene(browser, out, pattern, name):
    furnish, spoil = SCENES[name]
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        model = stack.enter_context(contextlib.closing(Scripted()))
        gillie = stack.enter_context(contextlib.closing(Gillie(folder, model.url)))
        gillie.env["GILLIE_ADDRESSES"] = sample.ADDRESS
        daemon, places = furnish(gillie, folder, model)
        for look, options in LOOKS.items():
            if chosen := [each for each in places if re.search(pattern, f"{name}-{look} {each}")]:
                daemon = daemon if daemon.process.poll() is None else gillie.serve()
                tab = Tab(browser, daemon, timezone_id="Europe/Berlin", **options)
                with tab.context:
                    tab.sign_in("settings")
                    if spoil:
                        spoil(tab)
                    faults = sweep(tab, chosen, out / f"{name}-{look}")
                sys.stdout.writelines(f"{fault}\n" for fault in faults)
                yield f"{name}-{look}: faults on {len(chosen)} pages", len(faults), 0


def figures(out, pattern="", *scenes):
    Path(out).mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield from itertools.chain(*(scene(browser, Path(out), pattern, name) for name in scenes or SCENES))


if __name__ == "__main__":
    report(figures(*sys.argv[1:]))
