import asyncio
import threading

import pytest
from playwright.sync_api import expect

from gillie.models.local.catalogue import find
from gillie.models.local.children import missing_extra
from tests.support.chatgpt import ChatGpt
from tests.support.hub import Hub
from tests.support.providers import Provider
from tests.support.scripted import Say


@pytest.fixture
def fresh(gillie):
    del gillie.env["GILLIE_MODEL"], gillie.env["GILLIE_BASE_URL"]
    return gillie


@pytest.fixture
def hub():
    hub = Hub()
    yield hub
    hub.close()


@pytest.fixture
def in_background():
    """Runs a coroutine on a loop of its own, since Playwright's is taken."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield lambda coroutine: asyncio.run_coroutine_threadsafe(coroutine, loop).result(30)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def provider(in_background):
    provider = in_background(Provider().__aenter__())
    yield provider
    in_background(provider.__aexit__())


def way(app, name):
    app.page.locator(".way summary", has_text=name).click()
    return app.page.locator(".way", has_text=name)


def test_what_is_found_comes_first_and_takes_one_click(visit, fresh, model):
    fresh.env |= {"GILLIE_LOCAL_SERVERS": f"lmstudio={model.url}", "GROQ_API_KEY": "never-sent"}
    daemon = fresh.serve()
    app = visit(daemon).sign_in()
    expect(app.page.locator("section h3")).to_have_text(["Groq", "LM Studio", "Run a model on this computer"])
    for name in ("Use an API key", "Use your ChatGPT plan", "Connect to an address"):
        way(app, name)
    assert app.audit() == []

    app.page.get_by_role("region", name="LM Studio").get_by_role("button").click()
    model.otherwise = lambda request: "Good morning."
    app.say("hello")
    app.sees("Good morning.")
    assert daemon.get("/api/state")["model"] == "lmstudio:scripted"


def test_an_address_with_a_wrong_key_saves_nothing_and_can_be_changed_later(visit, fresh, model):
    daemon = fresh.serve()
    app = visit(daemon).sign_in()
    form = way(app, "Connect to an address")
    form.get_by_label("Address").fill(model.url)
    form.get_by_label("API key").fill("the-wrong-key")
    app.press("List models")
    expect(form.get_by_label("Model")).to_have_value("scripted")
    model.say(Say(status=401, error={"message": "Incorrect API key"}))
    app.press("Use this model")
    expect(form.get_by_role("alert")).to_contain_text("key")
    assert daemon.get("/api/state")["model"] == ""

    form.get_by_label("API key").fill("the-right-key")
    app.press("Use this model")
    app.sees("What can I do for you?")
    assert model.headers[-1]["Authorization"] == "Bearer the-right-key"

    app.go("settings/model")
    app.press("Change")
    form = way(app, "Connect to an address")
    form.get_by_label("Address").fill(model.url)
    form.get_by_label("Model").fill("another")
    app.press("Use this model")
    app.sees("custom:another")


def test_a_key_goes_only_to_the_provider_that_it_was_typed_for(visit, fresh, model):
    fresh.env["GILLIE_BASE_URL"] = model.url  # stands in for every provider
    daemon = fresh.serve()
    app = visit(daemon).sign_in()
    form = way(app, "Use an API key")
    form.get_by_label("API key").fill("for-the-first-one")
    form.get_by_label("Provider").select_option("Groq")
    expect(form.get_by_label("API key")).to_have_value("")
    form.get_by_label("API key").fill("a-key-for-groq")
    form.get_by_label("Model").fill("scripted")
    app.press("Use this model")
    expect(app.box.or_(app.button("Start chatting"))).to_be_visible()
    assert daemon.get("/api/state")["model"] == "groq:scripted"
    assert {headers["Authorization"] for headers in model.headers} == {"Bearer a-key-for-groq"}


def test_a_download_shows_progress_resumes_and_says_that_small_models_are_weak(visit, fresh, hub, tmp_path):
    if reason := missing_extra():
        pytest.skip(reason)
    hub.publish(find("Qwen3.5-2B"), bytes(6_000_000))
    hub.stall_after = 3_000_000
    fresh.env |= hub.environment(tmp_path)
    daemon = fresh.serve()
    app = visit(daemon).sign_in()
    download = app.page.get_by_role("button", name="Download")
    download.click()
    app.sees("Downloading Qwen3.5-2B")
    app.page.reload()
    app.sees("of 6 MB")
    assert app.audit() == []

    app.press("Finish later")
    hub.stall_after = None
    download.click()
    app.sees("The model is ready")
    expect(app.page.locator("main")).to_contain_text("weak")
    app.press("Start chatting")
    expect(app.box).to_be_visible()
    assert daemon.get("/api/state")["model"] == "local:Qwen3.5-2B"


def test_a_chatgpt_plan_is_signed_in_to_in_another_tab(visit, fresh, provider, in_background):
    chatgpt = ChatGpt(provider)
    fresh.env |= chatgpt.environment
    daemon = fresh.serve()
    app = visit(daemon).sign_in()
    way(app, "Use your ChatGPT plan")
    with app.context.expect_page() as opened:
        app.press("Sign in with ChatGPT")
    opened.value.wait_for_url(f"{provider.origin}/api/accounts/authorize*")
    in_background(chatgpt.approve(opened.value.url))

    app.page.get_by_role("region", name="ChatGPT").get_by_role("button", name="Use this model").click()
    expect(app.box).to_be_visible()
    assert daemon.get("/api/state")["model"] == "chatgpt:gpt-x"
