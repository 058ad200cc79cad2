import asyncio
import gzip
import random
import ssl
import subprocess
import sys
import threading

import pytest

from gillie.core.actions import Contact, Kind, Origin, Place
from gillie.core.errors import StorageError
from gillie.sentinel.execution import Held
from gillie.sentinel.proxy import Authority
from tests.support.proxied import proxied
from tests.support.servers import PIP, git_repository, package_index

NOISE = random.Random(1).randbytes(3_000_000)


@pytest.fixture
async def net(tmp_path, monkeypatch):
    async with proxied(tmp_path, monkeypatch) as running:
        yield running


def kinds(net):
    return {effect.kind for effect in net.asked}


@pytest.mark.parametrize("host", ["own.test", "127.0.0.1"])
@pytest.mark.parametrize("tls", [True, False])
async def test_each_request_is_judged_by_its_whole_address_on_one_connection(net, host, tls):
    server = net.server(host=host, tls=tls)
    urls = [f"{server.url}/a?b=c%20d", f"{server.url}/e"]
    assert await net.curl("-w", "%{num_connects}", *urls) == b"words1words0"
    assert [(each.target, each.place, each.origin) for each in net.asked] == [
        (url, place, Origin.MODEL) for url in urls for place in (Place.OUTSIDE, Place.LOCAL_NETWORK)
    ]
    assert [seen.path for seen in server.requests] == ["/a?b=c%20d", "/e"]
    assert len({seen.client for seen in server.requests}) == 1
    assert net.egress.contacts == [Contact(kind=Kind.FETCH, site=server.url)]


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        (["-I"], Kind.FETCH),
        (["-X", "OPTIONS"], Kind.FETCH),
        (["--http2", "--proxytunnel"], Kind.FETCH),
        (["--http1.0"], Kind.FETCH),
        (["-d", "x"], Kind.SEND),
        (["-X", "DELETE"], Kind.SEND),
        (["-X", "GET", "-d", "x"], Kind.SEND),
        (["-X", "GET", "-d", "x", "-H", "Transfer-Encoding: chunked"], Kind.SEND),
        (["-H", "X-HTTP-Method-Override: DELETE"], Kind.SEND),
        (["-d", "x", "-H", "Content-Type: application/x-git-upload-pack-request"], Kind.SEND),
    ],
)
async def test_downloads_are_told_from_uploads(net, options, kind):
    server = net.server(tls=False)
    await net.curl("--fail", *options, f"{server.url}/in?/git-upload-pack")
    assert (kinds(net), len(server.requests)) == ({kind}, 1)


@pytest.mark.parametrize("options", [[], ["--data-binary", "@big", "-H", "Expect:"]])
async def test_a_held_request_gets_a_403_and_is_neither_looked_up_nor_sent(net, options):
    server = net.server()
    (net.folder / "big").write_bytes(NOISE)
    net.holds = lambda effect: True
    assert (await net.curl("-w", "%{http_code}", *options, server.url)).endswith(b"go out.\n403")
    net.serving.cancel()  # as when the command has ended
    with pytest.raises(Held) as held:
        await net.serving
    assert held.value.effects[0].target.startswith(server.url)
    assert (net.looked_up, server.requests, net.egress.contacts) == ([], [], [])


async def test_leave_to_download_from_a_private_site_is_not_leave_to_upload(net):
    server = net.server()
    net.holds = lambda effect: (effect.kind, effect.place) == (Kind.SEND, Place.LOCAL_NETWORK)
    await net.curl(server.url, "--next", "-d", "x", server.url)
    with pytest.raises(Held):
        await net.serving
    assert [seen.method for seen in server.requests] == ["GET"]


async def test_each_hop_of_a_redirect_is_judged(net):
    other = net.server(host="other.test")
    first = net.server(lambda seen: (302, {"Location": f"{other.url}/next"}, b""))
    assert await net.curl("-L", first.url) == b"words"
    net.holds = lambda effect: effect.target.startswith(other.url)
    assert b"not let" in await net.curl("-L", first.url)
    assert (len(first.requests), len(other.requests)) == (2, 1)


async def test_a_request_goes_to_the_host_that_was_judged(net):
    server, other = net.server(), net.server(host="other.test")
    await net.curl("-H", f"Host: other.test:{other.port}", "-H", "Proxy-Authorization: x", server.url)
    assert b"Gillie's proxy" in await net.curl("--request-target", f"{other.url}/", server.url)
    (seen,) = server.requests
    assert (seen.headers["Host"], seen.headers["Proxy-Authorization"]) == (f"own.test:{server.port}", None)
    assert other.requests == []


