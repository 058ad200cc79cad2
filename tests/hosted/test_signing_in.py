"""OpenID Connect. The provider is oidc-provider-mock, which is Authlib's. It ignores PKCE and never errs,
so a strict stand-in checks the first and brings the second."""

import base64
import contextlib
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import httpx2
import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey

from tests.support.gateway import ADDRESS, Visitor, new_gateway


@pytest.fixture
def issuer(monkeypatch):
    import oidc_provider_mock
    from werkzeug.serving import make_server

    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    app = oidc_provider_mock.app(require_client_registration=True, require_nonce=True)
    with serving(make_server("127.0.0.1", 0, app, threaded=True)) as url:
        yield url


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


async def test_people_are_known_by_issuer_and_subject_on_any_gateway(local, issuer, monkeypatch):
    wanted = {"redirect_uris": [f"{ADDRESS}/callback"]}
    client = httpx2.post(f"{issuer}/oauth2/clients", json=wanted, trust_env=False).json()
    monkeypatch.setenv("GILLIE_HOSTED_CLIENT_SECRET", client["client_secret"])
    one, two = (new_gateway(local, issuer=issuer, client_id=client["client_id"]) for _ in range(2))

    async def sign_in(subject, token=""):
        begun, ended = Visitor(one), Visitor(two)
        there = (await begun.get("/sign-in", params={"invitation": token})).headers["location"]
        back = httpx2.post(there, data={"sub": subject}, trust_env=False).headers["location"]
        assert (await ended.get(back)).status_code == 400  # in a browser that did not begin it
        ended.http.cookies = begun.http.cookies
        return (await ended.get(back)).status_code, ended

    tokens = {name: one.people.invite(one.people.add(name), 1)[0] for name in ("ann", "bob")}
    holder = Visitor(one)
    await holder.page(f"/invitations/{tokens['ann']}")
    assert (await holder.post(f"/invitations/{tokens['ann']}")).status_code == 403  # the link is not enough
    assert (await sign_in("first"))[0] == 403
    assert (await sign_in("first", tokens["ann"]))[0] == 303
    assert (await sign_in("first", tokens["bob"]))[0] == 409
    _, ann = await sign_in("first")
    assert "Hello, ann" in await ann.text("/")
    assert one.people.with_account("https://other.test", "first") is None

    await sign_in("second", one.people.invite("ann", 1)[0])
    assert "Hello" not in await ann.text("/")
    assert (await sign_in("first"))[0] == 403


class Strict(BaseHTTPRequestHandler):
    def do_GET(self):
        url = f"http://127.0.0.1:{self.server.server_port}"
        about = {"issuer": url, "authorization_endpoint": f"{url}/in", "token_endpoint": f"{url}/token"}
        keys = {"keys": [self.server.key.as_dict(private=False)]}
        self.answer(200, keys if self.path == "/keys" else about | {"jwks_uri": f"{url}/keys"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        fits = (proof.decode(), form["client_id"]) == (self.server.challenge, "gillie")
        self.answer(200 if fits else 400, {"id_token": self.server.token})

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *said):
        pass


@pytest.fixture
def strict():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Strict)
    with serving(server) as server.url:
        yield server


async def test_only_a_token_that_holds_in_every_way_signs_anyone_in(local, strict):
    gateway = new_gateway(local, issuer=strict.url, client_id="gillie")
    gateway.people.accept(gateway.people.invite(gateway.people.add("ann"), 1)[0], strict.url, "first")

    async def signs_in(key=None, alg="ES256", query=(), **changes):
        visitor, strict.key = Visitor(gateway), ECKey.generate_key()  # a new one each time
        asked = httpx2.URL((await visitor.get("/sign-in")).headers["location"]).params
        assert asked["code_challenge_method"] == "S256"
        claims = {"iss": strict.url, "aud": "gillie", "sub": "first", "nonce": asked["nonce"]}
        claims |= {"iat": int(time.time()), "exp": int(time.time()) + 600} | changes
        claims = {name: value for name, value in claims.items() if value is not None}
        strict.challenge = asked["code_challenge"]
        strict.token = jwt.encode(
            {"alg": alg.replace("none", "ES256")}, claims, key or strict.key, [alg, "ES256"]
        )
        if alg == "none":
            strict.token = f"eyJhbGciOiJub25lIn0.{strict.token.split('.')[1]}."
        answer = await visitor.get("/callback", params={"code": "c", "state": asked["state"], **dict(query)})
        assert answer.status_code < 500
        return "Hello, ann" in await visitor.text("/")

    assert await signs_in()
    assert await signs_in(aud=["gillie", "other"], azp="gillie")
    for fault in (
        {"key": ECKey.generate_key()},
        {"key": OctKey.generate_key(), "alg": "HS256"},
        {"alg": "none"},
        {"iss": "https://other.test"},
        {"aud": "other"},
        {"aud": ["gillie", "other"]},
        {"azp": "other"},
        {"nonce": "other"},
        {"nonce": None},
        {"exp": int(time.time()) - 600},
        {"exp": None},
        {"sub": None},
        {"sub": "first\0"},
        {"query": {"state": "other"}},
        {"query": {"iss": "https://other.test"}},
        {"query": {"code": "", "error": "access_denied"}},
    ):
        assert not await signs_in(**fault), fault
