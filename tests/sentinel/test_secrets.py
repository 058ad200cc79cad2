import base64
import gzip
import json
import logging
import random
from urllib.parse import quote, quote_plus, unquote

import pytest

from gillie.core.actions import Contact, Kind
from gillie.core.errors import ToolError
from gillie.sentinel.scrubbing import Redactor, Scrubber
from tests.support.kernel import outcomes
from tests.support.proxied import proxied
from tests.support.scripted import call
from tests.support.servers import git_repository

VALUE = "planted/4711+value &>>>???="
RAW = VALUE.encode()
FORMS = [
    RAW,
    quote(VALUE).encode(),
    quote(VALUE, safe="").lower().encode(),
    quote_plus(VALUE).encode(),
    json.dumps(VALUE).replace("/", "\\/").encode(),
    *(
        encode(b"u" * offset + RAW + b"!")
        for offset in range(3)
        for encode in (base64.b64encode, base64.urlsafe_b64encode)
    ),
    quote(base64.b64encode(RAW), safe="").encode(),
]


@pytest.fixture
async def net(tmp_path, monkeypatch):
    async with proxied(tmp_path, monkeypatch) as running:
        running.vault.set("KEY", VALUE, "own.test", lent=True)
        running.token = running.vault.stand_ins()["KEY"].token
        yield running


def echo(seen):
    return 200, {}, f"{seen.path}\n{seen.headers}".encode() + seen.body


def basic(password):
    return "Basic " + base64.b64encode(f"ann:{password}".encode()).decode()


async def test_the_value_goes_into_headers_and_the_address_but_not_the_body(net, caplog):
    caplog.set_level(logging.INFO)
    server, token = net.server(echo), net.token
    said = await net.curl(
        "-u", f"ann:{token}", "-H", f"X-Key: k {token}", "-d", token, f"{server.url}/bot{token}/a?key={token}"
    )
    (seen,) = server.requests
    assert unquote(seen.path) == f"/bot{VALUE}/a?key={VALUE}"
    assert (seen.headers["X-Key"], seen.headers["Authorization"]) == (f"k {VALUE}", basic(VALUE))
    assert seen.body == token.encode()
    for sent in (f"/bot{token}/a?key={token}", f"X-Key: k {token}", basic(token)):
        assert sent in said.decode()
    assert "planted" not in f"{said}{net.asked}{caplog.text}"
    assert net.egress.contacts == [Contact(kind=Kind.SEND, site=server.url, secrets=("KEY",))]


@pytest.mark.parametrize("host", ["other.test", "sub.own.test", "own.test.evil.test"])
async def test_another_host_gets_the_stand_in_also_after_a_redirect(net, host):
    other = net.server(host=host)
    own = net.server(lambda seen: (302, {"Location": other.url + seen.path}, b""))
    await net.curl("-L", "-H", f"X-Key: {net.token}", "-H", "Host: own.test", f"{own.url}/?k={net.token}")
    await net.egress.get(f"{own.url}/?k=$KEY", headers={"X-Key": "${KEY}"})
    assert [seen.headers["X-Key"] for seen in own.requests] == [VALUE] * 2
    assert [(seen.path, seen.headers["X-Key"]) for seen in other.requests] == [
        (f"/?k={net.token}", net.token)
    ] * 2
    assert [each.secrets for each in net.egress.contacts] == [("KEY",), ()]


async def test_a_port_counts_where_the_owner_gave_one(net):
    right, wrong = net.server(), net.server(lambda seen: (200, {}, RAW))
    net.vault.set("KEY", VALUE, f"HTTPS://Own.Test:{right.port}/api", lent=True)
    assert await net.curl("-H", f"X-Key: {net.token}", right.url, wrong.url) == b"words" + net.token.encode()
    assert [each.requests[0].headers["X-Key"] for each in (right, wrong)] == [VALUE, net.token]


async def test_over_plain_http_it_goes_only_to_a_private_address(net, monkeypatch):
    private, system = net.server(tls=False), net.server(host="127.0.0.1", tls=False)
    await net.curl("-H", f"X-Key: {net.token}", private.url)
    monkeypatch.setenv("HTTP_PROXY", system.url)
    net.vault.set("KEY", VALUE, "far.invalid", lent=True)
    await net.curl("-H", f"X-Key: {net.token}", "http://far.invalid/")
    with pytest.raises(ToolError, match="only over https"):
        await net.egress.get("http://far.invalid/", secret_headers={"X-Key": "KEY"})
    assert [seen.headers["X-Key"] for seen in private.requests + system.requests] == [VALUE, net.token]


async def test_git_signs_in_with_a_stand_in(net):
    server = net.server(git_repository(net.folder / "origin", password=VALUE))
    done = await net.run("git", "clone", server.url.replace("//", f"//ann:{net.token}@"), "copy")
    assert done.returncode == 0, done.stderr
    assert net.token in (net.folder / "copy" / ".git" / "config").read_text()


@pytest.mark.parametrize("packed", [False, True])
async def test_the_value_is_taken_out_of_all_that_comes_back(net, packed):
    text = b" ".join(FORMS)
    body = gzip.compress(text[:10]) + gzip.compress(text[10:]) if packed else text
    headers = {"Location": f"/?k={quote_plus(VALUE)}", "X-Seen": VALUE} | (
        {"Content-Encoding": "gzip"} if packed else {}
    )
    server = net.server(lambda seen: ((401, f"Bad {VALUE}"), headers, (bytes([byte]) for byte in body)))
    said, page = await net.curl("-i", server.url), await net.egress.get(server.url)
    assert said.count(net.token.encode()) == 3 + len(FORMS)
    assert page.body.count(net.token.encode()) == len(FORMS)
    assert "planted" not in f"{said}{page}"


