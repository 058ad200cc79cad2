"""One file a wire format. Each writes a request's body and reads the reply's events, and does no I/O."""

import importlib
from typing import Protocol, cast

from gillie.core.records import Json
from gillie.models.catalogue import WireName
from gillie.models.draft import Draft
from gillie.models.prompt import Prompt


class Wire(Protocol):
    PATH: str
    Reader: type[Draft]

    def write(self, prompt: Prompt) -> Json: ...


def load(name: WireName) -> Wire:
    return cast(Wire, importlib.import_module(f"{__name__}.{name}"))
