"""Which of a command's changes need the owner's yes: a way out of the sandbox is a file that runs later."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gillie.core.records import well_formed
from gillie.core.values import lazy_pattern
from gillie.sentinel.policy import Policy

if TYPE_CHECKING:
    from gillie.sentinel.undo import Change

# All that git writes into a repository's settings by itself. Any other line may name a program to run.
_PLAIN_GIT_SETTING = lazy_pattern(
    r"""\s*(?:\[(?:core|user|extensions|init|(?:remote|branch|submodule)\ "[\w./@+-]*")\]
    |(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|name|email
      |fetch|merge|rebase|active|tagopt|promisor|partialclonefilter|objectformat|refstorage|defaultbranch
      )\s*=[^\\\[\r]*
    |(?:url|remote)\s*=\s*(?!.*::)[\w./~][^\\\[\r]*)?\s*""",
    re.VERBOSE | re.IGNORECASE,
)
LONGEST_GIT_SETTINGS = 100_000


def guarded_changes(changes: Sequence["Change"], policy: Policy, tool: str) -> list[str]:
    return [
        well_formed(str(change.path))
        for change in changes
        if policy.guards(tool, str(change.path), changed=True) and not _harmless(change, policy, tool)
    ]


def _harmless(change: "Change", policy: Policy, tool: str) -> bool:
    """Making, cloning and removing a repository must stay quiet."""
    if policy.guards(tool, str(change.path), changed=False):
        return False
    if change.after is None or change.after.kind == "folder":
        return True
    if change.path.parts[-2:] != (".git", "config") or change.after.kind != "file":
        return False
    content = change.read(LONGEST_GIT_SETTINGS)
    lines = content.decode(errors="replace").split("\n")
    return len(content) < LONGEST_GIT_SETTINGS and all(map(_PLAIN_GIT_SETTING.fullmatch, lines))
