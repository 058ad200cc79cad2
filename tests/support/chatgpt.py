"""A stand-in for OpenAI's sign-in and for the API that a ChatGPT plan opens, by their documentation."""

import asyncio
import base64
import hashlib
import json
import time
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import httpx2
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256

from tests.support.providers import plain, refusal, responses_stream

CLIENT = "oaiapp_issued"


def _text(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


@cache
def signing_key(name):
    return rsa.generate_private_key(65537, 2048)


class ChatGpt:
    def __init__(self, provider):
        self.provider = provider
        self.environment = {"GILLIE_CHATGPT_URL": provider.origin}
        self.asked = {}  # the query of the last authorisation
        self.issued = 0  # only the latest access and refresh tokens work
        self.lifetime, self.delay = 3600, 0
        self.claims, self.scope, self.signer = {}, None, "openai"
        self.answer = responses_stream("OK")
        modulus = _text(signing_key("openai").public_key().public_numbers().n.to_bytes(256))
        models = [{"slug": "gpt-x", "visibility": "list"}, {"slug": "inner", "visibility": "hide"}]
        provider.routes |= {
            "/.well-known/jwks.json": plain({"keys": [{"kid": "one", "e": "AQAB", "n": modulus}]}),
            "/api/accounts/oauth/token": self._token,
            "/v1/models": lambda seen: self._refused(seen) or plain({"models": models}),
            "/v1/responses": lambda seen: self._refused(seen) or self.answer,
        }

    async def approve(self, url, **changes):
        """What the browser does once the owner has agreed. Gives the status of the page that it lands on."""
        self.asked = dict(parse_qsl(urlsplit(url).query))
        query = {"code": "the-code", "state": self.asked["state"], "client_id": CLIENT} | changes
        async with httpx2.AsyncClient(trust_env=False, verify=False) as browser:
            return (await browser.get(self.asked["redirect_uri"], params=query)).status_code

    def _refused(self, seen):
        good = seen.headers.get("authorization") == f"Bearer access-{self.issued}"
        return None if good else refusal("Expired", 401)

    async def _token(self, seen):
        form = seen.form
        if form["grant_type"] == "refresh_token":
            good = form["refresh_token"] == f"refresh-{self.issued}"
        else:
            proof = _text(hashlib.sha256(form["code_verifier"].encode()).digest())
            wanted = ("the-code", self.asked["code_challenge"], self.asked["redirect_uri"])
            good = (form["code"], proof, form["redirect_uri"]) == wanted
        if not (good and form["client_id"] == CLIENT and form["resource"] == self.provider.url):
            return plain({"error": "invalid_grant"}, 400)
        self.issued += 1
        await asyncio.sleep(self.delay)
        tokens = {"access_token": f"access-{self.issued}", "refresh_token": f"refresh-{self.issued}"}
        more = {"id_token": self._identity(), "expires_in": self.lifetime}
        return plain(tokens | more | {"scope": self.scope or self.asked["scope"]})

    def _identity(self):
        claims = {"iss": self.provider.origin, "aud": [CLIENT], "exp": time.time() + 60, "sub": "owner"}
        parts = ({"alg": "RS256", "kid": "one"}, claims | {"nonce": self.asked["nonce"]} | self.claims)
        signed = ".".join(_text(json.dumps(part).encode()) for part in parts)
        return (
            f"{signed}.{_text(signing_key(self.signer).sign(signed.encode(), padding.PKCS1v15(), SHA256()))}"
        )
