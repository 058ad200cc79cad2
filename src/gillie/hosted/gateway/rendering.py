"""Pages from templates. Every value is escaped, and nothing in one can hide or reorder text."""

import re
from typing import Any

import jinja2
from markupsafe import Markup

from gillie.core.authority import PERSON
from gillie.core.records import Json
from gillie.hosted.gateway import words

_HIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _visible(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return _HIDDEN.sub(lambda found: f"[U+{ord(found[0]):04X}]", value)
    return value


def _dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("gillie.hosted.gateway"),
    autoescape=True,
    finalize=_visible,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {"dollars": _dollars, "moment": lambda iso: iso[:16].replace("T", " ")}


def render(template: str, language: str, values: Json) -> str:
    said = words.of(language)

    def state(name: str) -> str:
        return said.get(f"is_{name}", name)

    def who(name: str) -> str:
        return name.removeprefix(PERSON) if name.startswith(PERSON) else said.get(f"who_{name}", name)

    return _templates.get_template(f"{template}.html").render(
        values, t=said, language=language, state=state, who=who
    )
