"""A feed's entries as plain text. feedparser reads the XML, and is given no entity to expand."""

import io
import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import feedparser  # type: ignore[import-untyped]

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import well_formed
from gillie.core.values import frozen
from gillie.core.words import brief
from gillie.sources.feeds.dates import moment
from gillie.text.decoding import decode
from gillie.text.parsers.page import text_of
from gillie.text.references import unescaped

MOST_BYTES = 20_000_000
MOST_ENTRIES = 5000
MOST_TAGS = 300_000  # in those entries, since each takes feedparser a while
LONGEST = 20_000  # characters of an entry's text

_ROOT = r"<(?:\w+:)?(?:rss|feed|RDF|entry|channel)[\s>]"
_START, _END = r"(?=<(?:\w+:)?(?:item|entry)[\s>])", r"</(?:\w+:)?(?:item|entry)\s*>"
_NO_FEED = "It is not RSS, Atom or JSON Feed"


class NoFeed(GillieError):
    """It is something else, such as a page."""


@frozen
class Entry:
    guid: str
    title: str
    link: str
    author: str
    made: float | None
    text: str


@dataclass
class Feed:
    title: str
    entries: list[Entry] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)  # each a place and a cause


def parse(data: bytes, base: str = "", charset: str = "") -> Feed:
    if len(data) > MOST_BYTES:
        raise TooLarge(f"It is larger than {MOST_BYTES // 10**6} MB.")
    text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]", "", decode(data, charset)).strip()
    feed = _json(text, base) if text[:1] in ("{", "[") else _xml(text, base)
    if not feed.entries and feed.faults:
        raise GillieError(feed.faults[0][1])
    return feed


def linked(data: bytes, base: str) -> list[str]:
    """The feeds that a page names, its main one first."""
    from lxml import etree  # type: ignore[import-untyped]

    root = etree.fromstring(data[:2_000_000] + b"<p>", etree.HTMLParser())
    if root is None:
        return []
    base = _link(base, root.xpath("string(//base/@href)")) or base
    links = (
        _link(base, each.get("href", ""))
        for each in root.iter("link")
        if {"alternate", "feed"} & set(each.get("rel", "").lower().split())
        and re.search("rss|atom|rdf|json|^text/xml", each.get("type", "").lower())
    )
    return sorted(filter(None, links), key=lambda link: "comments" in link or "wp-json" in link)


def _xml(text: str, base: str) -> Feed:
    root = re.search(_ROOT, text)
    if not root or re.search(r"(?i)<(?:html|opml)[\s>]", text[: root.start()]):
        is_list = "<opml" in text[:1000]
        raise NoFeed("It is a list of feeds (OPML): add each by its address." if is_list else f"{_NO_FEED}.")
    text = text[root.start() :]
    head, *pieces = re.split(_START, text, maxsplit=MOST_ENTRIES + 1)
    first, *sections = "".join([head, *pieces[:MOST_ENTRIES]]).split("<![CDATA[")
    if first.count("<") + sum(each.partition("]]>")[2].count("<") for each in sections) > MOST_TAGS:
        raise TooLarge(f"It has more than {MOST_TAGS:,} tags.")
    whole = _parsed(text, base) if len(pieces) <= MOST_ENTRIES else None
    if whole is not None and not whole.bozo:
        return Feed(_title(whole.feed), [_entry(each) for each in whole.entries])
    # Each by itself, or an unclosed tag in one would swallow the next.
    feed = Feed(_title(_parsed(head, base).get("feed", {})))
    opening = "".join(re.findall(f"{_ROOT[:-5]}[^<>]*>", head[:5000]))
    for number, piece in enumerate(pieces[:MOST_ENTRIES], 1):
        found = _parsed(opening + piece, base).entries
        entry = _entry(found[0]) if found else None
        if entry and (entry.title or entry.link):
            feed.entries.append(entry)
        if not (entry and re.search(_END, piece)) or piece.count("<![CDATA[") > piece.count("]]>"):
            feed.faults.append((f"entry {number}", "It is damaged or cut off."))
    if not feed.faults and len(pieces) <= MOST_ENTRIES and not re.search(f"</{_ROOT[1:]}", text[-5000:]):
        feed.faults.append(("its end", "The feed is cut off before its end."))
    return _counted(feed, len(pieces))


