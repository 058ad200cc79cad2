"""`search_feeds` and `read_entry`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from gillie.core.actions import Action, Risk
from gillie.core.handles import Context
from gillie.core.tools import Result, Tool, tool
from gillie.core.words import brief

if TYPE_CHECKING:
    from gillie.sources.service import Sources

MOST_SHOWN = 15

_CUES = (
    r"\b(?:feeds|(?:my|the|that|news) ?feed|rss|headlines?|news(?! from)|newspapers?|the papers|blogs?"
    r"|podcasts?)\b|\b(?:any|new|latest|recent) (?:articles?|stories|posts)\b"
    r"|\bthe latest (?:on|about|with)\b|订阅源|新闻|博客|播客"
)


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    @tool(lambda context, **_: Action(summary="Look in the feeds", risk=Risk.READ), group="feeds", cues=_CUES)
    async def search_feeds(context: Context, query: str = "", when: str = "") -> Result:
        """List the news in the owner's feeds. query: a word to look for, or nothing for the newest.
        when: such as "today"."""
        from gillie.sources import searching
        from gillie.sources.feeds import reading

        period = searching.period(sources(), when)
        feeds = await sources().freshen("feed")
        found = reading.search(sources(), query, period=period, limit=MOST_SHOWN + 1)
        lines = [
            f"{each.id} {searching.shown(sources(), each.made)} {brief(each.feed, 40)}: "
            f"{brief(each.title, 150)} | {searching.excerpt(each.text, query, 120)}".removesuffix(" | ")
            for each in found[:MOST_SHOWN]
        ]
        lines += ["[There are older ones.]"] * (len(found) > MOST_SHOWN)
        return sources().answer(feeds, "\n".join(lines) or "No entry matches.")

    @tool(
        lambda context, **_: Action(summary="Read an entry of a feed", risk=Risk.READ),
        group="feeds",
        cues=r"\bentry-\w{8}\b",
    )
    async def read_entry(context: Context, id: str) -> Result:  # noqa: A002
        """Read one entry of a feed, by its id."""
        from gillie.sources import searching
        from gillie.sources.feeds import reading

        entry = reading.get(sources(), id)
        about = (entry.feed, entry.author, searching.shown(sources(), entry.made), entry.link)
        text = f"{entry.title}\n{' | '.join(filter(None, about))}\n{entry.text}"
        return sources().answer([sources().get(entry.source)], text)

    return [search_feeds, read_entry]
