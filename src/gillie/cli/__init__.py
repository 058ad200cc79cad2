"""The `gillie` command. A command's module is imported only when that command runs."""

import gc
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import cyclopts

# The help page: under each topic, a command's name, where it is, and its line of help.
TOPICS = {
    "Start": (
        ("demo", "demo:demo", "Open an invented week, with no account and no model."),
        ("setup", "setup:setup", "Choose a model."),
        ("serve", "serve:serve", "Run the daemon without opening the app."),
        ("service", "service:service", "Start Gillie when you log in."),
        ("token", "serve:token", "Print the token for the app and the API."),
    ),
    "Talk": (
        ("ask", "talk:ask", "Ask for something, and wait until it is done or needs you."),
        ("chat", "chat:chat", "Talk in the terminal."),
        ("stop", "talk:stop", "Stop a conversation's run."),
        ("resume", "talk:resume", "Carry on what a crash or a failed model cut off."),
        ("conversations", "oversight:conversations", "List the conversations."),
        ("voice", "voice:voice", "Turn speech into text, and text into speech."),
        ("face", "voice:face", "Give Gillie another face."),
    ),
    "See what matters": (
        ("brief", "today:brief", "Show what matters today."),
        ("obligations", "today:obligations", "List what you were asked for or promised."),
        ("item", "today:item", "Settle an item of the brief or the ledger, or reply to it."),
        ("interests", "today:interests", "List what counts as worth knowing, and add to it."),
        ("proposals", "today:proposals", "See what Gillie proposes from your habits, and answer."),
    ),
    "Stay in charge": (
        ("approvals", "oversight:approvals", "List what waits for your yes."),
        ("approve", "talk:approve", "Say yes, and carry on."),
        ("deny", "talk:deny", "Say no, and carry on."),
        ("undo", "undo:undo", "Reverse what a run changed."),
        ("pause", "oversight:pause", "Pause everything, or switch it back on."),
        ("grant", "policy:grant", "Allow a folder or a site in advance."),
        ("grants", "oversight:grants", "List the lasting permissions."),
        ("revoke", "oversight:revoke", "Take back a permission."),
        ("policy", "policy:policy", "See what the policy would say to a call."),
        ("recipients", "policy:recipients", "List which models and sites received what."),
        ("log", "log:log", "Show the journal, or verify it."),
        ("secret", "settings:secret", "Store keys in the vault."),
    ),
    "Hand over work": (
        ("remind", "todos:remind", "Set a reminder."),
        ("todo", "todos:todo", "Keep to-dos and reminders: list, finish and snooze them."),
        ("routine", "routines:routine", "Have something done on a schedule, or when something happens."),
        ("task", "tasks:task", "Hand over long work, then follow, steer or roll it back."),
        ("goal", "goals:goal", "Keep goals, with milestones and check-ins."),
        ("specialist", "specialists:specialist", "Define the sub-agents that Gillie can call on."),
    ),
    "Connect accounts": (
        ("source", "sources:source", "Connect mail, calendars and more, and see their state."),
        ("sync", "sources:sync", "Read what is new in the sources, and on your other devices."),
        ("mail", "mail:mail", "Search and read mail."),
        ("agenda", "calendar:agenda", "Show the events of some days."),
        ("free", "calendar:free", "Find free time."),
        ("contacts", "contacts:contacts", "Look people up."),
        ("messages", "messages:messages", "Search exported chats."),
        ("feeds", "feeds:feeds", "Show what is new in the feeds."),
        ("money", "money:money", "Show spending by month and category, and recurring charges."),
        ("health", "health:health", "Show trends in health data."),
    ),
    "Add hands": (
        ("skill", "skills:skill", "Install, read and remove skills."),
        ("mcp", "mcp:mcp", "Connect MCP servers, or be one for other agents."),
        ("plugin", "plugins:plugin", "List the installed plugins, and enable them."),
        ("browser", "browser:browser", "Open Gillie's browser, and store passwords for it."),
        ("screen", "screen_use:screen", "Let Gillie use this computer's screen, or a desktop of its own."),
        ("phone", "phone:phone", "Let Gillie operate the apps of an Android phone."),
        ("home", "home:home", "Connect Home Assistant, and see and work what is in the house."),
    ),
    "Be reached": (
        ("outbox", "outbox:outbox", "See what Gillie told you, and what it held back."),
        ("channel", "channels:channel", "Reach Gillie through a chat app."),
    ),
    "Use several devices": (
        ("device", "devices:device", "Pair your computers and phones, and move work between them."),
        ("hands", "devices:hands", "Lend this device's tools to the paired ones, with no model."),
        ("relay", "relay:relay", "Run a meeting point for devices, which cannot read what they send."),
        ("host", "hosting:host", "Run Gillie for a family or a team."),
        ("worker", "hosting:worker", "Run hosted homes, as Temporal hands them out."),
    ),
    "Keep your data": (
        ("memory", "memory:memory", "Read, correct and forget what Gillie knows."),
        ("import", "moving:bring_in", "Bring in memory and conversations from elsewhere."),
        ("export", "moving:export", "Write everything out as Markdown and JSON Lines."),
        ("backup", "backups:backup", "Write everything to one encrypted file."),
        ("backups", "backups:backups", "List the automatic backups."),
        ("restore", "restoring:restore", "Bring back a backup."),
        ("recovery-key", "backups:recovery_key", "Print the key that opens your backups."),
        ("encrypt", "encrypting:encrypt", "Encrypt the journal and memory on the disk."),
        ("decrypt", "encrypting:decrypt", "End that encryption."),
    ),
    "Tend Gillie": (
        ("config", "settings:config", "Show and change settings."),
        ("doctor", "doctor:doctor", "Check that every part works."),
        ("model", "model:model", "Download, list and stop the models that run on this computer."),
        ("spending", "oversight:spending", "Show what models cost, by day."),
        ("eval", "evaluate:evaluate", "Try the configured model on everyday requests."),
        ("completion", "completion:completion", "Print a shell's script for completing these commands."),
    ),
}
COMMANDS = tuple(command for commands in TOPICS.values() for command in commands)


def commands(typed: str = "") -> "cyclopts.App":
    """If `typed` is a command, it alone is there: parsing goes through all commands several times."""
    import cyclopts

    from gillie import __version__
    from gillie.cli.serve import start

    root = cyclopts.App(
        name="gillie",
        help="A personal agent that accounts for all it did. With no command, start it and open the app.",
        version=__version__,
        default_parameter=cyclopts.Parameter(negative=(), show_default=_worth_showing),
        result_action="return_value",
    )
    root.default(start)
    known = any(name == typed for name, _, _ in COMMANDS)
    for rank, (topic, members) in enumerate(TOPICS.items()):
        group = cyclopts.Group(topic, sort_key=rank)
        for order, (name, place, summary) in enumerate(members):
            if name == typed or not known:
                root.command(f"gillie.cli.{place}", name=name, help=summary, sort_key=order, group=group)
    root["--help"].group = root["--version"].group = root.group_parameters
    return root


def _worth_showing(default: object) -> str | None:
    """That a flag is off or a text is empty goes without saying."""
    return str(default) if default else None


def main() -> None:
    # Two costs of start-up that buy nothing: a search of all packages for pydantic's plugins, and
    # collecting garbage while modules are imported.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    gc.set_threshold(200_000)
    from gillie.cli.terminal import run

    sys.exit(run(commands("".join(sys.argv[1:2])), sys.argv[1:]))