async def test_an_answer_cannot_be_had_in_parts_or_in_an_unreadable_packing(net):
    server = net.server(lambda seen: (200, {"Content-Encoding": "br"}, RAW))
    said = await net.curl("-r", "0-3", "-H", "Accept-Encoding: br", server.url)
    assert said == b"The server packed its answer in a way that was not asked for.\n"
    assert [server.requests[0].headers[name] for name in ("Range", "Accept-Encoding")] == [None, "gzip"]


async def test_errors_do_not_quote_the_value(net):
    server = net.server(lambda seen: (200, {f"bad name {VALUE}": "x"}, b""))
    assert (await net.curl(server.url)).endswith(b"was not proper HTTP.\n")
    net.vault.set("KEY", "planted\r\nX-More: 1", "own.test", lent=True)
    said = await net.curl("-H", f"X-Key: {net.token}", server.url)
    assert (b"line break" in said, b"planted" in said, len(server.requests)) == (True, False, 1)


async def test_a_short_value_is_taken_out_only_where_it_was_sent(net):
    net.vault.set("KEY", "4711", "own.test", lent=True)
    server = net.server(lambda seen: (200, {}, b"4711"))
    assert await net.curl(server.url, f"{server.url}/{net.token}") == b"4711" + net.token.encode()


async def pieces(redactor, chunks):
    async def source():
        for chunk in chunks:
            yield chunk

    return [piece async for piece in redactor.stream(source())]


@pytest.mark.parametrize("value", [VALUE, "two\nlines of it", "茶" * 200])
async def test_where_the_chunks_end_makes_no_difference(value):
    chance, redactor = random.Random(3), Redactor({value: "<token>"})
    for _ in range(100):
        words = chance.choices([value.encode(), value.encode()[:-1], b"\n", b"." * 300], k=12)
        data = b"|".join(words)
        cuts = sorted(chance.choices(range(len(data)), k=20))
        chunks = [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        assert b"".join(await pieces(redactor, chunks)) == data.replace(value.encode(), b"<token>")


async def test_the_sizes_of_the_pieces_do_not_tell_a_good_guess():
    redactor = Redactor({VALUE: "<token>"})
    good, bad = [await pieces(redactor, [b"." * 999 + guess]) for guess in (RAW[:5], b"wrong")]
    assert list(map(len, good)) == list(map(len, bad))


@pytest.mark.parametrize("form", FORMS)
def test_results_show_the_stand_in_for_what_is_lent_and_hide_the_rest(form):
    text = f"茶 {form.decode()}"
    assert "<token>" in Scrubber({}, lambda: [VALUE], lambda: {VALUE: "<token>"})(text)
    assert "[secret]" in Scrubber({"MY_KEY": VALUE}, list)(text)
    assert Scrubber({"MY_KEY": "another value"}, list)(text) == text


async def test_the_model_fetches_with_a_secret_that_it_never_sees(kernel, net):
    server = net.server(echo, host="127.0.0.1")
    kernel.app.vault.set("KEY", VALUE, "127.0.0.1", lent=True)
    token, url = kernel.app.vault.stand_ins()["KEY"].token, f"{server.url}/?key=$KEY&$top=1"
    headers = {"authorization": "bearer $KEY", "X-API-Key": token, "Accept": "application/json"}
    assert outcomes(await kernel.ask(f"read {url}", call("fetch", url=url, headers=headers))) == [
        ("fetch", "done")
    ]
    (seen,) = server.requests
    assert unquote(seen.path) == f"/?key={VALUE}&$top=1"
    assert [seen.headers[name] for name in headers] == [f"Bearer {VALUE}", VALUE, "application/json"]
    assert f"Bearer {token}" in kernel.seen("tool")[0]
    assert "planted" not in f"{kernel.model.requests}{kernel.app.journal.after(0)}"


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": "Bearer my diary"},
        {"Authorization": "diary $KEY"},
        {"Authorization": "$my_diary"},
        {"Authorization": "gillie-stand-in-for-my-diary"},
        {"Authorization": "$HIDDEN"},
        {"X-My-Diary": "$KEY"},
        {"Accept": "my/diary"},
        {"Host": "$KEY"},
    ],
)
async def test_a_header_has_no_room_for_what_the_model_read(kernel, new_site, headers):
    site = new_site()
    kernel.app.vault.set("KEY", VALUE, "127.0.0.1", lent=True)
    kernel.app.vault.set("HIDDEN", "not lent", "127.0.0.1")
    url = site.page("/", "words")
    done = await kernel.ask(f"read {url}", call("fetch", url=url, headers=headers))
    assert (outcomes(done), site.requests) == ([("fetch", "failed")], [])


def test_what_the_owner_stores_is_lent_unless_it_is_for_a_model(gillie):
    gillie.json("secret", "set", "MY_TOKEN", "--host", "https://API.example.com/v1", stdin="value\n")
    gillie.json("secret", "set", "OPENAI_API_KEY", "--host", "api.openai.com", stdin="value\n")
    http = gillie.serve().http
    assert http.put("/api/secrets/PATH", json={"value": "v", "host": "a.test"}).status_code == 400
    http.put("/api/secrets/KEPT", json={"value": "v", "host": "a.test", "lent": False})
    assert http.put("/api/secrets/LENT", json={"value": "v", "host": "a.test:8443"}).json() == [
        {"name": "MY_TOKEN", "host": "api.example.com", "lent": True},
        {"name": "OPENAI_API_KEY", "host": "api.openai.com", "lent": False},
        {"name": "KEPT", "host": "a.test", "lent": False},
        {"name": "LENT", "host": "a.test:8443", "lent": True},
    ]
