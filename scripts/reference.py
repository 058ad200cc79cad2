"""Writes docs/reference/ from the code: the commands, the settings and the tools.

.venv/bin/python scripts/reference.py
"""

import ast
import asyncio
import inspect
import json
import tempfile
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import groupby, pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin

from cyclopts import App as Command
from cyclopts import Argument, Parameter
from pydantic import BaseModel

from gillie.app import App
from gillie.channels.errands import Errands
from gillie.channels.events import Link
from gillie.channels.mailbox import tools as mailbox_tools
from gillie.channels.sms import tools as sms_tools
from gillie.cli import COMMANDS, commands
from gillie.core.charters import POSTS
from gillie.core.settings import Settings
from gillie.core.tools import Tool
from gillie.devices.tools import Abroad

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "reference"
NOTE = "<!-- Written by scripts/reference.py from the code. Change that, and run it again. -->"

# The page that explains each section of the settings, where its name is not the section's own.
GUIDES = {
    "limits": "architecture.md#runs",
    "policy": "permissions.md#your-own-rules",
    "search": "tools.md#the-web",
    "network": "tools.md#the-web",
    "retention": "backups.md#retention",
    "outbox": "notifications.md",
    "background": "routines.md#limits",
    "attention": "today.md#the-brief",
    "home_assistant": "home.md",
    "server": "settings.md#from-another-device-or-a-container",
}


