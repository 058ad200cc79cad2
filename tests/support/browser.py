"""The app in a real Chromium, watched for errors and for requests that leave its origin."""

import runpy
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gillie.server.tokens import sign_in_link

ROOT = Path(__file__).resolve().parents[2]
AXE = ROOT / "web" / "node_modules" / "axe-core" / "axe.min.js"

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1200, "height": 800}}

# A name that is not localhost makes a page as insecure as one on a home network.
LAN_NAME = "gillie.test"
_ONLY_LOOPBACK = f"--host-resolver-rules=MAP {LAN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

_AUDIT = """async () => {
    const brief = document.getAnimations().filter((each) => each.effect.getComputedTiming().endTime < 1000);
    await Promise.allSettled(brief.map((each) => each.finished));
    const { violations } = await axe.run({ preload: false });
    return violations.filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}"""
_SIDEWAYS = """() => [document.documentElement, ...document.querySelectorAll(".scroller, .bar, .dock")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.className || "html")"""


def launch(playwright, *arguments):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("chromium is not on PATH")
    builder = runpy.run_path(str(ROOT / "scripts" / "build_app.py"))
    builder["build"]()
    if not AXE.exists():
        builder["deno"]("install", "--frozen")
    expect.set_options(timeout=20_000)
    return playwright.chromium.launch(
        executable_path=path, args=[_ONLY_LOOPBACK, "--no-proxy-server", *arguments]
    )


class Tab:
    """One browser profile with one page. `faults` should stay empty."""

    def __init__(self, browser, daemon, address=None, **options):
        self.daemon, self.address, self.faults = daemon, address or daemon.url, []
        self.context = browser.new_context(**{"locale": "en-GB", **DESKTOP, **options})
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(f"exception: {error}"))
        self.page.on("console", self._heard)
        self.page.on("request", self._requested)
        self.box = self.page.locator("#composer")
        self.transcript = self.page.locator(".transcript")
        self.approval = self.page.locator(".approval")

    def _heard(self, message):
        # Chromium logs every refusal by the API and every lost connection, which tests bring about.
        refused = any(part in message.location["url"] for part in ("/api/", "/v1/"))
        expected = refused and message.text.startswith("Failed to load resource")
        ignored_header = "Cross-Origin-Opener-Policy" in message.text and LAN_NAME in self.address
        if message.type == "error" and not (expected or ignored_header):
            self.faults.append(f"console: {message.text} {message.location['url']}")

    def _requested(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.address}/"):
            self.faults.append(f"request: {request.url}")

    def sign_in(self, place="chat"):
        """The link leads to Today, which is the empty place."""
        self.page.goto(sign_in_link(self.address, self.daemon.token))
        expect(self.page.get_by_role("switch")).to_be_visible()
        self.go(place)
        return self

    def go(self, place):
        self.page.goto(f"{self.address}/#/{place}")

    def say(self, text):
        self.box.fill(text)
        self.page.locator(".composer [type=submit]").click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def fill(self, values):
        """Fields and menus, by their labels."""
        for label, value in values.items():
            field = self.field(label)
            is_menu = field.evaluate("(field) => field.tagName") == "SELECT"
            field.select_option(label=value) if is_menu else field.fill(value)

    def alerts(self, text):
        expect(self.page.get_by_role("alert")).to_contain_text(text)

    def sees(self, text):
        """Among what is drawn: the copies for screen readers do not count."""
        shown = self.page.get_by_text(text).and_(self.page.locator(":not(.unseen, .unseen *)"))
        expect(shown.filter(visible=True).first).to_be_visible()

    def call(self, title):
        return self.page.locator(".call", has=self.page.locator("summary", has_text=title))

    def is_(self, mood):
        expect(self.page.locator(".bar .face")).to_have_attribute("data-mood", mood)

    def audit(self):
        """What axe finds serious, and whatever is wider than the screen."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
        return self.page.evaluate(_AUDIT) + self.page.evaluate(_SIDEWAYS)
