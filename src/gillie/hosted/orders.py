"""What can be asked of a home from outside. A crash can bring an order again, so each is safe to repeat."""

import json
import logging
import os
from collections.abc import Awaitable, Callable
from typing import Any

from gillie.agent.conversations import Run
from gillie.core.errors import GillieError, StorageError
from gillie.core.events import MAIN, OwnerMessage
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.desk import actions, approvals, devices, views, work
from gillie.devices.members import Kind
from gillie.hosted import trail
from gillie.hosted.brain import Brain
from gillie.hosted.duty import Duty

NAME = "brain"
SHOWN_RUNS = 20

log = logging.getLogger(__name__)


@frozen
class Order:
    brain: Brain
    id: str
    relay: str


async def say(order: Order, text: str, by: str, key: str = "", literal: bool = False) -> Json:
    return {"run": await actions.say(order.brain, MAIN, text, by, key=key or order.id, literal=literal)}


async def answer(order: Order, approval: str, approved: bool, by: str) -> Json:
    approvals.settle(order.brain, approval, approved, by=by)
    return {}


async def look(order: Order) -> Json:
    """The latest of the main conversation, oldest first, and all that waits for a yes."""
    brain = order.brain
    runs = reversed(brain.conversations.runs(MAIN, limit=SHOWN_RUNS))
    told = reversed(brain.conversations.told(MAIN, 0, 1 << 62, SHOWN_RUNS))
    return {
        "runs": [_run(brain, each) for each in runs],
        "told": [views.event(brain, each) for each in told if each.payload],
        "approvals": [views.approval(brain, each) for each in approvals.waiting(brain)],
        "devices": (await devices.listed(brain, look=False))["devices"],
        "spent": brain.spent_today(),
        "version": brain.claim.seq,
        "relay": order.relay,
    }


def _run(brain: Brain, run: Run) -> Json:
    events = brain.conversations.events(run)
    messages = (each.payload for each in events if isinstance(each.payload, OwnerMessage))
    said = [each.model_dump(include={"text", "by"}) for each in messages]
    return views.outcome(brain, run.id) | views.run(brain, run, events) | {"said": said}


async def agenda(order: Order) -> Json:
    """The work that is at home here."""
    brain = order.brain
    kinds = {"tasks": work.tasks(brain), "routines": work.routines(brain), "todos": work.todos(brain)}
    return {kind: [each for each in items if not each["home"]] for kind, items in kinds.items()}


async def steer(order: Order, task: str, text: str, by: str) -> Json:
    await order.brain.work.tasks.steer(task, text, key=order.id, by=by)
    return {}


async def cancel(order: Order, task: str) -> Json:
    await order.brain.work.tasks.cancel(task)
    return {}


async def audit(order: Order, after: int = 0, before: int = 0) -> Json:
    return trail.page(order.brain, after, before)


async def appoint(order: Order, name: str, instructions: str) -> Json:
    Duty(order.brain).appoint(name, instructions)
    return {}


async def wake(order: Order) -> Json:
    """Waking is all that it is for."""
    return {}


async def join(order: Order, code: str) -> Json:
    """Become one of the devices of whoever made the code."""
    me = await order.brain.devices.pairing.join(code, NAME, hosted_at=order.relay)
    return {"name": me.name}


async def found(order: Order) -> Json:
    """Open an account at the relay, for a home that has no computer of its own."""
    pairing, token = order.brain.devices.pairing, os.environ.get("GILLIE_RELAY_TOKEN", "")
    if order.brain.peers() is None:
        await pairing.have_account(order.relay, token, NAME, hosted=True)
    return {}


async def invite(order: Order, kind: Kind) -> Json:
    await found(order)
    made = await order.brain.devices.pairing.invite(kind=kind)
    seat = order.brain.devices.roster.me.seat  # which the device has to list, for approvals from here
    return {"code": made.code, "expires": views.iso(order.brain, made.expires), "brain": seat}


async def revoke(order: Order, name: str) -> Json:
    return {"name": (await order.brain.devices.pairing.revoke(name)).name}


ORDERS: dict[str, Callable[..., Awaitable[Json]]] = {
    each.__name__: each
    for each in (say, answer, look, agenda, steer, cancel, audit, appoint, wake, join, found, invite, revoke)
}


async def obey(order: Order, sealed: bytes) -> bytes:
    """`{result}`, or `{error}` with a sentence for whoever asked."""
    try:
        said: Any = json.loads(order.brain.claim.key.open(f"order {order.id}", sealed))
    except StorageError as error:  # or it would stand before all others for ever
        return json.dumps({"error": str(error)}).encode()
    try:
        outcome: Json = {"result": await ORDERS[said["what"]](order, **said["fields"])}
    except StorageError:
        raise
    except GillieError as error:
        outcome = {"error": str(error)}
    except Exception as error:
        log.exception("An order to home %s broke", order.brain.claim.home)
        outcome = {"error": f"Gillie broke on a fault of its own ({type(error).__name__}): please report it."}
    return json.dumps(outcome).encode()
