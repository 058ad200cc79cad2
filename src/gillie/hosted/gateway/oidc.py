"""Signing in with OpenID Connect: the code flow with PKCE, and an ID token that the issuer's keys prove."""

import json
import os
import time
from typing import Any
from urllib.parse import quote_plus

import httpx2
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from gillie.core.errors import GillieError
from gillie.core.records import Json, Record
from gillie.hosted.gateway.options import is_safe
from gillie.hosted.options import PREFIX
from gillie.wire.http import new_client
from gillie.wire.oauth import code_request

SECONDS = 15
KEPT_SECONDS = 600
LEEWAY_SECONDS = 60

# None with a shared secret, which a public key could be passed off as.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


class Attempt(Record):
    """One sign-in under way. The browser keeps it sealed, so any gateway can end it."""

    state: str
    nonce: str
    verifier: str
    invitation: str
    until: float


class Provider:
    def __init__(self, issuer: str, client: str, callback: str) -> None:
        if not is_safe(issuer):
            raise GillieError("The issuer needs HTTPS, unless it is on this computer: correct --issuer.")
        self.issuer, self._client, self._callback = issuer, client, callback
        self._secret = os.environ.get(f"{PREFIX}CLIENT_SECRET", "").strip()
        self._known: Json = {}
        self._until = 0.0

    async def discover(self) -> Json:
        if time.monotonic() > self._until:
            found = await _fetch("GET", f"{self.issuer.rstrip('/')}/.well-known/openid-configuration")
            if found.get("issuer") != self.issuer:
                said = str(found.get("issuer"))[:200]
                raise GillieError(f"The provider calls itself {said}: --issuer must be exactly that.")
            if not all(is_safe(str(found.get(each))) for each in _ENDPOINTS):
                raise GillieError("The provider's endpoints are missing or lack HTTPS: check --issuer.")
            self._known, self._until = found, time.monotonic() + KEPT_SECONDS
        return self._known

    async def address_for(self, attempt: Attempt) -> str:
        query = code_request(self._callback, attempt.state, attempt.nonce, attempt.verifier)
        query |= {"scope": "openid", "client_id": self._client}
        return str(httpx2.URL((await self.discover())["authorization_endpoint"]).copy_merge_params(query))

    async def keys(self) -> KeySet:
        """Anew for each sign-in, so that a change of keys holds at once."""
        listed: Any = await _fetch("GET", (await self.discover())["jwks_uri"])
        try:
            return KeySet.import_key_set(listed)
        except (JoseError, ValueError, KeyError, TypeError):
            raise GillieError("The provider's keys cannot be read: tell the operator.") from None

    async def subject(self, code: str, attempt: Attempt) -> str:
        token, keys = await self._redeem(code, attempt), await self.keys()
        needed: Any = {"essential": True}
        rules = jwt.JWTClaimsRegistry(
            leeway=LEEWAY_SECONDS,
            iss=needed | {"value": self.issuer},
            aud=needed | {"value": self._client},
            nonce=needed | {"value": attempt.nonce},
            azp={"value": self._client},
            sub=needed,
            exp=needed,
            iat=needed,
        )
        try:
            # Providers add headers of their own.
            registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
            rules.validate(claims := jwt.decode(token, keys, registry=registry).claims)
        except (JoseError, ValueError, TypeError, KeyError) as error:
            raise _unproven(type(error).__name__) from None
        subject, shared = claims["sub"], claims["aud"] not in (self._client, [self._client])
        if claims["iss"] != self.issuer or (shared and "azp" not in claims):
            raise _unproven("it is meant for others")
        if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
            raise _unproven("it names nobody")
        return subject

    async def _redeem(self, code: str, attempt: Attempt) -> str:
        known, options = await self.discover(), {}
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": self._callback}
        form["code_verifier"] = attempt.verifier
        ways = known.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if self._secret and "client_secret_basic" in ways:
            options["auth"] = (quote_plus(self._client), quote_plus(self._secret))
        else:
            form |= {"client_id": self._client} | ({"client_secret": self._secret} if self._secret else {})
        return str((await _fetch("POST", known["token_endpoint"], data=form, **options)).get("id_token"))


def _unproven(why: str) -> GillieError:
    return GillieError(f"The provider's token does not hold ({why}): sign in again, or tell the operator.")


async def _fetch(method: str, url: str, **options: Any) -> Json:
    try:
        async with new_client(url, timeout=SECONDS) as client:
            answer = await client.request(method, url, **options)
        if answer.is_success and isinstance(found := json.loads(answer.content), dict):
            return found
        why = f"HTTP {answer.status_code}"
    except (httpx2.HTTPError, ValueError) as error:
        why = type(error).__name__
    raise GillieError(
        f"The sign-in provider did not answer as it should ({why}): try again, or tell the operator."
    )
