"""Showing again what a model saw. Requests are not stored, since the events are enough to rebuild them."""

from gillie.agent.context import history
from gillie.agent.thread import Thread
from gillie.core.errors import NotFound
from gillie.core.events import ModelReplied, PromptSet
from gillie.core.messages import Request
from gillie.journal.store import Journal


def request_before(journal: Journal, event_id: str) -> Request:
    event = journal.find(event_id)
    if event is None or not isinstance(reply := event.payload, ModelReplied):
        raise NotFound(f"Event {event_id} is not a model's reply: pick one from a run's steps.")
    thread = Thread(journal, event.conversation, until=event.position - 1)
    heard = [turn for turn in thread.inbox if turn.event in reply.heard]
    start = journal.find(reply.prompt)
    prompt = (
        start.payload if start and isinstance(start.payload, PromptSet) else PromptSet(system="", tools=())
    )
    return Request(prompt.system, history((*thread.turns, *heard), reply.budget), prompt.tools)
