"""What the owner needs of a hand to watch it, to take it over and to hand it back."""

from typing import Annotated, Literal, Protocol

from pydantic import Field

from gillie.core.events import Receipt
from gillie.core.messages import Image
from gillie.core.records import Record
from gillie.core.tools import Question, Result

Hand = Literal["browser", "computer", "phone"]
Share = Annotated[float, Field(ge=0, le=1)]  # of the picture's width or height

HANDED_BACK = "I have handed back. Go on."


class Tab(Record):
    id: str
    title: str
    url: str
    current: bool = False


class View(Record):
    picture: Image | None = None  # None while nothing is open
    title: str = ""  # the page's address, or the app's name
    tabs: tuple[Tab, ...] = ()
    note: str = ""  # what the picture cannot show, such as a dialog's words
    taken: bool = False  # the owner has control
    conversation: str = ""  # the last one that used it


class Touch(Record):
    """One thing that the owner does. It is never stored, since it may be a password."""

    kind: Literal["click", "drag", "scroll", "type", "key", "open", "tab"]
    x: Share = 0.5
    y: Share = 0.5
    to_x: Share = 0.5  # where a drag ends
    to_y: Share = 0.5
    down: Annotated[float, Field(ge=-100, le=100)] = 0  # how many heights of the picture to scroll
    # The text, the address, the tab's id, or a key as browsers name it: Enter, ArrowLeft, Control+a.
    text: Annotated[str, Field(max_length=20_000)] = ""


class Watched(Protocol):
    """Each raises `ToolError` or `GillieError`, with a sentence for the owner."""

    async def view(self) -> View:
        """It starts nothing, and does not keep the hand from closing when idle."""

    async def give(self, taken: bool) -> None:
        """Control to the owner, or back. While they have it, the agent neither acts nor looks."""

    async def touch(self, touch: Touch) -> None:
        """Only while the owner has control."""


def handing_over(hand: Hand, why: str) -> Result:
    """The run waits. The app shows the live view, and handing back there is the answer."""
    question = Question(text=why, choices=(HANDED_BACK,))
    card = {"kind": "hand-over", "hand": hand}
    return Result("The owner has control. Their answer follows.", question=question, card=card)


def handed_over(receipt: Receipt) -> str:
    """The hand that a call gave to the owner, or nothing."""
    card = receipt.card or {}
    return str(card["hand"]) if card.get("kind") == "hand-over" else ""
