"""`gillie setup`, in scripts and in a terminal."""

import asyncio
import os
import select

import pytest

from gillie.models.local.catalogue import find
from tests.support.chatgpt import ChatGpt
from tests.support.hub import Hub
from tests.support.product import Gillie
from tests.support.providers import Provider
from tests.support.scripted import Say

KEY = "sk-planted-0123456789"
WRONG_KEY = Say(status=401, error={"message": "No"})


@pytest.fixture
def fresh(tmp_path):
    product = Gillie(tmp_path)
    yield product
    product.close()


def test_a_script_gives_the_key_on_standard_input(fresh, model):
    arguments = ("setup", "custom:scripted", "--base-url", model.url, "--key-stdin")
    model.say(WRONG_KEY)
    failed = fresh.run(*arguments, stdin="wrong\n")
    assert (failed.returncode, "refused the API key" in failed.stderr) == (1, True)
    assert fresh.json(*arguments, stdin=f"{KEY}\n") == {"model": "custom:scripted", "notices": []}
    assert fresh.json("ask", "hi")["status"] == "done"
    assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert fresh.json("setup", "custom", "--list") == ["scripted"]


def test_a_missing_or_partial_address_names_the_flag(fresh):
    for flags in ([], ["--base-url", "localhost:8080"]):
        assert "--base-url http://" in fresh.json("setup", "custom:mine", *flags, status=1)["error"]


def test_without_a_terminal_it_shows_what_it_found_and_changes_nothing(fresh, model):
    fresh.env |= {"GILLIE_LOCAL_SERVERS": f"vllm={model.url}", "GROQ_API_KEY": KEY}
    shown = fresh.run("setup", stdin="1\n1\n").stdout
    assert "gillie setup groq\n" in shown
    assert f"gillie setup vllm --base-url {model.url}\n" in shown
    assert (KEY in shown, model.requests, (fresh.home / "config.toml").exists()) == (False, [], False)
    assert fresh.json("setup", "vllm", "--base-url", model.url)["model"] == "vllm:scripted"


def test_a_model_for_this_computer_is_downloaded(fresh, tmp_path, request):
    hub = Hub()
    request.addfinalizer(hub.close)
    hub.publish(find("Qwen3.5-2B"), b"weights")
    fresh.env |= hub.environment(tmp_path)
    chosen = fresh.json("setup", "local")
    assert (chosen["model"], "are weak" in chosen["notices"][-1]) == ("local:Qwen3.5-2B", True)


async def test_chatgpt_prints_the_address_to_open_and_waits(fresh):
    async with Provider() as provider:
        service = ChatGpt(provider)
        fresh.env |= service.environment
        process = fresh.start("setup", "chatgpt")
        await service.approve(
            await asyncio.to_thread(lambda: [process.stderr.readline() for _ in "12"][1].strip())
        )
        assert await asyncio.to_thread(process.stdout.read) == "Gillie now uses chatgpt:gpt-x.\n"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_in_a_terminal_it_asks_hides_the_key_and_asks_again_after_a_failure(fresh, model):
    ours, theirs = os.openpty()
    fresh.env |= {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = fresh.start("setup", stdin=theirs, stdout=theirs, stderr=theirs)
    screen = []

    def after(words, typed=None):
        text = ""
        while words not in text:
            assert select.select([ours], [], [], 30)[0], f"waiting for {words!r} after {text!r}"
            text += os.read(ours, 65536).decode(errors="replace")
        screen.append(text)
        if typed:
            os.write(ours, f"{typed(text)}\r".encode())

    def number_of(label):
        return lambda text: next(line for line in text.splitlines() if label in line).split()[0]

    model.say(WRONG_KEY)
    for key in ("wrong", KEY):
        after("Another provider or server", number_of("Another provider"))
        after("Another server", number_of("Another server"))
        after("address", lambda _: model.url.removeprefix("http://"))
        after("Write it in full", lambda _: model.url)
        after("API key (", lambda _, key=key: key)
        after("Another, by name", lambda _: "9")
        after("Type a number from 1 to 2", lambda _: " ")
    after("Gillie now uses custom:scripted.")
    assert process.wait(30) == 0
    assert ("refused the API key" in "".join(screen), KEY in "".join(screen)) == (True, False)
    assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    os.close(ours)
    os.close(theirs)
