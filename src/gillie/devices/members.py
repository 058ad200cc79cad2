"""A paired device: its record, which all members share, and how this device stands with it."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from gillie.core.errors import GillieError
from gillie.core.records import Json, Record
from gillie.wire import sealing

Kind = Literal["computer", "hands", "phone"]
Heads = dict[str, int]

LONGEST_NAME = 40

_SHARED = {"seat", "invite", "kind", "hosted", "by", "since", "card", "profile", "revoked"}


class Member(Record):
    seat: str
    invite: str
    kind: Kind
    hosted: bool = False  # a computer that someone else runs
    by: str = ""
    since: Heads = Field(default_factory=dict)
    card: str = ""
    profile: str = ""
    revoked: bool = False
    # What the card and the profile say, once they are verified. These are never taken from a letter.
    key: str = ""
    version: int = 0
    name: str = ""
    box: str = ""
    journal: str = ""

    @property
    def active(self) -> bool:
        return bool(self.version) and not self.revoked

    def record(self) -> Json:
        return self.model_dump(include=_SHARED)

    def merged(self, told: "Member") -> "Member":
        """With what it has signed itself. Raises `Forged`."""
        member = self
        if told.card and not member.card:
            key = str(sealing.stated(member.invite, "card", told.card).get("key"))
            member = member.model_copy(update={"card": told.card, "key": key})
        if member.key and told.profile not in ("", member.profile):
            said = _Profile.model_validate(sealing.stated(member.key, "profile", told.profile))
            if said.version > member.version:
                journal = (member.journal or said.journal) * (member.kind == "computer")
                known = said.model_dump() | {"name": plain_name(said.name) or member.kind, "journal": journal}
                member = member.model_copy(update=known | {"profile": told.profile})
        return member


class _Profile(Record):
    version: int
    name: str
    box: str = Field(pattern=r"^[\w-]{43}$")
    journal: str = Field(pattern="^[0-9a-z]{0,64}$")


class Link(BaseModel):
    model_config = ConfigDict(defer_build=True)

    sent: int = 0  # the numbers of the last letters
    got: int = 0
    box: str = ""  # of an invitation that this device made
    expires: float = 0  # after which nothing more is sealed to that
    heard: float | None = None
    # What it was last told, as hashes, so that only changes are sent.
    greeted: str = ""
    asked_of: str = ""
    asks: bool = False  # the next greeting asks for one back
    # What it says of itself.
    sync: bool = True
    model: bool = True
    heads: Heads = Field(default_factory=dict)
    # Sync. `known` is what it has once all letters have come, and `round` counts how often that was wrong.
    known: Heads = Field(default_factory=dict)
    round: int = 0
    probe: bool = False
    rewind: int | None = None  # its round, in which it took too much for granted
    # Errands. Those that it has not yet confirmed, and the numbers of the last to it and from it.
    errands: list[Json] = Field(default_factory=list)
    ordered: int = 0
    obeyed: int = 0
    parcel: tuple[str, int] = ("", 0)  # the task whose content is coming from it, and the parts so far
    inherits: bool = False  # it was revoked here, so its work comes to this device
    # What went wrong with its letters, and when last.
    faults: dict[str, int] = Field(default_factory=dict)
    faulted: float | None = None
    excused: bool = False  # the next gap is this device's own doing
    trouble: str = ""


def plain_name(said: str) -> str:
    """One word, so that @name ends where the name does."""
    return "-".join(re.findall(r"[^\W_]+", said[:200].casefold()))[:LONGEST_NAME].strip("-")


def checked_name(said: str) -> str:
    if len(said) > LONGEST_NAME or not (name := plain_name(said)):
        raise GillieError(
            f"A device's name has 1 to {LONGEST_NAME} letters or digits: choose one like laptop."
        )
    return name


def joined(first: Heads, second: Heads) -> Heads:
    return {device: max(first.get(device, 0), second.get(device, 0)) for device in (*first, *second)}
