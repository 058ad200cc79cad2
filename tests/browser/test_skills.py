import contextlib

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE
from tests.support.plugins import EXAMPLE, Parcels, install, install_example
from tests.support.scripted import call
from tests.support.skills import skill, text, write

MARKUP = "<img src=x onerror=alert(1)> <!-- unseen -->"


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_skills_are_added_read_updated_removed_and_brought_back(visit, gillie, daemon, tmp_path, size):
    app, source, shelf = visit(daemon, **size).sign_in("library"), tmp_path / "source", gillie.home / "skills"
    skill(source, "tides", {"scripts/get.sh": "echo high"}, body=MARKUP)
    skill(source, "mine", body="Theirs.")
    app.page.get_by_role("link", name="Skills").click()
    app.sees("No skills yet")
    skill(shelf, "mine")
    write(shelf, {"bare/SKILL.md": "Only text."})
    app.press("Add skills")
    app.fill({"Folder or git address": str(tmp_path / "absent")})
    app.press("Look")
    app.alerts("There is no folder")
    app.fill({"Folder or git address": str(source)})
    app.press("Look")
    app.sees("This would replace what you wrote")
    app.sees("as if you had written it")
    expect(app.page.locator("ins")).to_have_text("+Theirs.")
    assert app.audit() == []
    app.press("Install 1 skill")
    app.sees("has no front matter")
    assert (shelf / "mine/SKILL.md").read_text() == text("mine")
    assert app.audit() == []

    app.page.get_by_role("link", name="tides").click()
    app.sees(MARKUP)
    app.press("Trust")
    app.press("Trust it")
    expect(app.page.locator(".facts")).to_contain_text("Your own words")
    assert app.audit() == []
    write(source / "tides", {"scripts/get.sh": "echo low"})
    app.press("Check for an update")
    expect(app.page.locator("del")).to_have_text("-echo high")
    app.press("Update")
    app.sees("What others wrote")
    app.page.get_by_role("link", name="scripts/get.sh").click()
    app.sees("echo low")
    app.page.go_back()
    app.press("Remove")
    app.press("Remove it")
    app.button("Undo").first.click()
    app.sees("+echo low")
    assert (app.audit(), (shelf / "tides").exists()) == ([], False)
    app.press("Undo it")
    expect(app.page.get_by_role("link", name="tides")).to_be_visible()


def test_a_proposal_shows_its_diff_and_the_page_speaks_chinese(visit, daemon, model):
    app = visit(daemon).sign_in()
    model.say(
        call("propose_skill", name="周报", description="周五写周报时使用", instructions="先汇总。"), "Kept."
    )
    app.say("Keep that as a skill.")
    expect(app.approval.locator("ins").last).to_have_text("+先汇总。")
    app.approval.locator("button.primary").click()
    app.sees("Kept.")
    chinese = visit(daemon, locale="zh-CN", **PHONE).sign_in("library/skills")
    chinese.page.get_by_role("link", name="周报").click()
    chinese.sees("Gillie 提议的")
    assert chinese.audit() == []


def test_a_plugin_is_shown_enabled_and_disabled(visit, gillie, tmp_path):
    site = tmp_path / "site"
    gillie.env["PYTHONPATH"] = str(site)
    site.mkdir()
    daemon = gillie.serve()
    app = visit(daemon).sign_in("settings/plugins")
    app.sees("No plugin is installed")
    install_example(site)
    install(site, "faulty", EXAMPLE.replace("plugin = ", "other = "))
    app.page.reload()
    app.sees("127.0.0.1")
    app.sees("gillie_faulty has no line plugin")
    app.press("Enable")
    app.sees("A plugin is trusted code")
    assert app.audit() == []
    app.press("Trust and enable")
    app.sees("uptime__check_service")
    assert "uptime__check_service" in [tool["name"] for tool in daemon.get("/api/tools")]
    chinese = visit(daemon, locale="zh-CN", **PHONE).sign_in("settings/plugins")
    chinese.sees("已启用")
    assert chinese.audit() == []
    app.press("Disable")
    expect(app.button("Enable")).to_be_visible()
    assert "uptime__check_service" not in [tool["name"] for tool in daemon.get("/api/tools")]


def test_a_plugin_s_source_is_connected_by_its_own_form(visit, gillie, tmp_path):
    gillie.env |= {"PYTHONPATH": str(tmp_path / "site"), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    install(tmp_path / "site", "parcels", Parcels.SOURCE)
    gillie.json("plugin", "enable", "parcels")
    with contextlib.closing(Parcels()) as parcels:
        app = visit(gillie.serve()).sign_in("settings/connections")
        app.page.get_by_role("link", name="What one of your plugins reads").click()
        app.fill({"Server": parcels.url})
        app.press("Continue")
        app.fill({"Secret": "a wrong one"})
        app.press("Connect")
        app.alerts("The token was refused")
        assert app.audit() == []
        app.fill({"Secret": parcels.token})
        app.press("Connect")
        app.sees("1 item ·")
