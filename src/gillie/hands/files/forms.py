"""The `fill_form` tool."""

import asyncio
from pathlib import Path

from gillie.core.actions import Action, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context, Folders
from gillie.core.labels import PRIVATE
from gillie.core.tools import Result, tool
from gillie.hands.files.places import GROUP, check_parents, effect, explained, look, show, stamp
from gillie.hands.files.walk import missing
from gillie.home.files import write_atomically
from gillie.home.status import is_file
from gillie.text import documents


def describe_fill(context: Context, path: str, values: dict[str, str | bool], output: str) -> Action:
    folders = context.folders
    form, copy = _places(folders, path, output)
    action = Action(
        summary=f"Fill in {show(folders, form)} as {show(folders, copy)}",
        risk=Risk.WRITE,
        effects=(effect(Kind.WRITE, copy), effect(Kind.READ, form)),
        preview="\n".join(f"{name}: {value}" for name, value in values.items()),
    )
    if folders.off_limits(form) or folders.off_limits(copy):
        return action
    if not ((status := look(folders, form)) and is_file(status)):
        raise ToolError(missing(folders, form))
    if status.st_size > documents.LARGEST or not values:
        raise ToolError(
            f"Give a PDF of up to {documents.size(documents.LARGEST)}, and values for its fields."
        )
    if copy.suffix.lower() != ".pdf" or ((before := look(folders, copy)) and not is_file(before)):
        raise ToolError("Give an output that is a file ending in .pdf.")
    check_parents(folders, copy)
    return action.model_copy(
        update={"facts": {"form": stamp(status), "before": stamp(before) if before else ""}}
    )


def verify_filled(context: Context, action: Action) -> bool:
    """The values are read back before the copy is written, and it appears whole or not at all."""
    return stamp(Path(action.effects[0].target).stat()) != action.facts["before"]


@tool(
    describe_fill,
    verify=verify_filled,
    group=GROUP,
    timeout=documents.TOOL_SECONDS,
    cues=r"\bfill\b.{0,40}\bform|填.{0,10}表",
)
async def fill_form(context: Context, path: str, values: dict[str, str | bool], output: str = "") -> Result:
    """Fill in a copy of a PDF form, by the names of the fields that read_file lists."""
    from gillie.text import forms

    folders = context.folders
    form, copy = _places(folders, path, output)
    with explained(folders, form):
        data = await asyncio.to_thread(form.read_bytes)
    try:
        data, fields = await forms.fill(
            data, show(folders, form), {name: str(v) for name, v in values.items()}
        )
    except ToolError as error:  # it may quote the form, so it needs the form's labels
        return Result(str(error), PRIVATE, failed=True)
    with explained(folders, copy):
        copy.parent.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(write_atomically, copy, data, 0o666)
    return Result(f"Wrote {show(folders, copy)}, which now has:\n{fields}", PRIVATE)


def _places(folders: Folders, path: str, output: str) -> tuple[Path, Path]:
    form = folders.resolve(path)
    return form, folders.resolve(output or f"./{form.stem}-filled.pdf")
