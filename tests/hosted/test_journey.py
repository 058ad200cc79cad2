"""The operator's commands and the pages in Chromium, with every service as a real process."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from gillie.sentinel.sandbox import bubblewrap
from tests.support.browser import PHONE, Tab, launch
from tests.support.gateway import signed
from tests.support.hosting import LONG
from tests.support.mail import PASSWORD
from tests.support.product import eventually
from tests.support.scripted import call

pytestmark = pytest.mark.timeout(600)


def operate(host, *arguments, given="", status=0):
    command = [sys.executable, "-m", "gillie", "host", *arguments, "--json"]
    done = subprocess.run(command, env=host.environment(), input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr + done.stdout
    return json.loads(done.stdout)


def looks_right(tab, name):
    assert tab.audit() == []
    if folder := os.environ.get("SCREENSHOTS"):
        tab.page.screenshot(path=f"{folder}/{name}.png")


def go(tab, name):
    tab.page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(name)
    tab.page.wait_for_load_state()
    looks_right(tab, name)


def test_from_an_invitation_to_an_approval_and_to_erasing(host):
    if fault := bubblewrap.fault():
        pytest.skip(fault)
    host.sandboxes()
    host.worker()
    gateway = host.start("host", "serve", "--port", 0)
    host.variables["GILLIE_HOSTED_ADDRESS"] = gateway.url
    ann = operate(host, "invite", "Ann", "--budget", "3")
    states = {each["check"]: each["state"] for each in operate(host, "doctor", "--wait", str(LONG))}
    assert states == dict.fromkeys(("database", "relay", "sandboxes", "worker"), "ok") | {
        "issuer": "off",
        "roles": "off",
    }

    with sync_playwright() as playwright:
        browser = launch(playwright)
        expect.set_options(timeout=90_000)
        tab = Tab(browser, SimpleNamespace(url=gateway.url), **PHONE)
        page = tab.page
        page.goto(ann["link"])
        looks_right(tab, "invitation")
        tab.press("Accept and sign in")
        page.get_by_role("link", name="Your Gillie").click()
        go(tab, "Devices")
        tab.press("Start without a computer")
        page.get_by_role("radio", name="Phone").check()
        tab.press("Make a code")
        expect(page.locator("#code")).to_contain_text("#pair=p")
        looks_right(tab, "code")
        eventually(
            lambda: "sandbox" in page.request.get(f"{gateway.url}/homes/{ann['home']}/devices").text(), LONG
        )

        (note := host.workspace(ann["home"]) / "old.txt").write_text("Milk, <b>eggs</b>")
        host.model.say(call("delete_file", path="old.txt"), "It is gone.")
        go(tab, "Chat")
        page.get_by_label("Message").fill("Delete <i>old.txt</i>")
        tab.press("Send")
        expect(tab.approval).to_contain_text("Delete old.txt")
        looks_right(tab, "approval")
        assert note.exists()
        page.get_by_role("button", name="Approve").focus()
        page.keyboard.press("Enter")
        expect(page.locator(".reply")).to_have_text("It is gone.")
        expect(page.locator(".receipt")).to_contain_text("approved by ann")
        assert not note.exists()

        page.emulate_media(color_scheme="dark")
        page.get_by_role("link", name="中文").click()
        for name in ("任务", "聊天", "花费", "审计记录", "设置"):
            go(tab, name)
        assert [each["approved_by"] for each in operate(host, "audit", "ann")] == ["person:ann", ""]
        assert sum(each["dollars"] for each in operate(host, "usage")) == pytest.approx(0.2)
        page.get_by_label("输入你的名字").fill("ann")
        tab.press("抹除我的空间")
        expect(page.get_by_role("heading", level=1)).to_have_text("正在抹除你的空间")
        assert tab.faults == []

    eventually(lambda: not host.database.value("SELECT count(*) FROM hosted.homes"), LONG)
    assert not host.workspace(ann["home"]).exists()
    assert host.database.value("SELECT count(*) FROM relay.seats") == 0


def test_the_operator_sets_up_a_role_and_is_told_what_is_missing(local, gateway, mailbox):
    gateway.people.add("ann")
    add = ("role", "add", "support", "Answer politely", "--approver", "ann")
    box = (
        "--mail",
        "help@shop.test",
        "--imap",
        f"imap://127.0.0.1:{mailbox.server.port}",
        "--user",
        mailbox.user,
    )
    assert "is taken" in operate(local, "invite", "ann", status=1)["error"]
    assert "needs its mailbox" in operate(local, *add, *box, status=1)["error"]
    assert "refused the password" in operate(local, *add, *box, given="wrong", status=1)["error"]

    made = operate(local, *add, *box, "--webhook", given=f"{PASSWORD}\n")
    assert (made["approvers"], made["mailbox"]) == (["ann"], "help@shop.test")
    assert gateway.roles.receive(made["url"].rpartition("/")[2], signed(made["key"], "a", b"{}"), b"{}")
    operate(local, "budget", "support", "7")
    assert [(e["name"], e["kind"], e["budget"]) for e in operate(local, "homes")] == [
        ("ann", "person", None),
        ("support", "role", 7),
    ]
    assert "add --yes" in operate(local, "remove", "ann", status=1)["error"]
    operate(local, "remove", "ann", "--yes")
    found = operate(local, "doctor", "--wait", "0.1", status=1)
    assert [each["check"] for each in found if each["state"] == "failed"] == ["worker", "roles"]
