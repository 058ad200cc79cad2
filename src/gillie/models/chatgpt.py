"""A ChatGPT plan in place of a key, through OpenAI's sign-in for open-source apps."""

import asyncio
import contextlib
import json
import time
import uuid
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from gillie.core.errors import ModelError
from gillie.core.handles import Secrets
from gillie.core.records import Json
from gillie.home.files import storing, write_atomically
from gillie.home.locks import try_lock
from gillie.wire import oauth

TOKENS = "CHATGPT_TOKENS"
_PLAN_SCOPE = "chatgpt.tokens.use.direct"
_SCOPES = f"openid profile email offline_access resource.invoke {_PLAN_SCOPE}"
_FIRST_CLIENT = "dynamic_agent_client"  # registers this app for one account, and issues its real id
_SIGN_IN_SECONDS = 600
_RENEW_EARLY_SECONDS = 120


class Plan:
    def __init__(self, secrets: Secrets, environment: Mapping[str, str], folder: Path) -> None:
        # The `base_url` setting has no say here: the plan's tokens go to their issuer's API alone.
        stand_in = environment.get("GILLIE_CHATGPT_URL", "").rstrip("/")
        self.base_url = f"{stand_in or 'https://api.openai.com'}/v1"
        self._issuer = stand_in or "https://auth.openai.com"
        self._secrets = secrets
        self._file = folder / "chatgpt.json"  # this host's id and the issued client id; neither is secret

    @property
    def signed_in(self) -> bool:
        return bool(self._tokens())

    async def begin(self) -> tuple[str, asyncio.Task[None]]:
        """The address to open in a browser, and a task that ends when the sign-in is stored."""
        known = self._registration()
        if "host" not in known:
            self._register(known := {"host": uuid.uuid4().urn})
        attempt = oauth.Attempt("/auth/callback")
        await attempt.listen()
        client = {"client_id": _FIRST_CLIENT, "agent_name_hint": "Gillie"}
        query = attempt.parameters() | ({"client_id": known["client"]} if "client" in known else client)
        query |= {"ext_agent_host_id": known["host"], "scope": _SCOPES, "resource": self.base_url}
        task = asyncio.create_task(self._finish(attempt, known))
        task.add_done_callback(lambda _: attempt.close())
        return f"{self._issuer}/api/accounts/authorize?{urlencode(query)}", task

    async def access_token(self, refused: str = "") -> str:
        """A token that is still good, and is not the one that was just refused."""
        if token := self._usable(refused):
            return token
        # A refresh token works once: a renewal that has begun must be stored, even if its run is stopped.
        renewal = asyncio.ensure_future(self._renew(refused))
        renewal.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(renewal)

    async def _finish(self, attempt: oauth.Attempt, known: Json) -> None:
        try:
            async with asyncio.timeout(_SIGN_IN_SECONDS):
                answer = await attempt.answer()
            client = known.get("client") or answer.get("client_id", "")
            if client in ("", _FIRST_CLIENT) or answer.get("client_id", client) != client:
                raise oauth.OAuthError("it did not register this app")
            self._register(known | {"client": client})
            code = {"code": answer["code"], "code_verifier": attempt.verifier}
            granted = await self._grant(
                "authorization_code", client, code | {"redirect_uri": attempt.redirect_uri}
            )
            keys = await oauth.request(f"{self._issuer}/.well-known/jwks.json")
            oauth.verified_claims(str(granted.get("id_token")), keys, self._issuer, client, attempt.nonce)
        except TimeoutError:
            raise ModelError("The ChatGPT sign-in was not finished in ten minutes: start it again.") from None
        except oauth.OAuthError as error:
            raise ModelError(
                f"The ChatGPT sign-in failed ({error}): check that the plan is Plus or Pro, then try again."
            ) from None
        if _PLAN_SCOPE not in str(granted.get("scope")).split():
            raise ModelError("ChatGPT did not let Gillie use the plan: sign in again, and allow that.")
        async with self._alone():
            self._store(granted, client)

    async def _renew(self, refused: str) -> str:
        async with self._alone():
            if token := self._usable(refused):  # another task or process was first
                return token
            tokens = self._tokens()
            try:
                form = {"refresh_token": tokens["refresh"]}
                return self._store(
                    form | await self._grant("refresh_token", tokens["client"], form), tokens["client"]
                )
            except oauth.OAuthError as error:
                if not error.code:
                    raise ModelError(
                        f"The ChatGPT sign-in cannot be renewed ({error}): try again later."
                    ) from None
                self._secrets.delete(TOKENS)
                raise ModelError(
                    "The ChatGPT sign-in has run out: sign in again with `gillie setup`."
                ) from None

    async def _grant(self, kind: str, client: str, form: dict[str, str]) -> Json:
        whole = {"grant_type": kind, "client_id": client, "resource": self.base_url} | form
        granted = await oauth.request(f"{self._issuer}/api/accounts/oauth/token", whole)
        if not isinstance(granted.get("access_token"), str):
            raise oauth.OAuthError("the sign-in server sent no token")
        return granted

    def _usable(self, refused: str) -> str:
        tokens = self._tokens()
        if not tokens:
            raise ModelError("Gillie is not signed in to ChatGPT: sign in with `gillie setup`.")
        good = tokens["access"] != refused and tokens["expires"] - _RENEW_EARLY_SECONDS > time.time()
        return str(tokens["access"]) if good else ""

    def _tokens(self) -> Json:
        with contextlib.suppress(ValueError, LookupError, TypeError):
            stored = json.loads(self._secrets.get(TOKENS) or "")
            return {key: stored[key] for key in ("access", "refresh", "expires", "client")}
        return {}

    def _store(self, granted: Json, client: str) -> str:
        expires = time.time() + float(granted.get("expires_in") or 3600)
        tokens = {"access": granted["access_token"], "refresh": granted.get("refresh_token", "")}
        value = json.dumps(tokens | {"expires": expires, "client": client})
        self._secrets.set(TOKENS, value, urlsplit(self._issuer).hostname or "")
        return str(tokens["access"])

    @contextlib.asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Whoever holds the lock is in one request with a time limit, or has died and let go."""
        while True:
            with try_lock(self._file.with_suffix(".lock")) as taken:
                if taken:
                    yield
                    return
            await asyncio.sleep(0.05)

    def _registration(self) -> Json:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._file.read_bytes()))
        return {}

    def _register(self, known: Json) -> None:
        with storing(self._file):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file, json.dumps(known).encode())
