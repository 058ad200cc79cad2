"""What one command sees of the computer, whichever system enforces it."""

import contextlib
import fnmatch
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from gillie.core.actions import Grant, Kind
from gillie.core.errors import ToolError
from gillie.core.values import frozen
from gillie.sentinel import rules
from gillie.sentinel.folders import RealFolders
from gillie.sentinel.policy import Policy

CREDENTIALS = (
    *(".ssh", ".gnupg", ".aws", ".kube", ".password-store", ".netrc", ".pgpass", ".npmrc", ".pypirc"),
    *(".git-credentials", ".docker/config.json", ".config/gh", ".config/gcloud"),
    *(".local/share/keyrings", "Library/Keychains"),
)
MOST_GUARDED = 1_000  # each takes a mount
USER_PACKAGES = ".python"  # in the workspace, since nothing else that a command writes lasts


@frozen
class View:
    workspace: Path
    writable: tuple[Path, ...]
    readable: tuple[Path, ...]
    hidden: tuple[Path, ...]  # within the others
    grants: tuple[str, ...]  # those that it rests on


def python() -> Path:
    """The interpreter under Gillie's own, which commands get as `python`. Gillie's packages stay out."""
    return Path(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))


def toolchain() -> list[Path]:
    prefix = Path(os.path.realpath(sys.base_prefix))
    return [
        python().parent,
        *(path for name in ("lib", "lib64", "include") if (path := prefix / name).is_dir()),
    ]


def granted(folders: RealFolders, grants: Sequence[Grant]) -> dict[str, tuple[Kind, Path]]:
    """The granted places outside the workspace that are still what they were."""
    places = {
        g.id: (g.reach.kind, Path(g.reach.target)) for g in grants if g.reach.kind in (Kind.READ, Kind.WRITE)
    }
    return {
        grant: (kind, path)
        for grant, (kind, path) in places.items()
        if os.path.lexists(path) and os.path.realpath(path) == str(path)
        if not (path.is_relative_to(folders.workspace) or folders.off_limits(path) or path == path.parent)
    }


def outermost(paths: Sequence[Path]) -> tuple[Path, ...]:
    unique = dict.fromkeys(paths)
    return tuple(path for path in unique if not any(parent in unique for parent in path.parents))


def hidden(folders: Sequence[Path], home: Path, policy: Policy, tool: str) -> tuple[Path, ...]:
    """The home, stores of credentials, and whatever the owner's rules keep from this tool."""
    patterns = [pattern for rule in policy.owner.rules for pattern in rules.guarded(rule, tool)]
    ruled, roots = list(_fitting(folders, patterns)), [*folders, *toolchain()]
    if len(ruled) > MOST_GUARDED:
        raise ToolError(
            f"Not run: the owner's rules guard {len(ruled):,} paths here, and the sandbox can hide only "
            f"{MOST_GUARDED:,}. The owner can move them together and guard a folder instead."
        )
    candidates = [home, *ruled, *(root / name for root in roots for name in CREDENTIALS)]
    real = [Path(os.path.realpath(path)) for path in candidates if os.path.lexists(path)]
    inside = [path for path in real if path.exists() and any(map(path.is_relative_to, roots))]
    return outermost(inside)


def _fitting(folders: Sequence[Path], patterns: Sequence[str]) -> Iterator[Path]:
    """Unlike in a glob, a rule's * crosses folders and case does not count, so this has to walk."""
    fits = re.compile("|".join(map(fnmatch.translate, patterns))).match
    starts = tuple(re.split(r"[*?\[]", pattern)[0] for pattern in patterns)
    left = [(str(folder), True) for folder in folders if patterns]
    while left:
        path, is_folder = left.pop()
        if fits(name := rules.folded(path)):
            yield Path(path)
        elif is_folder and (name.startswith(starts) or any(start.startswith(name) for start in starts)):
            with contextlib.suppress(OSError), os.scandir(path) as entries:
                left += [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries]


def environment(workspace: Path, home: str, zone: str) -> dict[str, str]:
    """Nothing in it is inherited."""
    system = ["/opt/homebrew/bin"] * (sys.platform == "darwin") + [
        "/usr/local/bin",
        "/usr/bin",
        "/bin",
        "/usr/sbin",
    ]
    packages = workspace / USER_PACKAGES
    return {
        "PATH": os.pathsep.join(dict.fromkeys([str(python().parent), *system, str(packages / "bin")])),
        "HOME": home,
        "TMPDIR": home,
        "LANG": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
        "TERM": "dumb",
        "TZ": zone,
        "PYTHONUSERBASE": str(packages),
        "PIP_BREAK_SYSTEM_PACKAGES": "1",  # the system is read-only here, so pip installs for the user
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_ROOT_USER_ACTION": "ignore",
        "GIT_TERMINAL_PROMPT": "0",
    }
