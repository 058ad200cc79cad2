"""`gillie host doctor`: each part is really used, and none is merely looked up."""

import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

import httpx2

from gillie.core.errors import GillieError
from gillie.core.records import Json, new_id
from gillie.hosted.gateway.oidc import Provider
from gillie.hosted.gateway.roles import Roles
from gillie.hosted.homes import Homes
from gillie.hosted.options import PREFIX
from gillie.hosted.postgres import Postgres
from gillie.hosted.sandbox import Sandboxes
from gillie.wire.http import new_client


class _NotSet(GillieError):
    pass


async def examine(relay: str, sandboxes: str, issuer: str, patience: float) -> list[Json]:
    checks: dict[str, Callable[[], Awaitable[str]]] = {
        "relay": partial(_relay, relay),
        "sandboxes": partial(_sandboxes, sandboxes),
        "issuer": partial(_issuer, issuer),
    }
    with contextlib.ExitStack() as stack:
        try:
            homes = Homes(stack.enter_context(contextlib.closing(Postgres.from_environment())), patience)
        except GillieError as error:
            found = [{"check": "database", "state": "failed", "detail": str(error)}]
        else:
            found = [{"check": "database", "state": "ok", "detail": "It opens with this key."}]
            checks |= {"worker": partial(_worker, homes), "roles": partial(_roles, homes)}
        return found + [await _finding(name, check) for name, check in checks.items()]


async def _finding(name: str, check: Callable[[], Awaitable[str]]) -> Json:
    try:
        return {"check": name, "state": "ok", "detail": await check()}
    except GillieError as error:
        return {
            "check": name,
            "state": "off" if isinstance(error, _NotSet) else "failed",
            "detail": str(error),
        }


async def _relay(url: str) -> str:
    if not url:
        raise GillieError(f"No relay is named: set {PREFIX}RELAY, as for the workers.")
    try:
        async with new_client(url, timeout=15) as client:
            (await client.get(f"{url.rstrip('/')}/health")).raise_for_status()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise GillieError(
            f"{url} does not answer ({type(error).__name__}): start gillie relay serve."
        ) from None
    return f"{url} answers."


async def _worker(homes: Homes) -> str:
    home = homes.create()
    try:
        await homes.read(home, "wake")
    finally:
        homes.database.run("DELETE FROM hosted.homes WHERE id = %s", (home,))
    return "One opened a trial home, by way of Temporal."


async def _sandboxes(url: str) -> str:
    if not url:
        raise _NotSet("Homes have only their owners' devices as hands.")
    await Sandboxes(url).erase(new_id(20))  # which nobody has
    return f"{url} answers, and takes the token."


async def _issuer(issuer: str) -> str:
    if not issuer:
        raise _NotSet("People sign in by one-time links.")
    keys = await Provider(issuer, "", "").keys()
    return f"{issuer} answers. Signing keys: {len(keys.keys)}."


async def _roles(homes: Homes) -> str:
    if not (roles := Roles(homes).listed()):
        raise _NotSet("There is none.")
    faults = [f"{each['name']}: {each['trouble']}" for each in roles if each["trouble"]]
    faults += [
        f"{e['name']} has no approver: run gillie host role approvers." for e in roles if not e["approvers"]
    ]
    if faults:
        raise GillieError(" ".join(faults))
    return f"Mails and webhooks that wait: {sum(each['waiting'] for each in roles):,}."
