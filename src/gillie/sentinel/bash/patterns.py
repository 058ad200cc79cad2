"""Matching a rule's pattern against the simple commands of a line."""

import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from gillie.sentinel.bash.model import Command, basename
from gillie.sentinel.bash.reading import read


def allows(pattern: str, text: str) -> bool:
    """Whether the pattern fits every simple command as written, and the line does nothing besides."""
    line = read(text)
    if line.unreadable:
        return False
    if pattern.strip() in ("*", text.strip()):
        return True
    parts = _split(pattern)
    return bool(parts and line.commands) and not line.hidden and all(_fits(parts, c) for c in line.commands)


def catches(pattern: str, text: str) -> bool:
    """Whether the pattern fits any simple command, however that is spelled, or the whole text."""
    pattern = pattern.casefold()
    if fnmatchcase(text.strip().casefold(), pattern):
        return True
    parts = _split(pattern)
    return bool(parts) and any(_resembles(parts, command) for command in read(text).commands)


def _split(pattern: str) -> list[str]:
    try:
        return shlex.split(pattern)
    except ValueError:  # a lone quote is just a character
        return pattern.split()


def _fits(parts: Sequence[str], command: Command) -> bool:
    words = [*command.assignments, *(word.text for word in command.words)]
    if command.writes or not words or any(".." in word.split("/") for word in words if word not in parts):
        return False
    # The program is matched apart, or `echo *` would fit a program called "echo x".
    program, *rest = parts
    if command.assignments and "=" not in program:
        return False
    given, wanted = " ".join(words[1:]), " ".join(rest or "*")
    return fnmatchcase(words[0], program) and (fnmatchcase(given, wanted) or wanted == f"{given} *")


def _resembles(parts: Sequence[str], command: Command) -> bool:
    arguments = [text.casefold() for text in command.arguments]
    if fnmatchcase(" ".join([command.program, *arguments]), " ".join(parts)):
        return True
    # For a pattern such as /srv/* that names a folder, the last part would fit every program.
    name = basename(parts[0])
    by_name = name.strip("*?") and fnmatchcase(command.program, name.removesuffix(".exe"))
    if not (by_name or (command.words and fnmatchcase(command.words[0].text.casefold(), parts[0]))):
        return False
    return all(part == "*" or any(fnmatchcase(text, part) for text in arguments) for part in parts[1:])
