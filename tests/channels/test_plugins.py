"""A plugin's channel, from the manual's example."""

import contextlib

import pytest

from gillie.hands.plugins import finding, loading
from tests.channels.pager import SOURCE, TOKEN, Pager
from tests.support.plugins import install
from tests.support.product import eventually
from tests.support.scripted import call


@pytest.fixture
def pager():
    with contextlib.closing(Pager()) as service:
        yield service


@pytest.mark.timeout(300)
def test_it_works_only_while_the_owner_has_it_enabled_and_never_approves(gillie, model, pager, tmp_path):
    def hears(words):
        return eventually(lambda: [text for to, text in pager.sent if words in text], 60)[0]

    gillie.env |= {"PYTHONPATH": str(tmp_path / "site"), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    install(tmp_path / "site", "pager", SOURCE)
    adding = ("channel", "add", "pager-plugin", f"server={pager.url}", "--name", "pager")
    assert "no kind of channel called pager-plugin" in gillie.run(*adding, stdin=TOKEN).stderr
    assert "Channel: Pager" in gillie.run("plugin", "enable", "pager").stderr
    assert "The plugin for Pager raised HTTPStatusError" in gillie.run(*adding, stdin="wrong").stderr
    pager.write("hello", "stranger")
    pager.write(gillie.json(*adding, stdin=TOKEN)["code"])
    daemon = gillie.serve()
    hears("Paired")

    (old := gillie.workspace / "old.txt").write_text("old")
    model.say(call("delete_file", path="old.txt"))
    pager.write("Delete old.txt")
    hears("It cannot be answered here")
    pager.write(f"approve {daemon.get('/api/approvals')[0]['id']}")
    hears("Requests cannot be answered on pager")
    assert (old.exists(), {to for to, _ in pager.sent}) == (True, {"ann"})

    daemon.http.delete("/api/plugins/pager").raise_for_status()
    [shown] = daemon.get("/api/channels")
    assert (shown["state"], "gillie plugin list" in shown["detail"]) == ("failed", True)
    daemon.http.delete("/api/channels/pager").raise_for_status()


@pytest.mark.parametrize(
    ("number", "old", "new", "cause"),
    [
        (1, ', channel="Pager"', "", "must come together"),
        (2, "@plugin.channel\n", "", "must come together"),
        (3, "async def send", "async def post", "with check, poll and send"),
        (4, '{"token"', '{"server"', "different names"),
    ],
)
def test_a_channel_that_is_undeclared_or_incomplete_is_refused(
    tmp_path, monkeypatch, number, old, new, cause
):
    install(tmp_path, f"pager{number}", SOURCE.replace(old, new))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(finding.Broken, match=cause):
        loading.offered_by(finding.installed()[f"pager{number}"])
