"""Programs that run other programs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from gillie.core.values import lazy_pattern
from gillie.sentinel.bash.model import Command, TooMuch, Word
from gillie.sentinel.bash.words import after_options, has_option, unescape_c

MOST_ACTIONS = 16
SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash", "csh", "tcsh", "fish", "$shell", "$bash")
BULK = ("find", "gfind", "xargs", "parallel", "fd", "fdfind")
UNSEEN = Word("$unseen")  # stands for a script that only exists once the line runs

# For each, the options that take a value, and how many operands come before the command.
_PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C -a --unset --chdir", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "stdbuf": ("-i -o -e", 0),
    "exec": ("-a", 0),
    "strace": ("-e -o -p -s -u -E -P", 0),
    "sshpass": ("-p -f -d", 0),
    "flock": ("-w -E --timeout", 1),
    "xargs": ("-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars", 0),
    **dict.fromkeys(("chroot", "taskset", "chrt"), ("", 1)),
    **dict.fromkeys(("nohup", "command", "builtin", "busybox", "toybox", "setsid", "coproc"), ("", 0)),
    **dict.fromkeys(("pkexec", "fakeroot", "unshare", "unbuffer", "caffeinate", "npx", "uvx"), ("", 0)),
}
# These join their operands into one text for a shell.
_JOINERS = {
    "eval": ("", 0),
    "watch": ("-n --interval", 0),
    "ssh": ("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", 1),
    "parallel": ("-a -C -d -E -I -j -L -n -N -P -S --jobs --colsep --max-args --sshlogin --joblog", 0),
}
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "bundle")  # each has `run` or `exec`
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")
_ASSIGNMENT = lazy_pattern(r"\w+=")
_INTERPRETER = lazy_pattern(r"(python|pypy|perl|ruby|node|nodejs|php|lua|pwsh)[\d.]*")
_STDIN = ("-", "/dev/stdin", "/dev/fd/0")


def wrapped(command: Command) -> list[Command]:
    """The commands that this one runs from its own words."""
    bulk = command.bulk or command.program in BULK
    inner = (tuple(dropwhile(lambda word: _ASSIGNMENT.match(word.text), each)) for each in _inner(command))
    return [
        replace(command, words=words, assignments=(), wrapper=command, bulk=bulk) for words in inner if words
    ]


def _inner(command: Command) -> list[Sequence[Word]]:
    program, rest = command.program, command.words[1:]
    if program in ("find", "gfind", "fd", "fdfind"):
        actions = _FD_ACTIONS if program.startswith("fd") else _FIND_ACTIONS
        starts = [at + 1 for at, word in enumerate(rest) if word.text.strip() in actions]
        if len(starts) > MOST_ACTIONS:
            raise TooMuch
        return [_action(rest[at:]) for at in starts]
    if program in _RUNNERS and command.arguments[:1] in (["run"], ["exec"]):
        return [after_options(rest[1:], "-p --python --with --project --directory --group --extra")]
    if program not in _PREFIXES or (program == "command" and has_option(command.arguments[:1], "vV")):
        return []
    valued, skipped = _PREFIXES[program]
    words = after_options(rest, valued)[skipped:]
    if program == "xargs" and words and words[0].text == _placeholder(command.arguments):
        return [[UNSEEN]]
    return [] if _option_script(command) else [words]


def _action(words: Sequence[Word]) -> list[Word]:
    end = next((at for at, word in enumerate(words) if _ends(word.text, words[at - 1].text)), len(words))
    return list(words[:end])


def _ends(text: str, before: str) -> bool:
    return text.strip() == ";" or (text == "+" and "{}" in before)


def _placeholder(arguments: Sequence[str]) -> str:
    for text, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if text.startswith("-I"):
            return text[2:] or following
    return "{}"


def script(command: Command) -> Word | None:
    """The text that this command hands to a shell."""
    program, rest = command.program, command.words[1:]
    if given := _option_script(command):
        return given
    if program == "trap" and len(words := after_options(rest)) > 1:
        return words[0]
    if program in _JOINERS:
        valued, skipped = _JOINERS[program]
        words = after_options(after_options(rest, valued)[skipped:], valued)
        words = list(takewhile(lambda word: not word.text.startswith(":::"), words))
        if words:
            sources = tuple(source for word in words for source in word.sources)
            return Word(" ".join(word.text for word in words), sources)
        return _input(command) if program in ("ssh", "parallel") else None
    if program in (*SHELLS, "source", "."):
        file = code_file(command)
        return _input(command) if file is None else UNSEEN if file.text.startswith("<(") else None
    return None


def _option_script(command: Command) -> Word | None:
    """As in `sh -c TEXT`, `su -c TEXT` and `env -S TEXT`."""
    program, rest = command.program, command.words[1:]
    if program in SHELLS:
        words = _shell_operands(rest)
        if has_option(command.arguments[: len(rest) - len(words)], "c"):
            return words[0] if words else UNSEEN
    elif program in ("su", "runuser", "script", "flock", "env"):
        letter, name = ("S", "--split-string") if program == "env" else ("c", "--command")
        own = len(rest) - len(after_options(rest, "-u -C")) if program == "env" else len(rest)
        for at, word in enumerate(rest[: 2 if program == "flock" else own]):
            if found := re.fullmatch(rf"(?s)(?:-[a-z]*?{letter}|{name}=?)(.*)", word.text):
                return Word(" ".join([found[1], *command.arguments[at + 1 :]]), rest[-1].sources)
    return None


def _shell_operands(words: Sequence[Word]) -> Sequence[Word]:
    dashed = [Word("-" + word.text[1:]) if word.text.startswith("+") else word for word in words]
    return words[len(words) - len(after_options(dashed, "-o -O --rcfile --init-file")) :]


def interprets(command: Command) -> bool:
    return command.program in (*SHELLS, "source", ".") or bool(_INTERPRETER.fullmatch(command.program))


def code_file(command: Command) -> Word | None:
    """The file, module or text that a shell or an interpreter runs, or None if that is its input."""
    rest = command.words[1:]
    words = _shell_operands(rest) if command.program in SHELLS else after_options(rest, "-W -X -I")
    options = command.arguments[: len(rest) - len(words)]
    if command.program in SHELLS and has_option(options, "s"):
        return None
    if command.program not in SHELLS and (attached := [o for o in options if re.match("-[cme].", o)]):
        return Word(attached[0][2:])
    return None if not words or "-" in options or words[0].text in _STDIN else words[0]


def _input(command: Command) -> Word | None:
    if command.stdin:
        return command.stdin if not command.stdin_is_file else UNSEEN if command.stdin.sources else None
    before = command.upstream
    if before is None:
        return None
    if before.program == "cat" and not before.arguments:
        return before.stdin if before.stdin and not before.stdin_is_file else UNSEEN
    if before.program == "echo" and not before.bulk:
        return Word(unescape_c(" ".join(word.text for word in after_options(before.words[1:]))))
    return None if command.program == "ssh" else UNSEEN
