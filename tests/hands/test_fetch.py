import pytest
from PIL import Image

from gillie.core.actions import Kind, Origin, Risk
from gillie.core.errors import ToolError
from gillie.core.labels import UNTRUSTED
from tests.hands.samples import pdf, saved


@pytest.mark.parametrize(
    ("given", "target"),
    [
        (" example.com/a?b=1 ", "https://example.com/a?b=1"),
        ("example.com:8443/a", "https://example.com:8443/a"),
        ("<http://example.com/>", "http://example.com/"),
    ],
)
def test_a_fetch_names_its_address_and_claims_no_trust(hands, given, target):
    action = hands.describe("fetch", url=given)
    assert action.risk == Risk.READ
    assert [(e.kind, e.target, e.origin) for e in action.effects] == [(Kind.FETCH, target, Origin.MODEL)]


@pytest.mark.parametrize(
    "url", ["", "file:///notes.txt", "weather in Oslo", "http://[", "http://a:b/", "a.b/\nc"]
)
def test_what_is_no_web_address_is_refused(hands, url):
    with pytest.raises(ToolError, match="not a web address"):
        hands.describe("fetch", url=url)


async def test_a_short_page_keeps_all_that_is_visible(hands, site):
    page = """<html><head><title>Tea &amp; Co</title><style>p {}</style><script>track()</script></head><body>
        <nav><a href="../shop?a=1&amp;b=2">Shop</a> <a href="javascript:go()">Menu</a></nav>
        <h1>Prices</h1><p>Now <b>4</b> €, was <del>5</del><p hidden>Unseen<p style="display: none">Unseen</p>
        <table><tr><th>Day<th>Hours<tr><td>Mon<td>9<br>to 5</table>
        <ol start="3"><li>Boil<li><p>Pour</p></ol><pre>if hot:\n    wait()</pre>
        </body></html><footer>Call 555</footer>"""
    site.offer(page, path="/new/page")
    result = await hands.call("fetch", url=site.offer("", status=302, Location="/new/page"))
    assert result.text.splitlines() == [
        *("Title: Tea & Co", f"[Shop]({site.url}/shop?a=1&b=2) Menu", "# Prices", "Now 4 €, was ~~5~~"),
        *(
            "Day | Hours",
            "Mon | 9 / to 5",
            "3. Boil",
            "4. Pour",
            "```",
            "if hot:",
            "    wait()",
            "```",
            "Call 555",
        ),
    ]
    assert result.labels == UNTRUSTED


async def test_a_long_page_starts_with_its_article_and_loses_nothing(hands, site):
    menu = "".join(f'<li><a href="/{n}">Section {n}</a>' for n in range(80))
    prose = [
        f"In year {n}, the river rose over its banks, and the town built its wall higher." for n in range(9)
    ]
    page = (
        f"<nav><ul>{menu}</ul></nav><article><h1>Floods</h1><p>{'<p>'.join(prose)}</article><footer>Open 9-5"
    )
    lines = (await hands.call("fetch", url=site.offer(f"<html><body>{page}"))).text.splitlines()
    assert lines[:12] == ["# Floods", *prose, "Open 9-5", "[From the top of the page]"]
    assert lines[-1] == f"- [Section 79]({site.url}/79)"


async def test_tags_that_are_never_closed_lose_no_text(hands, site):
    page = "".join(f"<div><font>Line {n}" for n in range(400))
    assert "Line 399" in (await hands.call("fetch", url=site.offer(page))).text


async def test_a_page_that_needs_scripts_says_so(hands, site):
    result = await hands.call("fetch", url=site.offer('<div id="app"></div><script src="a.js"></script>'))
    assert "JavaScript" in result.text


@pytest.mark.parametrize(
    ("body", "media_type", "text"),
    [
        ("<p>Ж</p>".encode("koi8-r"), "text/html; charset=KOI8-R", "Ж"),
        ('<meta charset="shift_jis"><p>歯</p>'.encode("shift_jis"), "text/html", "歯"),
        ("<html>周五下午去看牙医".encode("gbk"), "", "周五下午去看牙医"),
        ("a <b> é".encode("latin-1"), "text/plain; charset=iso-8859-1", "a <b> é"),
        ('{"a": "<b>é</b>"}', "application/json", '{"a": "<b>é</b>"}'),
        ('{"a": "<b>é</b>"}', "text/html", '{"a": "<b>é</b>"}'),
        ("", "text/html", "The page is empty."),
    ],
)
async def test_charsets_and_types_are_honoured(hands, site, body, media_type, text):
    assert (await hands.call("fetch", url=site.offer(body, media_type))).text == text


async def test_documents_and_images_are_read_as_files_are(hands, site):
    document = await hands.call("fetch", url=site.offer(pdf("Timetable"), "application/octet-stream"))
    assert (document.text, document.labels) == ("[Page 1 of 1]\nTimetable", UNTRUSTED)
    image = await hands.call("fetch", url=site.offer(saved(Image.new("RGB", (3136, 20)), "PNG"), "image/png"))
    assert (len(image.images), image.labels) == (1, UNTRUSTED)
    assert image.text.endswith("shown at 1568 x 10.")


async def test_a_long_text_comes_in_parts(hands, site):
    url = site.offer("a" * 1_000_000 + "the end", "text/plain")
    assert (await hands.call("fetch", url=url)).text.endswith("Call again with part=2 to read on.]")
    assert (await hands.call("fetch", url=url, part=2)).text == "the end"


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (
            404,
            "<html>Gone</html>",
            "HTTP 404 Not Found. Check the address, or find the page with web_search.",
        ),
        (400, '{"error": "no city"}', 'try another source.\n{"error": "no city"}'),
        (599, "", "HTTP 599. Try again later, or try another source."),
        (200, bytes(range(256)), "image files can be read."),
    ],
)
async def test_a_failure_is_reported_as_one(hands, site, status, body, said):
    result = await hands.call("fetch", url=site.offer(body, status=status))
    assert result.text.endswith(said)
    assert (result.failed, result.labels) == (True, UNTRUSTED)
