"""Where a path really leads: the workspace, elsewhere, or somewhere that no tool may go."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from gillie.core.actions import Place
from gillie.core.errors import ToolError
from gillie.sentinel.policy import Policy

# These show running processes, with their environments and open files.
_SYSTEM = () if sys.platform == "win32" else ("/proc", "/sys", "/dev/fd")
LONGEST_PATH = 4_096


class RealFolders:
    def __init__(self, workspace: Path, closed: Sequence[Path]) -> None:
        self.workspace = workspace
        self._closed = tuple(_folded(path) for path in (*closed, *_SYSTEM))

    def resolve(self, path: str, *, follow: bool = True) -> Path:
        if not path.strip() or "\0" in path or len(path) > LONGEST_PATH:
            raise ToolError("That is not a path. Give one such as notes.txt.")
        try:
            whole = self.workspace / os.path.expanduser(path)  # noqa: PTH111 (Path's raises for ~draft.txt)
            if follow or whole.name in ("", ".."):
                return Path(os.path.realpath(whole))
            return Path(os.path.realpath(whole.parent), whole.name)
        except (OSError, ValueError) as error:
            raise ToolError(f"That path cannot be used: {error}.") from None

    def show(self, path: Path) -> str:
        parts = self._within(path)
        return str(path) if parts is None else "/".join(parts) or "."

    def off_limits(self, path: Path) -> bool:
        return _folded(path).startswith(self._closed)

    def place(self, path: Path, *, changed: bool) -> Place:
        """Moving or deleting a folder would take along the home, if that is inside it."""
        if self.off_limits(path) or (
            changed and any(each.startswith(_folded(path)) for each in self._closed)
        ):
            return Place.OFF_LIMITS
        return Place.WORKSPACE if self._within(path) is not None else Place.OUTSIDE

    def _within(self, path: Path) -> tuple[str, ...] | None:
        start = len(self.workspace.parts)
        return path.parts[start:] if path.parts[:start] == self.workspace.parts else None


class CallFolders:
    """The folders as one call sees them. It notes each path that the call looks up."""

    def __init__(self, folders: RealFolders, policy: Policy, tool: str) -> None:
        self._folders, self._policy, self._tool = folders, policy, tool
        self.workspace = folders.workspace
        self.resolved: list[Path] = []

    def resolve(self, path: str, *, follow: bool = True) -> Path:
        self.resolved.append(self._folders.resolve(path, follow=follow))
        return self.resolved[-1]

    def show(self, path: Path) -> str:
        return self._folders.show(path)

    def off_limits(self, path: Path) -> bool:
        return self._folders.off_limits(path)

    def guarded(self, path: Path, *, changed: bool = False) -> bool:
        return self._policy.guards(self._tool, str(path), changed=changed)


def _folded(path: Path | str) -> str:
    """Many file systems ignore case, so a closed folder is closed in every spelling."""
    return str(path).casefold().rstrip(os.sep) + os.sep
