"""schemathesis makes requests that fit each server's own description, and requests that do not."""

import asyncio
import contextlib
import itertools
import re
import time
from unittest import SkipTest
from urllib.parse import quote, unquote

import httpx2
import hypothesis
import requests
import schemathesis
from hypothesis.errors import Unsatisfiable

from bench.bad_input.tally import Tally
from gillie.wire import sealing
from gillie.wire.relay import Relay
from tests.support import bad_requests
from tests.support.product import Gillie
from tests.support.relay import Member, running_relay
from tests.support.scripted import Scripted

PATIENCE_SECONDS = 120  # after which a request counts as a hang
_A_PROCESS_EACH = re.compile(r"(POST|PUT|PATCH) /api/(sources|imports)(/upload|/\{name\}(/file|/login)?)?")


class Sender(Tally):
    def __init__(self, server):
        super().__init__(server)
        self._session = requests.Session()
        self._session.trust_env = False

    def send(self, name, case, **options):
        given = (case.path_parameters, case.query, case.headers, case.body)
        try:
            answer = case.call(
                session=self._session, timeout=PATIENCE_SECONDS, allow_redirects=False, **options
            )
        except (
            requests.Timeout,
            requests.ConnectionError,
            requests.exceptions.ChunkedEncodingError,
        ) as error:
            self.fault(name, type(error).__name__, given)
        else:
            self.take(name, answer, given)


def cases(schema, name, examples, seed):
    method, path = name.split()
    operation, found = schema[path][method], []
    for mode in schemathesis.GenerationMode:

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            found.append(case)

        if mode is schemathesis.GenerationMode.POSITIVE or _takes_something(operation.definition.raw):
            with contextlib.suppress(Unsatisfiable, SkipTest):  # any text is a right value for some
                collect()
    return found


def _takes_something(operation):
    body = "application/json" in operation.get("requestBody", {}).get("content", {})
    return body or any(each["schema"]["type"] != "string" for each in operation.get("parameters", ()))


def _loaded(description):
    """Without its security, for which schemathesis would make up credentials."""
    for operation in itertools.chain.from_iterable(map(dict.values, description["paths"].values())):
        operation["security"] = []
    return schemathesis.openapi.from_dict(description)


@contextlib.contextmanager
def _home(folder):
    model = Scripted()
    gillie = Gillie(folder, model.url)
    try:
        yield gillie, bad_requests.Fence(model.url, folder / "given")
    finally:
        gillie.close()
        model.close()


def daemon(folder, examples, seed):
    with _home(folder) as (gillie, fence):
        yield from _daemon(gillie, fence, examples, seed)


def odd(folder, examples, seed):
    """Random requests seldom get past a route's first check. These are right but for one value."""
    with _home(folder) as (gillie, fence):
        yield from asyncio.run(_odd(gillie.serve(), fence))


async def _odd(running, fence):
    tally, ids = Tally("Odd values"), await _furnished(_client(running))
    async with _client(running) as http:
        description = (await http.get("/api/openapi.json")).json()
        for name, operation in sorted(bad_requests.operations(description), key=lambda each: _turn(each[0])):
            if _A_PROCESS_EACH.fullmatch(name):
                continue
            for request in bad_requests.odd_requests(description, name, operation, ids):
                try:
                    tally.take(name, await bad_requests.send(http, fence, name, *request), request)
                except httpx2.TransportError as error:
                    tally.fault(name, type(error).__name__, request)
    return list(tally.figures())


def _turn(name):
    """Pages are read once everything has been written, and things are deleted last."""
    return name.startswith("DELETE"), name.startswith("GET"), name == "PATCH /api/settings"


def _client(running):
    return httpx2.AsyncClient(
        base_url=running.url, headers=running.http.headers, trust_env=False, timeout=PATIENCE_SECONDS
    )


async def _furnished(http):
    async with http:
        await bad_requests.connect(http)
        return await bad_requests.furnish(http)