def _parsed(text: str, base: str) -> Any:
    headers = {"content-type": "application/xml; charset=utf-8", "content-location": base}
    data = io.BytesIO(re.sub("<!(?=ENTITY|DOCTYPE)", "&lt;!", text).encode(errors="replace"))
    try:
        return feedparser.parse(data, response_headers=headers, sanitize_html=False)
    except Exception:  # its lenient parser breaks on some references and declarations
        return feedparser.FeedParserDict(bozo=True, entries=[])


def _entry(entry: Any) -> Entry:
    bodies = [*entry.get("content", ()), entry.get("summary_detail") or {"value": entry.get("summary", "")}]
    text = max((_plain(body.get("value", ""), body.get("type", "html")) for body in bodies), key=len)
    links = [each.get("href", "") for each in entry.get("links", ()) if each.get("rel") == "alternate"]
    links += [entry.get("link", ""), *(each.get("href", "") for each in entry.get("links", ()))]
    dates = (moment(dict(entry).get(name) or "") for name in ("published", "updated", "created"))
    return Entry(
        entry.get("id", ""),
        _title(entry) or brief(text),
        next(filter(None, (_link("", each) for each in links)), ""),
        brief(unescaped(entry.get("author", "")), 200),
        next(filter(None, dates), None),
        text,
    )


def _title(holder: Any) -> str:
    title = holder.get("title", "")
    is_html = "html" in holder.get("title_detail", {}).get("type", "")
    # Many an unescaped title has a "<" that is no tag, as in Vec<T>.
    bare = re.sub(r"(?i)</?(?:a|b|i|em|strong|span|p|div|br|code|sup|sub|img)\b[^<>]*>", "", title[:5000])
    return brief(well_formed(unescaped(bare if is_html else title)), 300)


def _json(text: str, base: str) -> Feed:
    try:
        whole = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise GillieError(f"Its JSON is damaged or cut off{place}.") from None
    if not isinstance(whole, dict) or not isinstance(items := whole.get("items"), list):
        raise NoFeed(f"{_NO_FEED}: this JSON has no list of items.")
    feed = Feed(brief(unescaped(_string(whole, "title")), 300))
    for number, item in enumerate(items[:MOST_ENTRIES], 1):
        entry = _item(item, base or _string(whole, "feed_url"), _author(whole))
        if entry.title or entry.link:
            feed.entries.append(entry)
        else:
            feed.faults.append((f"entry {number}", "It has no title, text or link."))
    return _counted(feed, len(items))


def _item(item: Any, base: str, author: str) -> Entry:
    bodies = [_plain(_string(item, "content_html"), "html"), _plain(_string(item, "content_text"), "text")]
    text = max([*bodies, _plain(_string(item, "summary"), "text")], key=len)
    return Entry(
        _string(item, "id"),
        brief(unescaped(_string(item, "title")), 300) or brief(text),
        _link(base, _string(item, "url") or _string(item, "external_url")),
        _author(item) or author,
        moment(_string(item, "date_published")) or moment(_string(item, "date_modified")),
        text,
    )


def _author(holder: Any) -> str:
    authors = (holder.get("authors") or holder.get("author")) if isinstance(holder, dict) else None
    names = (_string(each, "name") for each in (authors if isinstance(authors, list) else [authors]))
    return brief(", ".join(filter(None, names)), 200)


def _string(holder: Any, name: str) -> str:
    value = holder.get(name) if isinstance(holder, dict) else None
    return well_formed(str(value)) if isinstance(value, str | int) else ""


def _counted(feed: Feed, count: int) -> Feed:
    if count > MOST_ENTRIES:
        feed.faults.append(("its end", f"Only its first {MOST_ENTRIES:,} entries are read."))
    return feed


def _plain(text: str, kind: str) -> str:
    return well_formed(text_of(text[: LONGEST * 20]) if "html" in kind else text.strip())[:LONGEST]


def _link(base: str, target: str) -> str:
    try:
        link = urljoin(base, target.strip()) if target.strip() else ""
    except ValueError:
        return ""
    return re.sub(r"\s", "%20", well_formed(link[:2000])) if re.match("(?i)https?://", link) else ""
