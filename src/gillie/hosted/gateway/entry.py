"""The routes by which people sign in and out."""

import contextlib
import hmac
import time

from starlette.responses import RedirectResponse, Response

from gillie.core.errors import StorageError
from gillie.hosted.gateway.oidc import Attempt, Provider
from gillie.hosted.gateway.people import new_token
from gillie.hosted.gateway.visits import Routes, Turned, Visit
from gillie.wire import sealing

ATTEMPT_SECONDS = 900

routes = Routes()


@routes.add("GET", "/", "anyone")
async def welcome(visit: Visit) -> Response:
    return visit.page("welcome", places=visit.gateway.people.places(visit.person) if visit.person else [])


@routes.add("GET", "/invitations/{token}", "anyone")
async def invitation(visit: Visit) -> Response:
    """Looking does not use it up, since chat apps and mail scanners open links."""
    token = visit.request.path_params["token"]
    return visit.page("invitation", name=_invited(visit, token), token=token)


@routes.add("POST", "/invitations/{token}", "anyone")
async def accept(visit: Visit) -> Response:
    if visit.gateway.provider:
        raise Turned(403, "needs_provider")
    return _let_in(visit, visit.gateway.people.accept(visit.request.path_params["token"]))


@routes.add("GET", "/sign-in", "anyone")
async def sign_in(visit: Visit) -> Response:
    if token := visit.request.query_params.get("invitation", ""):
        _invited(visit, token)
    chance = {name: new_token() for name in ("state", "nonce", "verifier")}
    attempt = Attempt(**chance, invitation=token, until=time.time() + ATTEMPT_SECONDS)
    sealed = visit.gateway.database.master.for_cookies().seal("attempt", attempt.model_dump_json().encode())
    address = await _provider(visit).address_for(attempt)
    visit.set_cookie("attempt", sealing.text(sealed), ATTEMPT_SECONDS)
    return RedirectResponse(address, 303)


@routes.add("GET", "/callback", "anyone")
async def callback(visit: Visit) -> Response:
    provider, people, query = _provider(visit), visit.gateway.people, visit.request.query_params
    attempt = _attempt(visit, query.get("state", ""))
    visit.set_cookie("attempt", "", 0)
    if not query.get("code") or query.get("iss", provider.issuer) != provider.issuer:
        raise Turned(403, "not_confirmed")
    subject = await provider.subject(query["code"], attempt)
    known = people.with_account(provider.issuer, subject)
    if not attempt.invitation:
        if not known:
            raise Turned(403, "not_invited")
        return _let_in(visit, known)
    if known not in (None, _invited(visit, attempt.invitation)):
        raise Turned(409, "account_taken")
    return _let_in(visit, people.accept(attempt.invitation, provider.issuer, subject))


@routes.add("POST", "/sign-out", "person")
async def sign_out(visit: Visit) -> Response:
    if visit.form.get("everywhere"):
        visit.gateway.people.sign_out_everywhere(visit.person)
    visit.gateway.people.sign_out(visit.cookie("session"))
    visit.set_cookie("session", "", 0)
    return RedirectResponse("/", 303)


def _provider(visit: Visit) -> Provider:
    if not visit.gateway.provider:
        raise Turned(404, "by_link")
    return visit.gateway.provider


def _invited(visit: Visit, token: str) -> str:
    if name := visit.gateway.people.invited(token):
        return name
    raise Turned(410, "invitation_gone")


def _attempt(visit: Visit, state: str) -> Attempt:
    with contextlib.suppress(ValueError, StorageError):
        sealed = sealing.data(visit.cookie("attempt"))
        attempt = Attempt.model_validate_json(
            visit.gateway.database.master.for_cookies().open("attempt", sealed)
        )
        if attempt.until > time.time() and hmac.compare_digest(attempt.state.encode(), state.encode()):
            return attempt
    raise Turned(400, "stale_sign_in")


def _let_in(visit: Visit, name: str | None) -> Response:
    if not name:
        raise Turned(410, "invitation_gone")
    people, days = visit.gateway.people, visit.gateway.door.session_days
    people.sign_out(visit.cookie("session"))
    visit.set_cookie("session", people.sign_in(name, days), days * 86_400)
    return RedirectResponse("/", 303)
