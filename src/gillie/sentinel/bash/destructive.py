"""Commands whose purpose is to remove or stop something. docs/command-warnings.md has the definition."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

from gillie.core.values import lazy_pattern
from gillie.sentinel.bash.model import Command
from gillie.sentinel.bash.words import after_options, has_option, operands
from gillie.sentinel.bash.wrappers import interprets
from gillie.sentinel.bash.writing import written


class Harm(Enum):
    FILES = auto()
    DATA = auto()
    PROCESSES = auto()
    PERMISSIONS = auto()


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DELETERS = _names("rm rmdir unlink shred srm wipe trash trash-put trash-empty rimraf del rd remove-item")
_ERASERS = _names(
    "truncate wipefs blkdiscard mke2fs mkswap lvremove vgremove dropdb dropuser userdel deluser"
)
_KILLERS = _names("kill pkill killall killall5 skill xkill taskkill shutdown reboot halt poweroff")
_DATABASES = _names("psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli sqlcmd clickhouse-client")
_MANAGERS = _names(
    "docker docker-compose podman kubectl helm terraform tofu pulumi aws gcloud gsutil az gh rclone s3cmd"
    " zfs zpool btrfs diskutil cryptsetup hadoop hdfs svn hg mysqladmin"
)
_REMOVES = lazy_pattern(r"rm[irb]?|-rmr?|remove|del|prune|purge|destroy|drop|(delete|terminate|erase)[\w-]*")
_DISK = lazy_pattern(r"/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|loop|mapper/)")
_DROPS = lazy_pattern(
    r"(?i)\b(drop\s+(table|database|schema|view|index|column|user)|truncate\s+\w|delete\s+from|flush(all|db)\b)"
    r"|\.(drop|dropDatabase|deleteMany)\("
)
_CODE_DELETES = lazy_pattern(
    r"\b(rmtree|unlink|unlinkSync|rmSync|rm_rf|os\.remove|os\.rmdir)\b|system ?\(\s*[\"']rm\b"
)


def harm(command: Command) -> Harm | None:
    program, arguments = command.program, command.arguments
    if arguments in (["--help"], ["--version"]) or (program not in _DELETERS and "--dry-run" in arguments):
        return Harm.DATA if any(map(_DISK.match, command.writes)) else None
    if _deletes(command, program, arguments):
        return Harm.FILES
    if _empties(command, program, arguments) or _discards(command, program, arguments):
        return Harm.DATA
    if _stops(program, arguments):
        return Harm.PROCESSES
    changes_rights = program in ("chmod", "chown", "chgrp", "setfacl", "chattr")
    if changes_rights and (command.bulk or has_option(arguments, "R", "--recursive")):
        return Harm.PERMISSIONS
    return None


def _deletes(command: Command, program: str, arguments: list[str]) -> bool:
    if program in ("find", "gfind"):
        return any(text.strip() == "-delete" for text in arguments)
    if program == "rsync":
        return any(text.startswith("--del") for text in arguments) and not has_option(arguments, "n")
    if program == "mv":
        return arguments[-1:] == ["/dev/null"]
    if interprets(command) or program.endswith("awk"):
        return bool(_CODE_DELETES.search(_given(command)))
    return program in _DELETERS


def _empties(command: Command, program: str, arguments: list[str]) -> bool:
    if any(map(_DISK.match, written(command))):
        return True
    if program in ("cp", "dd"):
        return operands(arguments)[:1] == ["/dev/null"] or "if=/dev/null" in arguments
    if program in ("fdisk", "sfdisk", "gdisk", "sgdisk", "parted"):
        return not (has_option(arguments, "lp", "--list") or "print" in arguments)
    silent = program in ("", ":", "true") or [program, *arguments] in (["cat", "/dev/null"], ["echo", "-n"])
    return (silent and command.overwrites) or program in _ERASERS or program.startswith(("mkfs", "newfs"))


def _discards(command: Command, program: str, arguments: list[str]) -> bool:
    if program == "git":
        rest = [word.text for word in after_options(command.words[1:], "-C -c --git-dir --work-tree")]
        return bool(rest) and rest[0] in _GIT and _GIT[rest[0]](rest[1:])
    if program in _DATABASES:
        return bool(_DROPS.search(_given(command) + " " + _given(command.upstream or command)))
    if program in _MANAGERS:
        wipes = "--delete" in arguments or ("down" in arguments and has_option(arguments, "v", "--volumes"))
        return wipes or any(map(_REMOVES.fullmatch, arguments))
    return program == "crontab" and has_option(arguments, "r")


def _stops(program: str, arguments: list[str]) -> bool:
    if program in _KILLERS:
        return arguments[:1] not in (["-0"], ["-l"], ["-L"]) and arguments[:2] != ["-s", "0"]
    if program in ("systemctl", "service", "launchctl", "docker", "podman", "screen"):
        return bool({"stop", "kill", "quit", "poweroff", "reboot", "halt"} & set(arguments))
    if program == "tmux":
        return any(text.startswith("kill-") for text in arguments)
    return program == "fuser" and has_option(arguments, "k", "--kill")


def _given(command: Command) -> str:
    return " ".join([*command.arguments, command.stdin.text if command.stdin else ""])


def _forces_push(arguments: Sequence[str]) -> bool:
    forced = has_option(arguments, "fd", "--force", "--force-with-lease", "--delete", "--mirror", "--prune")
    return forced or any(text.startswith(("+", ":")) for text in arguments)


_GIT: dict[str, Callable[[list[str]], bool]] = {
    "reset": lambda rest: "--hard" in rest,
    "clean": lambda rest: not has_option(rest, "n"),
    "rm": lambda rest: not has_option(rest, "n", "--cached"),
    "push": _forces_push,
    "checkout": lambda rest: "--" in rest or "." in rest or has_option(rest, "f", "--force"),
    "switch": lambda rest: has_option(rest, "f", "--force", "--discard-changes"),
    "restore": lambda rest: has_option(rest, "W", "--worktree") or not has_option(rest, "S", "--staged"),
    "branch": lambda rest: has_option(rest, "D") or ("--force" in rest and has_option(rest, "d", "--delete")),
    "stash": lambda rest: rest[:1] in (["drop"], ["clear"]),
    "reflog": lambda rest: rest[:1] in (["expire"], ["delete"]),
    **dict.fromkeys(("filter-branch", "filter-repo", "prune"), lambda _: True),
}
