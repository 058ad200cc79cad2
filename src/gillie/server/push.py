"""Web Push: a browser's own subscription, and approvals in a chat that nobody is looking at."""

import re

from starlette.requests import Request

from gillie.agent.digest import Digest
from gillie.app import App
from gillie.core.charters import whole
from gillie.core.clients import is_client
from gillie.core.errors import GillieError
from gillie.core.records import Json
from gillie.core.work import is_work
from gillie.desk import approvals
from gillie.outbox.subscriptions import Subscription, signed_in_with
from gillie.sentinel.approvals import Approval
from gillie.server.routing import Routes, body
from gillie.server.tokens import read_token

UNANSWERED_SECONDS = 20

routes = Routes()


def _holder(app: App, request: Request) -> str:
    if not re.fullmatch(r"[0-9a-z]{8,64}", name := str(request.path_params["id"])):
        raise GillieError("A browser's id has 8 to 64 small letters and digits: see docs/api.md.")
    return signed_in_with(read_token(app.home)) + name


@routes.add("PUT", "/api/push/{id}")
async def subscribe(app: App, request: Request) -> Json:
    app.outbox.subscriptions.put(_holder(app, request), await body(request, Subscription))
    return {}


@routes.add("DELETE", "/api/push/{id}")
async def unsubscribe(app: App, request: Request) -> Json:
    app.outbox.subscriptions.remove(_holder(app, request))
    return {}


class Unanswered:
    """Routines, tasks and other agents say at once that they wait. A chat has its card, so it only pushes."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._since: dict[str, float] = {}

    async def tend(self) -> None:
        app, now = self._app, self._app.journal.now()
        waiting = list(filter(self._is_mine, approvals.waiting(app)))
        self._since = {each.asked.id: self._since.get(each.asked.id, now) for each in waiting}
        for run, last in {each.run: each.asked.id for each in waiting}.items():
            key = f"question {last}"
            if now - self._since[last] < UNANSWERED_SECONDS or app.outbox.has(key):
                continue
            # Not held over quiet hours, by whose end it may have been answered.
            if app.outbox.subscriptions.any() and not app.outbox.is_quiet():
                self._push(run, [each for each in waiting if each.run == run], key)

    def _is_mine(self, approval: Approval) -> bool:
        """Another device's is pushed by the one whose run called it, since hands cannot push."""
        if approval.device:
            run = self._app.conversations.find_run(approval.run)
            return bool(run and run.here)
        return not (is_work(whole(approval.conversation)) or is_client(approval.conversation))

    def _push(self, run: str, waiting: list[Approval], key: str) -> None:
        app = self._app
        digest = Digest(app.conversations, app.conversations.run(run))
        conversation = whole(digest.run.conversation)
        # What labels another device's request has is not known here, so its words stay out.
        lines = (f"On {each.device}." if each.device else each.asked.action.summary for each in waiting)
        app.outbox.post(
            "question",
            f"{app.memory.facts.name() or 'Gillie'} waits for your yes",
            "\n".join(dict.fromkeys(lines)),
            key=key,
            about=conversation if is_work(conversation) else "",
            conversation=conversation,
            labels=digest.labels,
            sources=digest.sources,
            only="push",
        )
