"""OAuth 2 for an app on the owner's computer: the code flow with PKCE, back to a loopback address."""

import asyncio
import base64
import contextlib
import hashlib
import json
import secrets
import time
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlsplit

from gillie.core.errors import GillieError
from gillie.core.records import Json

_PAGE = "<!doctype html><meta charset=utf-8><title>Gillie</title><p>{}"


class OAuthError(Exception):
    """Its text is a phrase such as "the server said invalid_grant", and never holds a token."""

    def __init__(self, phrase: str, code: str = "") -> None:
        super().__init__(phrase)
        self.code = code  # the server's; empty where the fault may pass


def code_request(redirect_uri: str, state: str, nonce: str, verifier: str) -> dict[str, str]:
    """The query that begins a sign-in, but for the client and the scope."""
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    return {
        "response_type": "code",
        "redirect_uri": redirect_uri,
        "state": state,
        "nonce": nonce,
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
    }


class Attempt:
    """One sign-in: its random values, and the listener that the browser comes back to."""

    def __init__(self, path: str) -> None:
        """A `path` that ends in a slash takes all under it."""
        self.state, self.nonce, self.verifier = (secrets.token_urlsafe(32) for _ in range(3))
        self.redirect_uri = self.address = ""  # the second is where the browser came back to
        self._path = path
        self._answer: asyncio.Future[dict[str, str]] = asyncio.get_running_loop().create_future()
        self._server: asyncio.Server | None = None

    async def listen(self, host: str = "127.0.0.1", port: int = 0) -> None:
        """`host` is how the server wants this computer named."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", port)
        self.redirect_uri = f"http://{host}:{self._server.sockets[0].getsockname()[1]}{self._path}"

    def parameters(self) -> dict[str, str]:
        return code_request(self.redirect_uri, self.state, self.nonce, self.verifier)

    async def answer(self) -> dict[str, str]:
        """The query that the browser brought back."""
        query = await self._answer
        if "error" in query or not query.get("code"):
            raise _refusal(query.get("error"))
        return query

    def paste(self, address: str) -> None:
        """As `take`, with a sentence for the owner where it is another."""
        if not self.take(address):
            raise GillieError(
                "That is not where this sign-in ended: copy the whole address of the page that fails to "
                f"load, which begins with {self.redirect_uri}."
            )

    def take(self, address: str) -> bool:
        """The address that the browser was sent back to, which the owner pastes if that is elsewhere."""
        try:
            query = dict(parse_qsl(urlsplit(address.strip()).query))
        except ValueError:
            return False
        # Any page can send the browser here, so only this attempt's state counts.
        ours = secrets.compare_digest(query.get("state", "").encode(errors="replace"), self.state.encode())
        if not ours or self._answer.done():
            return False
        self.address = address.strip()
        self._answer.set_result(query)
        return True

    def close(self) -> None:
        if self._server:
            self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        faults = (OSError, ValueError, IndexError, EOFError, asyncio.LimitOverrunError)
        with contextlib.closing(writer), contextlib.suppress(*faults):
            async with asyncio.timeout(10):
                head = await reader.readuntil(b"\r\n\r\n")
            target = head.split()[1].decode()
            path = urlsplit(target).path
            ours = path.startswith(self._path) if self._path.endswith("/") else path == (self._path or "/")
            if ours and self.take(target):
                status, text = "200 OK", "You can close this tab and go back to Gillie."
            else:
                status, text = "400 Bad Request", "This link is not the current one: start again in Gillie."
            headers = "Content-Type: text/html\r\nCache-Control: no-store\r\nConnection: close"
            writer.write(f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n{_PAGE.format(text)}".encode())
            await writer.drain()


async def request(url: str, form: Mapping[str, str] | None = None) -> Json:
    """Post a form to a token endpoint, or with no form get a document such as the signing keys."""
    import httpx2

    from gillie.wire.http import new_client

    try:
        async with new_client(url, timeout=20) as client:
            response = await (client.post(url, data=form) if form else client.get(url))
        body = response.json()
    except (httpx2.HTTPError, ValueError, ImportError):
        raise OAuthError("the sign-in server cannot be reached") from None
    if not isinstance(body, dict) or response.status_code not in (200, 400, 401):
        raise OAuthError(f"the sign-in server answered {response.status_code}")
    if not response.is_success:
        error = body.get("error")
        raise _refusal(error.get("code") if isinstance(error, dict) else error)
    return body


def verified_claims(token: str, keys: Json, issuer: str, audience: str, nonce: str) -> Json:
    """The claims of an OpenID identity token that is signed with RS256 by one of the issuer's keys."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric import padding, rsa
    from cryptography.hazmat.primitives.hashes import SHA256

    try:
        head, body, signature = token.split(".")
        key = next(each for each in keys["keys"] if each.get("kid") == json.loads(_bytes(head)).get("kid"))
        public = rsa.RSAPublicNumbers(int.from_bytes(_bytes(key["e"])), int.from_bytes(_bytes(key["n"])))
        public.public_key().verify(_bytes(signature), f"{head}.{body}".encode(), padding.PKCS1v15(), SHA256())
        claims: Json = json.loads(_bytes(body))
        audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        fresh = claims["exp"] > time.time() - 300  # clocks differ
        if claims["iss"] == issuer and audience in audiences and claims["nonce"] == nonce and fresh:
            return claims
    except (InvalidSignature, StopIteration, LookupError, ValueError, TypeError, AttributeError):
        pass
    raise OAuthError("the proof of who signed in is not valid", "invalid_token")


def _bytes(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def _refusal(code: object) -> OAuthError:
    word = code if isinstance(code, str) and code.isidentifier() and len(code) < 60 else "no"
    return OAuthError(f"the sign-in server said {word}", word)