async def test_the_real_servers_certificate_is_verified_for_each_name(net):
    server = net.server()
    await net.egress.get(server.url)
    said = await net.curl("-k", f"https://other.test:{server.port}/")
    assert b"certificate verify failed" in said
    assert (len(server.requests), [each.site for each in net.egress.contacts]) == (1, [server.url])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "alias.test", "[::ffff:127.0.0.1]"])
async def test_a_closed_port_is_off_limits_under_any_name(net, host):
    server = net.server(tls=False)
    assert await net.curl(server.url) == b"words"
    net.closed.append(server.port)
    assert b"off limits" in await net.curl(f"http://{host}:{server.port}/")
    assert (net.asked[-1].place, len(server.requests)) == (Place.OFF_LIMITS, 1)


async def test_the_systems_proxy_is_used(net, monkeypatch):
    system = net.server(host="127.0.0.1", tls=False)
    monkeypatch.setenv("HTTP_PROXY", system.url)
    assert await net.curl("http://far.invalid/a?b") == b"words"
    assert [seen.path for seen in system.requests] == ["http://far.invalid/a?b"]


async def test_a_download_passes_untouched(net):
    packed = gzip.compress(NOISE, 1)
    server = net.server(lambda seen: (200, {"Content-Encoding": "gzip"}, packed))
    net.vault.set("KEY", "for another host", "other.test", lent=True)
    head, _, body = (await net.curl("-i", "--suppress-connect-headers", server.url)).partition(b"\r\n\r\n")
    assert body == packed
    assert f"Content-Length: {len(packed)}".encode() in head


@pytest.mark.parametrize("options", [[], ["-H", "Transfer-Encoding: chunked"]])
async def test_an_upload_arrives_whole(net, options):
    server = net.server()
    (net.folder / "big").write_bytes(NOISE)
    await net.curl("--expect100-timeout", "100", *options, "-T", "big", server.url)
    assert server.requests[0].body == NOISE
    assert net.egress.contacts == [Contact(kind=Kind.SEND, site=server.url)]


@pytest.mark.parametrize("has_secret", [False, True])
async def test_an_answer_streams_and_one_that_breaks_off_is_not_passed_as_whole(net, has_secret):
    arrived = threading.Event()

    def events():
        yield b"data: first\n\n"
        arrived.wait(30)
        raise OSError

    server = net.server(lambda seen: (200, {}, events()), tls=False)
    net.vault.set("KEY", "a long value", "own.test", lent=has_secret)
    reader, writer = await asyncio.open_connection("127.0.0.1", net.port)
    writer.write(f"GET {server.url}/ HTTP/1.1\r\nHost: x\r\n\r\n".encode())
    await asyncio.wait_for(reader.readuntil(b"first\n\n\r\n"), 20)
    arrived.set()
    assert await reader.read() == b""
    writer.close()


async def test_git_clones_as_a_download_and_pushes_as_an_upload(net):
    server = net.server(git_repository(net.folder / "origin"))
    assert (await net.run("git", "clone", f"{server.url}/repo.git", "copy")).returncode == 0
    assert ((net.folder / "copy" / "README").read_text(), kinds(net)) == ("read me\n", {Kind.FETCH})
    assert (await net.run("git", "-C", "copy", "push", "origin", "main:pushed")).returncode == 0
    assert [each.kind for each in net.egress.contacts] == [Kind.FETCH, Kind.SEND]


@pytest.mark.parametrize(
    "installer",
    [
        [sys.executable, PIP, "install", "--disable-pip-version-check"],
        [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable],
    ],
    ids=["pip", "uv"],
)
async def test_a_package_installs_as_a_download(net, installer):
    server = net.server(package_index())
    done = await net.run(*installer, "--target", "lib", "--index-url", f"{server.url}/simple/", "tiny")
    assert done.returncode == 0, done.stderr
    assert ((net.folder / "lib" / "tiny.py").read_text(), kinds(net)) == ("ANSWER = 42\n", {Kind.FETCH})


STRICT_PYTHON = """
import ssl, sys, urllib.request
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT
print(urllib.request.urlopen(sys.argv[1], context=context).read().decode())
"""
NODE = """
const url = new URL(process.argv[1]), proxy = new URL(process.env.https_proxy);
require("http").request({host: proxy.hostname, port: proxy.port, method: "CONNECT", path: url.host})
  .on("connect", (_, socket) => require("https").get(url, {socket}, (got) => got.pipe(process.stdout))).end();
"""


