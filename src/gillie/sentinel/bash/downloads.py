"""Running code that the same line downloads or decodes."""

from collections.abc import Iterable

from gillie.sentinel.bash.model import Command, Line, basename
from gillie.sentinel.bash.words import has_option, operands
from gillie.sentinel.bash.wrappers import code_file, interprets, script
from gillie.sentinel.bash.writing import written

_FETCHERS = ("curl", "wget", "wget2", "fetch", "aria2c", "http", "https", "xh", "nc", "ncat", "socat", "lynx")
_DECODERS = ("base64", "base32", "basenc", "xxd", "openssl", "gpg", "uudecode", "gunzip", "zcat", "xzcat")


def runs_foreign_code(line: Line) -> bool:
    foreign: set[Command] = set()  # those whose output holds what was downloaded or decoded
    files: set[str] = set()
    for command in line.commands:
        if foreign and command.words and _runs(command, foreign, files):
            return True
        # Past a download, any pipe may carry it.
        fed = (foreign and command.upstream) or (command.stdin and _any_of(foreign, command.stdin.sources))
        handed = any(basename(word.text) in files or _any_of(foreign, word.sources) for word in command.words)
        if fed or handed or _brings(command):
            foreign.update(command.lineage)
            files.update(map(basename, written(command) if command.program != "chmod" else ()))
            if command.program in _FETCHERS:
                files.update(basename(url.partition("?")[0]) for url in operands(command.arguments))
            files.discard("")
    return False


def _any_of(foreign: set[Command], commands: Iterable[Command]) -> bool:
    return not foreign.isdisjoint(commands)


def _brings(command: Command) -> bool:
    unpacks = command.program in ("gzip", "xz", "bzip2") and has_option(command.arguments, "d")
    return unpacks or command.program in _FETCHERS or command.program in _DECODERS


def _runs(command: Command, foreign: set[Command], files: set[str]) -> bool:
    first = command.words[0]
    if _any_of(foreign, first.sources) or ("/" in first.text and basename(first.text) in files):
        return True
    if not interprets(command):
        return bool((text := script(command)) and _any_of(foreign, text.sources))
    code = code_file(command) or command.stdin
    if code is None:
        return command.upstream is not None
    return _any_of(foreign, code.sources) or basename(code.text) in files
