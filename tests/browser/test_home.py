import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.home.standin import StandIn
from tests.support.product import eventually
from tests.support.scripted import call


@pytest.fixture
def server():
    standing_in = StandIn()
    yield standing_in
    standing_in.close()


def test_the_home_is_connected_searched_marked_and_disconnected(server, app, daemon):
    server.put("sensor.odd", "<b>1</b>", friendly_name="<img src=x onerror=alert(1)>")
    app.go("settings/home")
    app.fill({"Address": f"127.0.0.1:{server.port}", "Long-lived token": "wrong"})
    app.press("Connect")
    app.alerts("refused the token")
    app.fill({"Long-lived token": server.token})
    app.press("Connect")
    expect(app.page.locator('[data-entity="lock.front_door"]')).to_contain_text("Always asks")
    app.sees("<img src=x onerror=alert(1)>")
    app.press("Look now")
    expect(app.page.get_by_alt_text("What Demo camera sees")).to_have_js_property("naturalWidth", 640)
    assert app.audit() == []
    app.fill({"Search by name, room or kind": "bedroom"})
    expect(app.page.locator("[data-entity]")).to_have_count(1)
    app.field("Always ask").check()
    eventually(lambda: daemon.get("/api/settings")["home_assistant"]["always_ask"] == ["light.bed_light"])
    app.press("Disconnect")
    app.press("Forget them")
    expect(app.field("Long-lived token")).to_have_value("")


def test_in_chinese_on_a_phone_a_lock_asks_once_and_is_verified(server, visit, daemon, model):
    daemon.http.put(
        "/api/home", json={"url": f"127.0.0.1:{server.port}", "token": server.token}
    ).raise_for_status()
    tab = visit(daemon, locale="zh-CN", **PHONE).sign_in("settings/home")
    expect(tab.page.locator('[data-entity="lock.front_door"]')).to_contain_text("已上锁")
    assert tab.audit() == []
    tab.go("chat")
    model.say(call("home_act", entities=["lock.front_door"], action="unlock"), "门开了。")
    tab.say("开门")
    expect(tab.approval).to_contain_text("它会操作门锁。")
    expect(tab.approval.get_by_role("heading")).to_contain_text("开锁")
    expect(tab.approval.get_by_role("radio")).to_have_count(0)
    tab.approval.locator("button.primary").click()
    tab.sees("门开了。")
    assert server.read("lock.front_door")["state"] == "unlocked"