@pytest.mark.parametrize("host", ["own.test", "127.0.0.1", f"{'long' * 15}.{'name' * 15}.test"])
@pytest.mark.parametrize(
    "client",
    [[sys.executable, "-c", STRICT_PYTHON], ["node", "-e", NODE]],
    ids=["python", "node"],
)
async def test_strict_clients_accept_the_certificates(net, client, host):
    done = await net.run(*client, net.server(host=host).url)
    assert done.stdout.strip() == b"words", done.stderr


@pytest.mark.parametrize(
    ("sent", "told"),
    [
        (b"CONNECT own.test:PORT HTTP/1.1\r\nHost: x\r\n\r\nSSH-2.0-OpenSSH_9.2\r\n", b"HTTP and HTTPS only"),
        (b"CONNECT own.test:PORT HTTP/1.1\r\nHost: x\r\n\r\n", b"HTTP and HTTPS only"),
        (b"CONNECT a@own.test:PORT HTTP/1.1\r\nHost: x\r\n\r\n", b"a host and a port"),
        (b"CONNECT own.test:99999 HTTP/1.1\r\nHost: x\r\n\r\n", b"not an http"),
        (b"GET http://own.test:PORT/ HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\n\r\n", b"WebSockets"),
        (b"GET ftp://own.test:PORT/ HTTP/1.1\r\nHost: x\r\n\r\n", b"HTTP and HTTPS only"),
        (b"GET / HTTP/1.1\r\nHost: own.test:PORT\r\n\r\n", b"a whole address"),
        (b"GET http://own.test:PORT/ HTTP/1.1\r\nHost: x\r\nA: " + b"a" * 70_000 + b"\r\n\r\n", b" 431 "),
        (b"GET http://own.test:PORT/" + b"a" * 300_000, b" 431 "),
        (b"\x05\x01\x00", b"not a proper HTTP"),
    ],
    ids=range(10),
)
async def test_what_is_not_http_is_refused_in_plain_words(net, monkeypatch, sent, told):
    monkeypatch.setattr("gillie.sentinel.proxy.connection.GREETING_SECONDS", 0.05)
    server = net.server(tls=False)
    assert told in await net.raw(sent.replace(b"PORT", b"%d" % server.port))
    assert (net.asked, net.looked_up) == ([], [])
    assert await net.curl(server.url) == b"words"


async def test_an_unknown_host_is_a_502_and_the_proxy_goes_on(net):
    said = await net.curl("-w", "%{http_code}", "https://nowhere.invalid/", net.server().url)
    assert said == b"There is no host called nowhere.invalid, or this computer is offline.\n502words200"


async def test_connections_past_the_limit_wait_and_cancelling_closes_all(tmp_path, monkeypatch):
    monkeypatch.setattr("gillie.sentinel.proxy.MOST_CONNECTIONS", 2)
    async with proxied(tmp_path, monkeypatch) as net:
        server = net.server(tls=False)
        idle = [await asyncio.open_connection("127.0.0.1", net.port) for _ in range(2)]
        third = asyncio.create_task(net.raw(f"GET {server.url}/ HTTP/1.0\r\n\r\n".encode()))
        await asyncio.wait([third], timeout=0.3)
        assert net.asked == []
        idle[0][1].close()
        assert (await third).endswith(b"words")
    assert await idle[1][0].read() == b""
    idle[1][1].close()


def test_the_authority_is_made_once_in_private_and_then_costs_no_import(tmp_path):
    folder = tmp_path / "authority"
    made = Authority(folder).certificate.read_bytes()
    assert b"PRIVATE" not in made
    assert sys.platform == "win32" or not (folder.stat().st_mode | (folder / "key.pem").stat().st_mode) & 0o77
    script = (
        "import sys, pathlib; from gillie.sentinel.proxy import Authority; "
        "Authority(pathlib.Path(sys.argv[1])).certificate; "
        "print({'cryptography', 'httpx2', 'h11'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True).strip() == "set()"
    assert Authority(folder).certificate.read_bytes() == made

    (folder / "key.pem").write_text("damaged")
    with pytest.raises(StorageError, match="delete that folder"):
        Authority(folder).context("own.test")
    (folder / "key.pem").unlink()
    assert isinstance(Authority(folder).context("own.test"), ssl.SSLContext)
    assert sorted(file.name for file in folder.iterdir()) == ["certificate.pem", "key.pem", "lock"]
