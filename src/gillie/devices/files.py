"""Passing a file. Its pieces wait in the cache until the receiver's gate lets them into the workspace."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from gillie.agent import clients
from gillie.core.actions import Action, Effect, Kind, Risk
from gillie.core.errors import TooLarge, ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE, Labels
from gillie.core.records import Json, Record, well_formed
from gillie.core.tools import Result, Tool, tool
from gillie.devices.calls import CALL_ID
from gillie.devices.tables import was_sent
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home
from gillie.journal.store import Journal

if TYPE_CHECKING:
    from gillie.devices.calling import Calling

LARGEST = 25_000_000
PIECE = 1_000_000
RECEIVE = "receive_file"


class Piece(Record):
    call: str = CALL_ID
    offset: int = Field(ge=0)
    data: str


def keep(home: Home, seat: str, piece: Piece) -> None:
    path, data = _incoming(home, seat, piece.call), base64.b64decode(piece.data, validate=True)
    if piece.offset + len(data) > LARGEST:
        raise TooLarge(f"a file may have {LARGEST // 10**6} MB.")
    with storing(path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        with path.open("r+b") as file:
            file.seek(piece.offset)
            file.write(data)


def discard(home: Home, seat: str, call: str) -> None:
    _incoming(home, seat, call).unlink(missing_ok=True)


def sender(
    journal: Journal, calling: Callable[[], "Calling"], labels_of: Callable[[Path], Labels], cues: str
) -> Tool:
    def describe(context: Context, path: str, device: str) -> Action:
        place, member = context.folders.resolve(path), calling().callee(device, context.labels)
        effects = (
            Effect(kind=Kind.READ, target=well_formed(str(place))),
            Effect(kind=Kind.SEND, target=f"device:{member.name}", known_as=member.name),
        )
        summary = well_formed(f"Send {context.folders.show(place)} to {member.name}")
        if context.folders.off_limits(place):
            return Action(summary=summary, risk=Risk.WRITE, effects=effects)
        calling().callee(device, labels_of(place))
        data = _read(place, path)
        facts = {"hash": _hash(data)}
        return Action(
            summary=f"{summary} ({len(data):,} bytes)", risk=Risk.WRITE, effects=effects, facts=facts
        )

    def untouched(context: Context, action: Action) -> bool:
        return not was_sent(journal, context.key)

    @tool(describe, untouched=untouched, cues=cues, timeout=600)
    async def send_file(context: Context, path: str, device: str) -> Result:
        """Copy a file into another device's workspace. To get one from there, call this through on_device."""
        place = context.folders.resolve(path)
        data, member = _read(place, path), calling().callee(device, context.labels)
        if not context.action or _hash(data) != context.action.facts["hash"]:
            raise ToolError("Not sent: the file has just changed. Try again.")
        arguments = {"name": well_formed(place.name), "sha256": _hash(data)}
        await calling().call(
            context, member, RECEIVE, arguments, _pieces(context.key, data), labels_of(place) | PRIVATE
        )

    return send_file


def receiver(journal: Journal) -> Tool:
    def content(context: Context, sha256: str) -> bytes:
        query = "SELECT seat, call FROM taken_calls WHERE conversation = ?"
        [(seat, call)] = journal.db.run(query, (context.conversation,))
        path = _incoming(journal.home, seat, call)
        data = path.read_bytes() if path.exists() else b""
        if _hash(data) != sha256:
            raise ToolError("The file did not arrive whole. Send it again.")
        return data

    def describe(context: Context, name: str, sha256: str) -> Action:
        size, caller = len(content(context, sha256)), clients.name_of(journal, context.conversation)
        place = _free_place(context, f"From {caller}", name, sha256)
        return Action(
            summary=f"Save {context.folders.show(place)} ({size:,} bytes)",
            risk=Risk.WRITE,
            effects=(Effect(kind=Kind.WRITE, target=str(place)),),
            facts={"after": sha256},
            idempotent=True,
        )

    def verify(context: Context, action: Action) -> bool:
        return _holds(Path(action.effects[0].target), action.facts["after"])

    @tool(describe, verify=verify, posts=("device",))
    async def receive_file(context: Context, name: str, sha256: str) -> Result:
        """Save the file that came with this call."""
        assert context.action
        place = Path(context.action.effects[0].target)
        with storing(place):
            place.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(place, content(context, sha256), 0o666)
        return Result(f"Saved there as {context.folders.show(place)}.")

    return receive_file


def _free_place(context: Context, folder: str, name: str, sha256: str) -> Path:
    """It overwrites nothing, and its name cannot lead out of the folder on any system."""
    plain = Path(re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', "_", well_formed(name)).strip(" .") or "file")
    stem, suffix = plain.stem.encode()[:180].decode(errors="ignore"), plain.suffix[:15]
    names = (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))
    places = (context.folders.resolve(f"{folder}/{each}") for each in names)
    return next(each for each in places if not each.exists() or _holds(each, sha256))


def _read(place: Path, named: str) -> bytes:
    if not place.is_file():
        raise ToolError(f"{well_formed(named)} is not a file. To send a folder, pack it first.")
    if place.stat().st_size > LARGEST:
        raise ToolError(
            f"A file that is sent may have {LARGEST // 10**6} MB. Split this one, or use another way."
        )
    return place.read_bytes()


def _pieces(call: str, data: bytes) -> Iterator[Json]:
    for offset in range(0, len(data), PIECE):
        text = base64.b64encode(data[offset : offset + PIECE]).decode()
        yield {"type": "piece", "call": call, "offset": offset, "data": text}


def _holds(place: Path, sha256: str) -> bool:
    return place.is_file() and place.stat().st_size <= LARGEST and _hash(place.read_bytes()) == sha256


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _incoming(home: Home, seat: str, call: str) -> Path:
    return home.cache / "incoming" / f"{seat}.{call}"
