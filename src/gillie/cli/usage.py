"""What to say about a command line that cannot be read: the mistake, and the help that is about it."""

import difflib
from collections.abc import Sequence

import cyclopts
from cyclopts.exceptions import UnusedCliTokensError

# What other programs call these, which no likeness of spelling would find.
_ELSEWHERE = {
    "status": "doctor",
    "version": "--version",
    "init": "setup",
    "login": "setup",
    "start": "serve",
    "calendar": "agenda",
    "email": "mail",
    "pair": "device invite",
    "settings": "config",
}


def mistake(root: cyclopts.App, error: cyclopts.CycloptsError) -> str:
    error.verbose = False
    chain, apps, _ = root.parse_commands(error.root_input_tokens)
    command = " ".join(("gillie", *chain))
    if isinstance(error, UnusedCliTokensError | cyclopts.UnknownCommandError) and error.unused_tokens:
        said = _left_over(command, apps[-1], error.unused_tokens)
    elif type(error) is cyclopts.MissingArgumentError and error.argument:
        said = _missing(command, apps, error.argument.name)
    else:
        said = str(error)
    return f"{said} See {command} --help."


def _left_over(command: str, app: cyclopts.App, words: list[str]) -> str:
    names = [name for name in app if not name.startswith("-")]
    if not names:
        return f"{command} does not take “{' '.join(words)[:80]}”: put text of several words in quotes."
    word, top = words[0][:80], command == "gillie"
    likeness = 0.8 if top and len(words) > 2 else 0.7  # a sentence is more likely a request
    near = difflib.get_close_matches(word.lower(), names, n=1, cutoff=likeness)
    if meant := (top and _ELSEWHERE.get(word.lower())) or next(iter(near), ""):
        return f"{command} has no command “{word}”. Did you mean {command} {meant}?"
    if top:
        return f'gillie has no command “{word}”. To ask for something: gillie ask "TEXT".'
    return f"{command} has no command “{word}”, only {', '.join(sorted(names))}."


def _missing(command: str, apps: Sequence[cyclopts.App], name: str) -> str:
    described = apps[-1].assemble_argument_collection(parse_docstring=True)  # which a run does not read
    argument = next(each for each in described if each.name == name)
    about = " ".join((argument.parameter.help or "").split())
    if choices := argument.get_choices():
        about = f"One of {', '.join(choices)}."
    elif name == "ID" and not about and "list" in apps[-2]:
        about = f"{command.rpartition(' ')[0]} list shows the ids."
    return f"{command} needs {name}{' and its value' * name.startswith('-')}. {about}".strip()
