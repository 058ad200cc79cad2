"""How a route is written. Each says who may use it, and no handler runs before that is checked."""

import hmac
import logging
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any, Literal
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from gillie.core.errors import GillieError, NotFound, StorageError, TooLarge
from gillie.hosted.gateway import rendering, words
from gillie.hosted.gateway.people import Place, new_token
from gillie.hosted.gateway.service import Gateway
from gillie.hosted.homes import Unanswered
from gillie.server.routing import problem
from gillie.wire import bodies

LARGEST_FORM = 2_000_000
YEAR = 365 * 86_400

# A machine brings its own proof and no cookie. A member is a home's owner, or an approver of its role.
Access = Literal["machine", "anyone", "person", "member", "owner"]
Handler = Callable[["Visit"], Awaitable[Response]]

log = logging.getLogger(__name__)


class Turned(GillieError):
    def __init__(self, status: int, word: str) -> None:
        super().__init__(word)
        self.status = status


class Visit:
    place: Place  # in a route for members or owners

    def __init__(self, request: Request) -> None:
        self.request, self.person, self.form = request, "", dict[str, str]()
        self.gateway: Gateway = request.app.state.gateway
        self._cookies: dict[str, tuple[str, float]] = {}
        asked = request.query_params.get("language", "")
        if asked in words.LANGUAGES:
            self.set_cookie("language", asked, YEAR)
        self.language = words.choose(self.cookie("language"), request.headers.get("accept-language", ""))

    def cookie(self, name: str) -> str:
        if name in self._cookies:
            return self._cookies[name][0]
        return self.request.cookies.get(self._named(name), "")

    def set_cookie(self, name: str, value: str, seconds: float) -> None:
        self._cookies[name] = value, seconds

    def csrf(self) -> str:
        """Whoever is not signed in gets a cookie that only this is made from.

        But not for a form: another site's comes without the session, which the new cookie would replace.
        """
        if not self.cookie("session"):
            if self.request.method == "POST":
                return ""
            self.set_cookie("session", new_token(), 86_400)
        key = self.gateway.database.master.derive(b"csrf")
        return hmac.new(key, self.cookie("session").encode(), "sha256").hexdigest()

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        known = {"person": self.person, "place": getattr(self, "place", None), "csrf": self.csrf()}
        known |= {"page": template, "provider": bool(self.gateway.provider), "method": self.request.method}
        return HTMLResponse(rendering.render(template, self.language, known | values), status)

    def go(self, page: str = "") -> Response:
        return RedirectResponse(f"/homes/{self.place.home}{page}", 303)

    async def admit(self, access: Access) -> None:
        if access == "machine":
            return
        if self.request.method == "POST":
            if self.request.headers.get("origin", self.gateway.address) != self.gateway.address:
                raise Turned(403, "stale_form")
            refusal = TooLarge(f"A form may have {LARGEST_FORM // 10**6} MB: send less.")
            body = await bodies.content(self.request, LARGEST_FORM, refusal)
            self.form = dict(parse_qsl(body.decode(errors="replace")))
        self.person = self.gateway.people.signed_in(self.cookie("session")) if self.cookie("session") else ""
        if access != "anyone" and not self.person:
            raise Turned(401, "signed_out")
        if self.request.method == "POST" and not self._is_own_form():
            self.form = {}
            raise Turned(403, "stale_form")
        if access in ("member", "owner"):
            self.place = self._place(access)

    def refuse(self, error: GillieError, access: Access) -> Response:
        status, sentence = _explained(error, self.language)
        if access == "machine":
            return problem(status, sentence)
        return self.page("problem", status, sentence=sentence, typed=self.form.get("text", ""))

    def finish(self, response: Response) -> Response:
        for name, (value, seconds) in self._cookies.items():
            response.set_cookie(
                self._named(name), value, int(seconds), secure=self.gateway.secure, httponly=True
            )
        return response

    def _place(self, access: Access) -> Place:
        """Another's home is refused just like one that does not exist."""
        for each in self.gateway.people.places(self.person):
            if each.home == self.request.path_params["home"] and not (each.role and access == "owner"):
                return each
        raise Turned(404, "no_page")

    def _is_own_form(self) -> bool:
        given = self.form.get("csrf", "").encode()
        return bool(given) and hmac.compare_digest(given, self.csrf().encode())

    def _named(self, cookie: str) -> str:
        """With the prefix, no neighbouring host can plant one."""
        return f"{'__Host-' * self.gateway.secure}gillie-hosted-{cookie}"


class Routes(list[Route]):
    def add(self, method: str, path: str, access: Access) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            async def endpoint(request: Request) -> Response:
                visit, started = Visit(request), time.monotonic()
                try:
                    await visit.admit(access)
                    response = await handler(visit)
                except GillieError as error:
                    response = visit.refuse(error, access)
                except ClientDisconnect:
                    response = problem(400, "The request was cut off: send it again.")
                visit.gateway.metrics.count(
                    handler.__name__, response.status_code, time.monotonic() - started
                )
                return visit.finish(response)

            self.append(Route(path, endpoint, methods=[method], name=handler.__name__))
            return handler

        return register


def home_id(text: str) -> str:
    return text if re.fullmatch("[0-9a-z]{20}", text) else ""


def _explained(error: GillieError, language: str) -> tuple[int, str]:
    """What is wrong with the database is for the operator's log, and not for a visitor."""
    said = words.of(language)
    if isinstance(error, Turned):
        return error.status, said[str(error)]
    if isinstance(error, StorageError | Unanswered):
        log.warning("%s", error)
        return 503, said["unavailable"]
    return 404 if isinstance(error, NotFound) else 413 if isinstance(error, TooLarge) else 400, str(error)
