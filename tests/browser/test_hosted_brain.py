"""A hosted brain in the owner's app. A second home stands in for it, paired by a brain's code."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from gillie.desk.devices import BRAIN_WARNING
from tests.support.browser import PHONE
from tests.support.devices import homes_in
from tests.support.relay import running_relay

pytestmark = pytest.mark.timeout(300)

_JOIN = """
import asyncio, sys
from gillie.app import App
from gillie.desk import devices

async def join(code, relay):
    async with App() as app:
        await app.devices.pairing.join(code, "brain", hosted_at=relay)
        await devices.sync(app)

asyncio.run(join(*sys.argv[1:]))
"""


def test_it_is_invited_with_a_warning_is_shown_asleep_and_no_phone_counts_on_it(tmp_path, gillie, visit):
    with running_relay(tmp_path / "relay", "--address-rate", "0") as relay, homes_in(tmp_path) as make:
        daemon = gillie.serve()
        daemon.http.post(
            "/api/devices/account", json={"relay": relay.url, "name": "laptop"}
        ).raise_for_status()
        app = visit(daemon).sign_in("settings/devices")
        app.page.get_by_role("radio", name="Hosted brain").check()
        app.sees(BRAIN_WARNING)
        assert app.audit() == []
        app.press("Make a code")
        code = app.page.locator(".invitation .recovery code").inner_text()
        subprocess.run([sys.executable, "-c", _JOIN, code, relay.url], env=make("brain").env, check=True)
        app.sees("brain has joined.")
        expect(app.page.locator(".device", has_text="Hosted brain")).to_contain_text("Asleep until needed")

        phone = visit(None, address=relay.url, **PHONE)
        phone.page.goto(daemon.http.post("/api/devices/invitations", json={"kind": "phone"}).json()["code"])
        phone.press("Pair")
        expect(phone.page.get_by_role("switch")).to_be_visible()
        phone.go("settings")
        expect(phone.page.get_by_role("radio", name="laptop")).to_be_visible()
        expect(phone.page.get_by_role("radio", name="brain")).to_have_count(0)
        phone.page.close()
