"""Everyday programs in the real sandbox, over HTTPS, after one yes a host."""

import shutil

import pytest

from tests.support.kernel import outcomes
from tests.support.scripted import call
from tests.support.servers import PIP, PublicAuthority, Server, git_repository, package_index

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("bwrap", "curl", "git", "wget"))),
    reason="needs bubblewrap, curl, git and wget",
)

VALUE = "planted-value-4711"


@pytest.fixture
def serve(tmp_path, monkeypatch):
    public, servers = PublicAuthority(tmp_path / "public").trust(monkeypatch), []

    def start(respond):
        servers.append(Server(respond, public.context("127.0.0.1")))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


async def after_one_yes(kernel, command, server):
    waiting = await kernel.ask("go", call("shell", command=command))
    assert (server.url in waiting["approvals"][0]["summary"], server.requests) == (True, [])
    done = await kernel.answer(waiting)
    assert outcomes(done) == [("shell", "done")], kernel.seen("tool")
    return kernel.events("call.receipt")[-1].payload.text


async def test_pip_installs_and_a_later_command_finds_the_package(kernel, serve):
    index = serve(package_index())
    shutil.copy(PIP.parent, kernel.workspace / "pip.whl")
    install = f"python3 pip.whl/pip install --disable-pip-version-check -i {index.url}/simple/ tiny"
    await after_one_yes(kernel, install, index)
    done = await kernel.ask("use it", call("shell", command="python3 -c 'import tiny; print(tiny.ANSWER)'"))
    assert (done["status"], kernel.events("call.receipt")[-1].payload.text) == ("done", "42")


async def test_git_clones_with_a_password_that_it_never_holds(kernel, serve, tmp_path):
    remote = serve(git_repository(tmp_path / "remote", password=VALUE))
    kernel.app.vault.set("FORGE_TOKEN", VALUE, "127.0.0.1", lent=True)
    await after_one_yes(kernel, f"git clone https://me:$FORGE_TOKEN@127.0.0.1:{remote.port}/a.git", remote)
    assert (kernel.workspace / "a" / "README").read_text() == "read me\n"
    assert VALUE not in (kernel.workspace / "a" / ".git" / "config").read_text()


@pytest.mark.parametrize("client", ["curl -s --header", "wget -qO- --header"])
async def test_a_secret_reaches_its_own_host_alone_and_does_not_come_back(kernel, serve, client):
    own, other = (serve(lambda seen: (200, {}, seen.headers["X-Key"].encode())) for _ in range(2))
    kernel.app.vault.set("KEY", VALUE, f"127.0.0.1:{own.port}", lent=True)
    token = kernel.app.vault.stand_ins()["KEY"].token
    for server, received in ((own, VALUE), (other, token)):
        await after_one_yes(kernel, f'{client} "X-Key: $KEY" {server.url} > answer', server)
        assert [seen.headers["X-Key"] for seen in server.requests] == [received]
        assert (kernel.workspace / "answer").read_text() == token
    assert VALUE not in f"{kernel.model.requests}{kernel.app.journal.after(0)}"
