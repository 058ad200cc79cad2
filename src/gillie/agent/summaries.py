"""Shortening old turns into notes. The turns themselves stay in the journal."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gillie.agent import prompts
from gillie.agent.turns import Turn, clip
from gillie.core.errors import ContextOverflow, ModelError
from gillie.core.messages import Message, Model, Request

NOTES_SHARE = 0.1  # of the budget; a prompt may hold two sets of notes
LONGEST_NOTES = 2_000  # tokens
PIECE_SHARE = 0.45  # of the light model's window
MOST_HALVINGS = 4


async def summarise(model: Model, turns: Sequence[Turn], budget: int, like: Request) -> str:
    """Piece by piece, since the turns may be far more than fits. `like` gives the labels and the run."""
    said = (turn for turn in turns if not turn.recalled)  # a fact comes back by itself, and up to date
    left = "\n".join(
        line for turn in said for message in turn.shown(budget).messages for line in _lines(message)
    )
    notes, halvings = "", 0
    while left:
        window = await model.window("light", like.labels) >> halvings
        length = min(int(min(budget, window) * NOTES_SHARE), LONGEST_NOTES)
        piece = clip(left, int(window * PIECE_SHARE))
        question = Message(role="user", text=f"Notes so far:\n{notes or '(none)'}\n\nNew part:\n{piece}")
        system = prompts.SUMMARISE.format(words=length // 2)
        request = replace(like, system=system, messages=(question,), role="light", max_output=length)
        try:
            reply = await model.reply(request, lambda delta: None)
        except ContextOverflow:
            if (halvings := halvings + 1) > MOST_HALVINGS:
                raise
            continue
        if not (notes := clip(reply.message.text.strip(), length)):
            raise ModelError("The model wrote an empty summary: try again, or set another as models.light.")
        left = left[len(piece) :]
    return notes


def _lines(message: Message) -> Iterator[str]:
    if message.content:
        speaker = {"user": "Owner" if message.text else "System", "assistant": "Agent", "tool": "Tool result"}
        yield f"{speaker[message.role]}: {message.content}"
    for call in message.calls:
        yield f"Agent calls {call.name} {json.dumps(call.arguments, ensure_ascii=False)[:500]}"
