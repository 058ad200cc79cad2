"""`list_sources` and `read_source`. No tool adds, changes or removes a source."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE
from gillie.core.tools import Result, Tool, tool
from gillie.core.words import brief

if TYPE_CHECKING:
    from gillie.sources.command.reading import Observation
    from gillie.sources.service import Sources

MOST_SHOWN = 20
ROOM = 8_000  # characters that the shown items share

_LISTING = (
    r"\b(?:sources|connections|connected|integrations|linked|hooked up|plugged in|sync(?:ed|ing)?)\b"
    r"|\byou (?:have |got )?access\b|\b(?:accounts|services|data)\b.{0,30}\b(?:set up|added|given you"
    r"|you (?:see|read))\b|数据源|同步|已连接"
)
_READING = r"\b(?:source|command sources|my (?:script|program))\b|数据源|脚本"


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    def listing(context: Context) -> Action:
        return Action(summary="List the sources", risk=Risk.READ)

    def reading(context: Context, query: str = "", name: str = "") -> Action:
        summary = f"Read {brief(name) or 'the command sources'}" + f" for “{brief(query)}”" * bool(query)
        return Action(summary=summary, risk=Risk.READ, effects=(Effect(kind=Kind.READ, target="command:/"),))

    @tool(listing, group="sources", cues=_LISTING)
    async def list_sources(context: Context) -> Result:
        """List what is connected, such as mail and calendars, and whether each works."""
        from gillie.sources.command.reading import labels_of

        statuses, lines = [sources().status(each) for each in sources().all()], []
        for status in statuses:
            source = status.source
            line = f"{source.name}: {source.kind}, {status.state}, {status.items:,} items"
            line += f" as of {_time(status.as_of, sources().zone())}" if status.as_of else ""
            # A cause may name a medical document.
            cause = status.detail * (source.kind != "health")
            lines.append(f"{line}, {'writable' if source.writable else 'read-only'}. {cause}".strip())
        quoted = [each.source for each in statuses if each.detail and each.source.kind != "health"]
        nothing = "Nothing is connected. The owner can connect sources under Settings, Connections."
        return Result("\n".join(lines) or nothing, labels_of(sources(), quoted) if quoted else PRIVATE)

    @tool(reading, group="sources", cues=_READING)
    async def read_source(context: Context, query: str = "", name: str = "") -> Result:
        """Read what the owner's programs and plugins report. query: words to look for. name: one source."""
        from gillie.sources.command.reading import labels_of, search
        from gillie.sources.contract import REPORTING

        found = await sources().freshen(*REPORTING)
        if not (among := [each for each in found if name.strip().casefold() in ("", each.name.casefold())]):
            raise ToolError(f"The command sources are: {', '.join(each.name for each in found)}.")
        items = search(sources(), among, query, MOST_SHOWN + 1)
        lines = [_line(each, sources().zone(), ROOM // len(items)) for each in items[:MOST_SHOWN]]
        lines += ["There are older ones: narrow it with query."] * (len(items) > MOST_SHOWN)
        return sources().answer(among, "\n".join(lines) or "Nothing was found.", labels_of(sources(), among))

    return [list_sources, read_source]


def _line(each: "Observation", zone: ZoneInfo, room: int) -> str:
    time = f"seen {_time(each.seen, zone)}" if each.made is None else _time(each.made, zone)
    fields = json.dumps(each.fields, ensure_ascii=False) if each.fields else ""
    parts = (brief(each.title, 200), brief(each.text, room), brief(fields, room))
    return f"{each.source}, {time}: {' | '.join(filter(None, parts))}"


def _time(seconds: float, zone: ZoneInfo) -> str:
    return f"{datetime.fromtimestamp(seconds, zone):%Y-%m-%d %H:%M}"
