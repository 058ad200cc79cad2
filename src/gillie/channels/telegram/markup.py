"""Markdown as the few HTML tags that Telegram takes."""

from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_STYLES = {"strong": "b", "em": "i", "s": "s"}
_LINKED = ("https://", "http://", "mailto:")  # a tg: link could ping someone, or open a dialog of the app's


def units(text: str) -> int:
    """Telegram counts in UTF-16, where most emoji are two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def as_html(text: str) -> str:
    page = _Page()
    for token in _markdown().parse(text):
        page.add(token)
    return "".join(page.pieces)


class _Page:
    """Telegram has no headings, lists or tables, and no quotation within another."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._gap = ""  # before whatever is written next
        self._lists = self._quotes = 0

    def add(self, token: "Token") -> None:
        match token.type:
            case "inline":
                self._write("".join(_inline(token.children or ())))
            case "fence" | "code_block":
                self._write(_code(token), "\n\n")
            case "hr":
                self._write("———", "\n\n")
            case "heading_open" | "th_open":
                self._write("<b>")
            case "heading_close" | "th_close":
                self._write("</b>", "\n\n" if token.type == "heading_close" else " | ")
            case "td_close":
                self._gap = " | "
            case "tr_close" | "table_close" | "paragraph_close":
                self._gap = "\n" if token.hidden or token.type == "tr_close" else "\n\n"
            case "list_item_open":
                mark = f"{token.info}." if token.info else "•"
                self._write(f"{'   ' * (self._lists - 1)}{mark} ")
            case "list_item_close":
                self._gap = self._gap or "\n"
            case _:
                self._nest(token)

    def _nest(self, token: "Token") -> None:
        if token.tag in ("ul", "ol"):
            self._lists += token.nesting
            self._gap = self._gap if self._lists else "\n\n"
        elif token.tag == "blockquote":
            self._quotes += token.nesting
            if (self._quotes, token.nesting) == (1, 1):
                self._write("<blockquote>")
            elif not self._quotes:
                self.pieces.append("</blockquote>")
                self._gap = "\n\n"

    def _write(self, html: str, gap: str = "") -> None:
        self.pieces += (self._gap, html)
        self._gap = gap


def _code(token: "Token") -> str:
    language = next(iter(token.info.split()), "")
    named = f' class="language-{escape(language)}"' if language else ""
    code = escape(token.content.removesuffix("\n"), False)
    return f"<pre><code{named}>{code}</code></pre>"


def _inline(tokens: Sequence["Token"]) -> Iterator[str]:
    link_end = ""
    for token in tokens:
        if token.tag in _STYLES:
            yield f"<{'/' * (token.nesting < 0)}{_STYLES[token.tag]}>"
        elif token.type == "link_open":
            address = escape(str(token.attrs["href"]))
            linked = address.lower().startswith(_LINKED)
            link_end = "</a>" if linked else f" ({address})"
            yield f'<a href="{address}">' if linked else ""
        elif token.type == "link_close":
            yield link_end
        elif token.type == "code_inline":
            yield f"<code>{escape(token.content, False)}</code>"
        else:
            yield "\n" if token.tag == "br" else escape(token.content, False)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