def line(text: str) -> str:
    return " ".join(text.split())


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = list(head)
    cells = ([line(cell).replace("|", "\\|") for cell in row] for row in (head, ["---"] * len(head), *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def one_of(choices: Iterable[object]) -> str:
    return f"One of {', '.join(f'`{each}`' for each in choices)}."


def command_page() -> Iterator[str]:
    yield "# Every command"
    yield "[Commands](../commands.md) has an overview, and the exit statuses. `--json` prints one JSON value."
    root = commands()
    yield from usage(root, ["gillie"])
    for name, _, _ in COMMANDS:
        yield f"## {name}"
        yield from with_subcommands(root[name], ["gillie", name])


def with_subcommands(command: Command, words: list[str]) -> Iterator[str]:
    names = [name for name in command if not name.startswith("-") and command[name].show]
    same = [name for name in names if command[name].default_command is command.default_command]
    if command.default_command and same:
        yield f"`{' '.join(words)}` alone is `{' '.join([*words, same[0]])}`."
    elif command.default_command:
        yield from usage(command, words)
    for name in names:
        yield from with_subcommands(command[name], [*words, name])


def usage(command: Command, words: list[str]) -> Iterator[str]:
    found = command.assemble_argument_collection(
        default_parameter=Parameter(negative=()), parse_docstring=True
    )
    arguments = [each for each in found if each.show and not each.children]
    said = (inspect.getdoc(command.default_command) or command.help).partition("\nParameters\n")[0]
    yield f"**`{' '.join([*words, *map(synopsis, arguments)])}`**  \n{line(said)}"
    told = [(each, about(each)) for each in arguments if each.name != "--json"]
    if listed := [f"- `{', '.join(each.names)}`: {text}" for each, text in told if text]:
        yield "\n".join(listed)


def synopsis(argument: Argument) -> str:
    text = argument.name
    if text.startswith("-") and not argument.is_flag():
        text += f" {text.lstrip('-').upper()}"
    if argument.field_info.kind is inspect.Parameter.VAR_POSITIONAL:
        text += "…"
    return text if argument.required else f"[{text}]"


def about(argument: Argument) -> str:
    default, choices = argument.field_info.default, argument.get_choices()
    default = default.value if isinstance(default, Enum) else default
    parts = [argument.parameter.help or "", one_of(choices) if choices else ""]
    if default and isinstance(default, str | int | float):
        parts.append(f"By default `{default}`.")
    return line(" ".join(parts))


def settings_page() -> Iterator[str]:
    yield "# Every setting"
    yield "[Settings](../settings.md) says how to change them."
    yield settings_table(Settings, "")
    for name, field in Settings.model_fields.items():
        if is_section(field.annotation):
            guide = GUIDES.get(name, f"{name}.md")
            yield f"## {name}"
            yield f"See [{guide.partition('#')[0]}](../{guide})."
            yield settings_table(field.annotation, f"{name}.")


def is_section(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def settings_table(section: type[BaseModel], prefix: str) -> str:
    said, rows = docstrings(section), []
    for name, default in section().model_dump(mode="json", warnings=False).items():
        kind = section.model_fields[name].annotation
        if is_section(kind):
            continue
        if name not in said:
            raise ValueError(f"Put a docstring under {prefix}{name} in core/settings.py.")
        default = int(default) if isinstance(default, float) and default.is_integer() else default
        shown = "" if default in ("", [], {}) else f"`{json.dumps(default)}`"
        choices = one_of(get_args(kind)) if get_origin(kind) is Literal else ""
        rows.append((f"`{prefix}{name}`", shown, f"{said[name]} {choices}"))
    return table(("setting", "default", "meaning"), rows)


def docstrings(section: type) -> dict[str, str]:
    """Of its fields. They are read from the source, so that they cost a running Gillie nothing."""
    [definition] = ast.parse(inspect.getsource(section)).body
    return {
        field.target.id: after.value.value
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def tools_page() -> Iterator[str]:
    yield "# Every tool"
    yield (
        "Each with the words that the model is given, so “you” is the model and “the owner” is you. "
        "[Tools](../tools.md) says when a model has which. MCP servers and plugins add their own. "
        "An argument with `?` may be left out."
    )
    tools = sorted(asyncio.run(every_tool()), key=lambda tool: tool.group)
    for group, members in groupby(tools, key=lambda tool: tool.group):
        yield f"## {group or 'In no group'}"
        rows = [(f"`{signature(tool)}`", described(tool, tools), kinds_of_run(tool)) for tool in members]
        yield table(("tool", "does", "only in"), rows)


async def every_tool() -> list[Tool]:
    """Those of a new home, and those that come with setting something up. Nothing is connected to."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {
            "GILLIE_HOME": f"{folder}/home",
            "GILLIE_WORKSPACE": f"{folder}/workspace",
            "GILLIE_MODELS_IMAGES": "custom:any",
            "GILLIE_HOME_ASSISTANT_URL": "http://127.0.0.1:8123",
        }
        async with App(environment) as app:
            errands = Errands(app.channels)
            link = Link(id="any", name="any", kind="any", identity="ADDRESS", options={"owner": "OWNER"})
            devices = SimpleNamespace(roster=SimpleNamespace(me=SimpleNamespace(name="THIS_DEVICE")))
            return [
                *app.sentinel.tools.values(),
                *app._channel_tools(),
                *mailbox_tools.tools(errands, link),
                *sms_tools.tools(errands, link),
                *Abroad(app.journal, lambda: devices, app.undo.labels_of)._made(["OTHER_DEVICES"]),
            ]


def signature(tool: Tool) -> str:
    schema = tool.spec.parameters
    names = (name + "?" * (name not in schema.get("required", ())) for name in schema.get("properties", {}))
    return f"{tool.name}({', '.join(names)})"


def described(tool: Tool, tools: list[Tool]) -> str:
    """One that lists other tools has no words until it is among them."""
    return tool.spec.description or tool.spec_among(tools).description.partition(". ")[0] + "."


def kinds_of_run(tool: Tool) -> str:
    return "" if set(POSTS) <= set(tool.posts) else ", ".join(tool.posts) or "none"


PAGES = {"commands.md": command_page, "settings.md": settings_page, "tools.md": tools_page}


def written(name: str) -> str:
    return "\n\n".join([NOTE, *PAGES[name]()]) + "\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for page in PAGES:
        (FOLDER / page).write_text(written(page), encoding="utf-8", newline="\n")
