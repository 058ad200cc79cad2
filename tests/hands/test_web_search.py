"""Each provider against a stand-in that answers in its format."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from gillie.core.actions import Kind, Origin
from gillie.core.errors import ToolError
from gillie.core.labels import UNTRUSTED
from gillie.core.settings import SearchSettings, Settings

LINK = "https://tea.example/a?b=1&c=%20"
ANSWERS = {
    "duckduckgo": """
        <div class="result result--ad"><a class="result__a" href="https://duckduckgo.com/y.js?ad=1">Buy</a>
        <a class="result__snippet" href="#">An advertisement</a></div>
        <div class="result web-result"><h2 class="result__title"><a rel="nofollow" class="result__a"
        href="//duckduckgo.com/l/?uddg=https%3A%2F%2Ftea.example%2Fa%3Fb%3D1%26c%3D%2520&amp;rut=1">Tea &amp;
        <b>milk</b></a></h2><a class="result__snippet" href="#">It&#x27;s <b>hot</b></a></div>
        <div class="result"><a class="result__a" href="javascript:void(0)">No link</a></div>
        <div class="result"><a href="https://b.example/" class="result__a">Second</a></div>""",
    "searxng": json.dumps(
        {
            "results": [
                {"title": "Tea & milk", "url": LINK, "content": "It's hot"},
                {"title": "Again", "url": LINK},
                {"title": "Second", "url": "https://b.example/", "content": None},
            ]
        }
    ),
    "brave": json.dumps(
        {
            "type": "search",
            "web": {
                "results": [
                    {"title": "Tea & milk", "url": LINK, "description": "It&#x27;s <strong>hot</strong>"},
                    {"title": "Second", "url": "https://b.example/"},
                ]
            },
        }
    ),
}


@pytest.fixture
def answer(hands, site):
    def set_up(provider, body, status=200):
        url = site.offer(body, path="/search", status=status)
        hands.settings = Settings(search=SearchSettings(provider=provider, url=url))
        hands.vault.set("BRAVE_API_KEY", "planted", "127.0.0.1")

    return set_up


@pytest.mark.parametrize("provider", ANSWERS)
async def test_results_come_with_their_links(hands, site, answer, provider):
    answer(provider, ANSWERS[provider])
    (effect,) = hands.describe("web_search", query="tea & 茶 #1").effects
    result = await hands.call("web_search", query="tea & 茶 #1")
    assert result.text == f"1. Tea & milk\n{LINK}\nIt's hot\n\n2. Second\nhttps://b.example/"
    assert (result.links, result.labels) == ((LINK, "https://b.example/"), UNTRUSTED)
    ((path, headers),) = site.requests
    assert (effect.kind, effect.target, effect.origin) == (Kind.FETCH, site.url + path, Origin.OWNER)
    assert parse_qs(urlsplit(path).query)["q"] == ["tea & 茶 #1"]
    assert headers["X-Subscription-Token"] == ("planted" if provider == "brave" else None)


@pytest.mark.parametrize(
    ("settings", "target"),
    [
        ({}, "https://html.duckduckgo.com/html/?q=tea"),
        ({"provider": "brave"}, "https://api.search.brave.com/res/v1/web/search?q=tea"),
        (
            {"provider": "searxng", "url": "https://s.example/x/"},
            "https://s.example/x/search?q=tea&format=json",
        ),
    ],
)
@pytest.mark.parametrize("query", ["tea", "!tea", "\\tea", " tea! "])
def test_the_query_goes_to_the_chosen_provider_alone(hands, settings, target, query):
    hands.settings = Settings(search=SearchSettings(**settings))
    assert hands.describe("web_search", query=query).effects[0].target == target


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("duckduckgo", '<div class="no-results">No results.</div>'),
        ("searxng", '{"results": [], "unresponsive_engines": []}'),
        ("brave", '{"type": "search"}'),
    ],
)
async def test_no_results_is_an_answer(hands, answer, provider, body):
    answer(provider, body)
    assert (await hands.call("web_search", query="tea")).text.startswith("No results")


@pytest.mark.parametrize(
    ("provider", "status", "body", "message"),
    [
        ("duckduckgo", 202, "", "bot.*search.provider"),
        ("duckduckgo", 200, '<div class="anomaly-modal__title">', "bot.*search.provider"),
        ("duckduckgo", 200, "<p>Sign in to this network</p>", "not answer with a list"),
        ("duckduckgo", 503, "", "HTTP 503"),
        ("searxng", 403, "", "search.formats"),
        ("searxng", 200, "<html>", "not answer with a list"),
        ("searxng", 200, '{"results": [], "unresponsive_engines": [["a", "timeout"]]}', "did not answer"),
        ("brave", 422, '{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}', "secret set BRAVE_API_KEY"),
        ("brave", 429, "", "no more searches"),
        ("brave", 200, '{"web": 1}', "not answer with a list"),
    ],
)
async def test_a_refusal_is_never_taken_for_no_results(hands, answer, provider, status, body, message):
    answer(provider, body, status)
    with pytest.raises(ToolError, match=message):
        await hands.call("web_search", query="tea")


@pytest.mark.parametrize("query", [" ", "word " * 100])
def test_an_empty_or_huge_query_is_refused(hands, query):
    with pytest.raises(ToolError, match="a few words"):
        hands.describe("web_search", query=query)
