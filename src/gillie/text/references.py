"""HTML's character references."""

import html
import re


def unescaped(text: str) -> str:
    """`html.unescape` raises for a number of thousands of figures."""
    return html.unescape(re.sub(r"&#[0-9]{100,};?", "\ufffd", text))
