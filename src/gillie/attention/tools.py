"""The model's tools. It can read the brief and the ledger; only the owner settles their items."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from gillie.core.actions import Action, Risk
from gillie.core.handles import Context
from gillie.core.tools import Result, Tool, tool

if TYPE_CHECKING:
    from gillie.attention.service import Attention

MOST_LISTED = 50

_BRIEF = (
    r"(?:^|\b(?:my|the|todays|morning|daily|day) |['’]s )brief\b|\b(?:brief me|briefing|catch me up"
    r"|fill me in)\b|\bwhat (?:matters|needs me|did I miss)\b|\b(?:my attention|up to speed)\b"
    r"|^(?=.*\b(?:today|morning|daily|my day|the day)).*\b(?:run-?down|digest|overview|summary|lowdown"
    r"|round-?up|to know|I know|important|urgent|focus|priorit\w+)\b|简报|要紧"
)
_LEDGER = (
    r"\bowe[sd]?\b|\b(?:obligations?|commitments|promised|chasing me)\b|\bdid I promise\b"
    r"|\bwaiting(?: for| on| to|\?)|\b(?:need|want|expect)\w*\b.{0,25}\b(?:from|of) me\b"
    r"|\b(?:asked (?:me|of me)|(?:people|others) (?:have )?asked)\b|\bwho\b.{0,30}\b(?:reply|respond"
    r"|get back) to\b|\b(?:outstanding|open|unanswered) requests\b|答应|欠|等.{0,6}回复"
)
_HEADINGS = {
    "owe": "The owner was asked:",
    "promised": "The owner promised:",
    "waiting": "The owner waits for:",
}


def tools(attention: Callable[[], "Attention"]) -> list[Tool]:
    @tool(lambda context: Action(summary="Read today's brief", risk=Risk.READ), group="today", cues=_BRIEF)
    async def read_brief(context: Context) -> Result:
        """Read what needs the owner today, what is worth knowing, and the agenda."""
        from gillie.attention import brief, editions

        found = await attention().sources.freshen(*brief.KINDS)
        return attention().sources.answer(
            found, "\n".join(editions.lines(await attention().brief(), ids=True))
        )

    @tool(lambda context: Action(summary="List obligations", risk=Risk.READ), group="today", cues=_LEDGER)
    async def list_obligations(context: Context) -> Result:
        """List what the owner was asked for or promised, and what others owe the owner."""
        from gillie.attention import views

        found = await attention().sources.freshen("mail", "messages")
        made = await attention().brief()
        rows, lines = views.ledger(made, others=True), list[str]()
        for kind, heading in _HEADINGS.items():
            own = [f"- {views.line(each, ids=True)}" for each in rows if each["kind"] == kind]
            lines += [heading] * bool(own) + own[:MOST_LISTED] + ["- And more."] * (len(own) > MOST_LISTED)
        lines = [*(lines or ["None was found."]), *made.survey.notes, *made.survey.limits]
        return attention().sources.answer(found, "\n".join(lines))

    return [read_brief, list_obligations]
