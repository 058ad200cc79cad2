"""What each search provider is asked, and how its answer is read."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, NamedTuple
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit

from gillie.core.errors import ToolError
from gillie.core.settings import SearchSettings
from gillie.core.values import frozen
from gillie.text.references import unescaped

BRAVE_KEY = "BRAVE_API_KEY"
_OTHER = "the owner can choose another provider with search.provider in the settings."


class Hit(NamedTuple):
    title: str
    url: str
    snippet: str


@frozen
class Provider:
    name: str
    url: str
    read: Callable[[int, str], list[Hit]]  # from a status and a body; raises ToolError for a refusal
    parameters: Mapping[str, str] = field(default_factory=dict)
    accept: str = "application/json"
    secret_headers: Mapping[str, str] = field(default_factory=dict)


def search_url(settings: SearchSettings, query: str) -> str:
    provider = PROVIDERS[settings.provider]
    try:
        parts = urlsplit(settings.url.strip() or provider.url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise ToolError(f"{provider.name} has no address: set search.url to one that starts with https://.")
    if settings.provider == "searxng":
        parts = parts._replace(path=parts.path.rstrip("/").removesuffix("/search") + "/search")
    parameters = {**dict(parse_qsl(parts.query)), "q": query, **provider.parameters}
    return parts._replace(query=urlencode(parameters, errors="replace"), fragment="").geturl()


def _duckduckgo(status: int, body: str) -> list[Hit]:
    # Each result starts at its title's link, and its snippet follows.
    _, *found = re.split(r"""(<a\s[^<>]*\bclass=["'][^<>"']*\bresult__a\b[^<>]*>)""", body)
    if not found and (status in (202, 403, 429) or "anomaly-modal" in body or "challenge-form" in body):
        raise ToolError(f"DuckDuckGo took this search for a bot's. Try again in some minutes, or {_OTHER}")
    _check_status("DuckDuckGo", status)
    if not found and "no-results" not in body:
        raise _unreadable("DuckDuckGo")
    hits = []
    for link, rest in zip(found[::2], found[1::2], strict=True):
        href = re.search(r"""\bhref=["']([^"']*)""", link)
        snippet = re.search(r"\bresult__snippet\b[^<>]*>(.*?)</(?:a|div|td)>", rest[:5000], re.DOTALL)
        url = _unwrap(unescaped(href[1])) if href else ""
        hits.append(Hit(_plain(rest.partition("</a>")[0]), url, _plain(snippet[1]) if snippet else ""))
    return hits


def _unwrap(href: str) -> str:
    """Where a link that goes by way of DuckDuckGo leads. An advertisement leads nowhere."""
    if re.match(r"(?:(?:https?:)?//(?:\w+\.)?duckduckgo\.com)?/l/\?", href):
        href = parse_qs(href.partition("?")[2]).get("uddg", [""])[0]
    return "" if "duckduckgo.com/y.js" in href else href


def _searxng(status: int, body: str) -> list[Hit]:
    if status == 403:
        raise ToolError(
            "SearXNG refuses JSON. The owner must add json to search.formats in its settings.yml."
        )
    _check_status("SearXNG", status)
    answer = _object("SearXNG", body)
    hits = _hits("SearXNG", answer.get("results"), "content")
    if not hits and answer.get("unresponsive_engines"):
        raise ToolError("SearXNG found nothing, but some of its engines did not answer. Try again later.")
    return hits


def _brave(status: int, body: str) -> list[Hit]:
    if status in (401, 403) or (status == 422 and "SUBSCRIPTION_TOKEN_INVALID" in body):
        raise ToolError(f"Brave refused its key. The owner can store a valid one: {brave_key_command()}")
    _check_status("Brave", status)
    answer = _object("Brave", body)
    web = answer.get("web")
    if web is None and answer.get("type") == "search":
        return []
    hits = _hits("Brave", web.get("results") if isinstance(web, dict) else None, "description")
    return [Hit(_plain(hit.title), hit.url, _plain(hit.snippet)) for hit in hits]


def brave_key_command(host: str = "api.search.brave.com") -> str:
    return f"gillie secret set {BRAVE_KEY} --host {host}"


def _check_status(name: str, status: int) -> None:
    if status in (402, 429):
        raise ToolError(f"{name} allows no more searches for now. Try again later, or {_OTHER}")
    if status != 200:
        raise ToolError(f"{name} answered HTTP {status}. Try again later, or {_OTHER}")


def _object(name: str, body: str) -> dict[str, Any]:
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise _unreadable(name)
    return answer


def _hits(name: str, results: object, snippet: str) -> list[Hit]:
    if not isinstance(results, list):
        raise _unreadable(name)
    fields = ("title", "url", snippet)
    return [Hit(*(str(each.get(key) or "") for key in fields)) for each in results if isinstance(each, dict)]


def _unreadable(name: str) -> ToolError:
    return ToolError(f"{name} did not answer with a list of results. Try again later, or {_OTHER}")


def _plain(markup: str) -> str:
    return unescaped(re.sub(r"</?[A-Za-z][^<>]*>", "", markup))


PROVIDERS = {
    "duckduckgo": Provider(
        "DuckDuckGo", "https://html.duckduckgo.com/html/", _duckduckgo, accept="text/html"
    ),
    "searxng": Provider("SearXNG", "", _searxng, {"format": "json"}),
    "brave": Provider(
        "Brave",
        "https://api.search.brave.com/res/v1/web/search",
        _brave,
        secret_headers={"X-Subscription-Token": BRAVE_KEY},
    ),
}
