"""The `draw_picture` tool, which is there only while a model for images is set."""

import base64
from collections.abc import Awaitable, Callable
from pathlib import Path

from gillie.core.actions import Action, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context
from gillie.core.labels import Labels
from gillie.core.messages import Image
from gillie.core.tools import Result, Tool, tool
from gillie.hands.files.places import check_parents, effect, explained, look, show
from gillie.hands.kit import Kit
from gillie.home.files import write_atomically
from gillie.text import documents

LONGEST_PROMPT = 4_000
_SECONDS = 600
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
_CUES = r"(?i)\b(draw|paint|sketch|illustrat|picture|image|logo|poster)|画|图|海报"

Draw = Callable[[str, Labels, str, str], Awaitable[Image]]  # the last two: the conversation and the run


def drawing_tool(kit: Kit, draw: Draw) -> Tool:
    def describe(context: Context, prompt: str, path: str) -> Action:
        if not 0 < len(prompt.strip()) <= LONGEST_PROMPT:
            raise ToolError(f"Describe the picture in prompt, in at most {LONGEST_PROMPT:,} characters.")
        place = _new_place(context, path)
        # No facts, or a call that a crash cut off would count as not begun, and be paid for twice.
        return Action(
            summary=f"Draw {show(context.folders, place)} with {kit.config().models.images}",
            risk=Risk.WRITE,
            effects=(effect(Kind.WRITE, place),),
            preview=prompt,
        )

    @tool(describe, verify=_is_there, timeout=_SECONDS, cues=_CUES)
    async def draw_picture(context: Context, prompt: str, path: str) -> Result:
        """Make a picture from a description, as a new .png, .jpg or .webp file. The owner is shown it."""
        place, asked = _new_place(context, path), kit.journal.find(context.reply)
        image = await draw(prompt, context.labels, context.conversation, asked.run if asked else "")
        data = await documents.picture(base64.b64decode(image.data), _FORMATS[place.suffix.lower()])
        if _new_place(context, path) != place:  # drawing takes a while
            raise ToolError(f"{path} leads elsewhere by now. Choose another path.")
        with explained(context.folders, place):
            place.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(place, data, 0o666)
            whole = place.read_bytes() == data
        name = show(context.folders, place)
        if not whole:
            return Result(f"{name} did not read back as it was written.", failed=True)
        card = {"kind": "picture", "path": context.folders.show(place), "alt": prompt[:300]}
        return Result(f"Drew {name}.", card=card)

    return draw_picture


def _new_place(context: Context, path: str) -> Path:
    folders = context.folders
    place = folders.resolve(path)
    if not place.is_relative_to(folders.workspace) or place.suffix.lower() not in _FORMATS:
        raise ToolError("Give a path in the workspace that ends in .png, .jpg or .webp.")
    if look(folders, place):
        raise ToolError(f"{show(folders, place)} is there already. Choose another name.")
    check_parents(folders, place)
    return place


def _is_there(context: Context, action: Action) -> bool:
    """There was no such file before, and it is put in place whole."""
    with Path(action.effects[0].target).open("rb") as file:
        return documents.recognise(file.read(32), "") == "image"
