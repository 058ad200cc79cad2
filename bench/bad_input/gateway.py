"""The hosted gateway has no description, so each of its forms is sent with each value in turn made odd."""

import asyncio
import contextlib
import logging
import os
from urllib.parse import quote, urlencode

from bench.bad_input.tally import Tally
from gillie.hosted.claims import CALLED
from gillie.hosted.gateway.site import ROUTES
from gillie.hosted.options import Options
from gillie.hosted.worker import Worker
from gillie.routines.triggers import signatures
from scripts.engines import Postgres
from tests.support.bad_requests import ODD_TEXTS
from tests.support.gateway import ADDRESS, Visitor, new_gateway, person, signed
from tests.support.hosting import Hosting

# What each route reads from its form or its query, with a value that gets past the first check.
FIELDS = {
    "welcome": {"language": "en"},
    "sign_in": {"invitation": ""},
    "callback": {"state": "none", "code": "none", "iss": "none"},
    "sign_out": {"everywhere": ""},
    "say": {"text": "Hello", "key": ""},
    "answer": {"approval": "none", "answer": "approve"},
    "steer": {"task": "none", "text": "Hello", "cancel": ""},
    "audit": {"before": "5"},
    "join": {"code": "none"},
    "invite": {"kind": "phone"},
    "set_zone": {"zone": "UTC"},
    "erase": {"name": "nobody"},
}
HEADERS = ("cookie", "accept-language", "origin", "authorization", "content-type")
KEPT = "Must outlive it all"
BODIES = [
    *(each.encode(errors="surrogatepass") for each in ODD_TEXTS),
    *(b"[" * depth + b"]" * depth for depth in (*range(900, 1000, 5), 1_400, 9_000, 100_000)),
    *(b'{"a": "\\ud800", "b": NaN}', b"\xff\xfe\0", b"a" * 1_000_001),
]
CHARSETS = ("utf-16", "utf-7", "idna", "hex", "undefined", "unicode_escape", '"', "")


def figures(folder):
    with (
        contextlib.closing(Postgres()) as server,
        contextlib.closing(Hosting(folder, server.start().new_database())) as hosting,
    ):
        os.environ.update(hosting.variables)
        return asyncio.run(_gateway(hosting))


async def _gateway(hosting):
    tally, site = Tally("Gateway"), new_gateway(hosting)
    logging.getLogger("gillie").addHandler(_Faults(tally))
    working = asyncio.create_task(_work(hosting))
    ann = await person(site, "ann", dollars=1_000)
    bob = await person(site, "bob")
    await bob.post(f"{bob.home}/messages", text=KEPT)
    role, key = site.roles.add("support", "Answer.", ["ann"], 0.01), signatures.new_key()
    site.roles.set_webhook(role, key)

    for route in ROUTES:
        [method] = route.methods - {"HEAD"}
        parts = {"home": ann.id, "format": "csv", "name": "page.css", "token": "none"}
        parts = {name: parts[name] for name in route.param_convertors}
        for request in _odd_requests(parts, FIELDS.get(route.name, {})):
            await _note(tally, f"{method} {route.path}", _send(ann, method, route.path, *request), request)
            if not site.people.signed_in(ann.http.cookies.get("__Host-gillie-hosted-session", "")):
                await ann.accept(site.people.invite("ann", 1)[0])
    messages = [(body, "utf-8") for body in BODIES] + [(b"+2AA- \\ud800 \xe9", each) for each in CHARSETS]
    for number, (body, charset) in enumerate(messages):
        headers = signed(key, str(number), body) | {"content-type": f"text/plain; charset={charset}"}
        sending = Visitor(site).http.post(f"/hooks/{role}", content=body, headers=headers)
        await _note(tally, "POST /hooks/{home}", sending, (charset, len(body), body))
    if KEPT not in await bob.text(bob.home):
        tally.fault("In the end", "a message is lost")
    working.cancel()
    await asyncio.gather(working, return_exceptions=True)
    return list(tally.figures())


def _odd_requests(parts, fields):
    """The path's parts, the fields and the headers."""
    for odd in ODD_TEXTS:
        yield from ((parts | {name: odd}, fields, {}) for name in parts if odd.strip("."))
        yield from ((parts, fields | {name: odd}, {}) for name in fields)
    for odd in (b"", b"\xff;=,", b'__Host-gillie-hosted-session="\\377'):
        yield from ((parts, fields, {name: odd}) for name in HEADERS)
    yield parts, fields, {}


def _send(visitor, method, path, parts, fields, headers):
    path = path.format(**{name: quote(each, "", errors="surrogatepass") for name, each in parts.items()})
    written = urlencode({"csrf": visitor.csrf} | fields, errors="surrogatepass")
    if method == "GET":
        return visitor.get(f"{path}?{written}", headers=headers)
    return visitor.http.post(path, content=written, headers={"origin": ADDRESS} | headers)


async def _note(tally, name, sending, given):
    try:
        answer = await sending
    except Exception as error:  # in this process, what would be a 500 is raised
        tally.fault(name, type(error).__name__, given)
    else:
        tally.count(name, answer.status_code)
        tally.fault(name, answer.status_code >= 500 and f"status {answer.status_code}", given)


async def _work(hosting):
    """In Temporal's place."""
    worker = Worker(hosting.database, Options(hosting.relay.url, cache=hosting.folder / "cache"))
    while True:
        for (home,) in hosting.database.run(f"SELECT id FROM hosted.homes h WHERE {CALLED}"):
            await worker.advance(home)
        await asyncio.sleep(0.01)


class _Faults(logging.Handler):
    """An order that breaks in the worker comes back as a refusal, so only the log shows it."""

    def __init__(self, tally):
        super().__init__(logging.ERROR)
        self._tally = tally

    def emit(self, record):
        self._tally.fault("A worker", repr(record.exc_info and record.exc_info[1])[:200], record.getMessage())