def _daemon(gillie, fence, examples, seed):
    running, tally = gillie.serve(), Sender("Daemon")
    headers = {"Authorization": f"Bearer {running.token}"}
    running.http.timeout = PATIENCE_SECONDS
    ids = asyncio.run(_furnished(_client(running)))
    kept = running.http.post("/api/todos", json={"text": "Must outlive it all"}).json()
    description = running.get("/api/openapi.json")
    schema = _loaded(description)
    for name in sorted(dict(bad_requests.operations(description)), key=_turn):
        for number, case in enumerate(cases(schema, name, examples, seed)):
            known = bad_requests.known_parts(name, ids) if number % 3 else {}
            case.path_parameters = {
                key: quote(fence.around("", unquote(str(each))), safe="").replace(".", "_") or "_"
                for key, each in (case.path_parameters or {}).items()
            } | known
            case.query, case.body = fence.around("", case.query), fence.around(name, case.body)
            tally.send(name, case, base_url=running.url, headers=headers)
    running.kill()
    if kept["id"] not in gillie.serve().http.get("/api/todos", timeout=PATIENCE_SECONDS).text:
        tally.fault("After a restart", "a to-do is lost")
    if (verified := gillie.run("log", "--verify", timeout=600)).returncode:
        tally.fault("After a restart", verified.stdout + verified.stderr)
    yield from tally.figures()


def relay(folder, examples, seed):
    model = Scripted()
    lending = ("--lend-url", model.url, "--lend-models", "scripted", "--lend-tokens", 10**11)
    try:
        with running_relay(folder, "--address-rate", 0, "--accounts", 10**6, *lending) as running:
            yield from asyncio.run(_relay(running, examples, seed))
    finally:
        model.close()


async def _relay(running, examples, seed):
    client, tally = Relay(running.url, time.time), Sender("Relay")
    operator = {"Authorization": f"Bearer {running.token}"}
    bystander = await Member(client).sign_up()
    await bystander.send(bystander, b"must outlive it all")
    description = httpx2.get(f"{running.url}/openapi.json", headers=operator, trust_env=False).json()
    names = {
        f"{method.upper()} {path}": next(iter(operation["security"]), {})
        for path, methods in description["paths"].items()
        for method, operation in methods.items()
    }
    schema = _loaded(description)
    for name, security in names.items():
        for number, case in enumerate(cases(schema, name, 10 * examples, seed)):
            member = await Member(client).sign_up()  # a new one, since the request may close its account
            await member.send(member, b"so that no poll waits")
            if number % 2:
                _aim(case.body, member)
            if "signature" in security:
                options = {"auth": await _signer(name.split()[1], case.body, member)}
            elif "loan" in security:
                options = {"headers": {"Authorization": f"Bearer {(await member.ask('lend'))['token']}"}}
            else:
                options = {"headers": operator}
            tally.send(name, case, base_url=running.url, **options)
    if await bystander.bodies() != [b"must outlive it all"]:
        tally.fault("In the end", "a letter is lost")
    await client.close()
    return list(tally.figures())


def _aim(body, member):
    """At a seat and a model that exist."""
    for each in body if isinstance(body, list) else body.values() if isinstance(body, dict) else ():
        _aim(each, member)
    if isinstance(body, dict):
        real = {"to": member.seat, "seat": member.seat, "model": "scripted"}
        body |= {name: value for name, value in real.items() if name in body}


async def _signer(path, body, member):
    seat, key = member.seat, member.key
    if path in ("/v1/signup", "/v1/join"):
        new = await member.reserve() if path == "/v1/join" else Member(member.client)
        seat, key = new.seat, new.invitation
        if isinstance(body, dict) and isinstance(body.get("invite"), str) and len(body["invite"]) == 43:
            body["invite"] = new.invite  # the signature is checked against this very field

    def sign(request):
        sent, now = request.body or b"", int(time.time())
        text = sealing.request_text("POST", path, seat, now, sent.encode() if isinstance(sent, str) else sent)
        request.headers["Authorization"] = (
            f"Gillie {seat}.{now}.{sealing.text(sealing.sign(key, 'request', text))}"
        )
        return request

    return sign
