"""The `web_search` tool."""

import re
from collections.abc import Callable

from gillie.core.actions import Action, Effect, Kind, Origin, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import UNTRUSTED
from gillie.core.settings import Settings
from gillie.core.tools import Result, Tool, tool
from gillie.core.words import brief
from gillie.hands.web.fetch import page_text
from gillie.hands.web.providers import PROVIDERS, Hit, search_url

LONGEST_QUERY = 400
MOST_RESULTS = 8


def search_tool(settings: Callable[[], Settings]) -> Tool:
    def describe(context: Context, query: str) -> Action:
        chosen, query = settings().search, _tidy(query)
        return Action(
            summary=f"Search {PROVIDERS[chosen.provider].name} for “{query}”",
            risk=Risk.READ,
            # The model wrote the query, but the owner chose who gets it.
            effects=(Effect(kind=Kind.FETCH, target=search_url(chosen, query), origin=Origin.OWNER),),
        )

    @tool(describe)
    async def web_search(context: Context, query: str) -> Result:
        """Search the web. Gives titles, links and snippets."""
        chosen = settings().search
        provider = PROVIDERS[chosen.provider]
        page = await context.net.get(
            search_url(chosen, _tidy(query)),
            headers={"Accept": provider.accept},
            secret_headers=provider.secret_headers,
            limit=2_000_000,
        )
        return _result(provider.read(page.status, page_text(page)))

    return web_search


def _tidy(query: str) -> str:
    query = " ".join(query.split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise ToolError(f"Give a few words to search for, at most {LONGEST_QUERY} characters.")
    # On both keyless providers, "!name" or a leading "\" sends the query on to another site.
    return re.sub(r"(?<!\S)[!\\]+(?=\S)|(?<=\w)!+(?!\S)", "", query)


def _result(hits: list[Hit]) -> Result:
    by_link: dict[str, Hit] = {}
    for hit in hits:
        if re.fullmatch(r"https?://\S+", hit.url) and hit.url.isprintable() and len(by_link) < MOST_RESULTS:
            by_link.setdefault(hit.url, hit)
    entries = [
        f"{number}. {_line(hit.title, 150)}\n{hit.url}\n{_line(hit.snippet, 400)}".strip()
        for number, hit in enumerate(by_link.values(), 1)
    ]
    return Result(
        "\n\n".join(entries) or "No results. Try fewer or other words.", UNTRUSTED, links=tuple(by_link)
    )


def _line(text: str, longest: int) -> str:
    return brief(text.encode(errors="replace").decode(), longest)
