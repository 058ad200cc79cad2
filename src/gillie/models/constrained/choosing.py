"""Which tools a small model may choose from at one step, and whether it may reply instead.

Left free, it says "nothing is on" without a look and "done" without a call, and writes where it should read.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from gillie.core.messages import ToolSpec
from gillie.core.values import frozen, lazy_pattern
from gillie.models.constrained import cueing, wishes
from gillie.models.constrained.heard import Heard
from gillie.models.constrained.names import unused
from gillie.models.constrained.searching import found_nothing
from gillie.models.constrained.wishes import Wish

_LOOKS = ("free_time", "use_skill")  # besides every tool that needs no argument
_STANDING_LOOKS = ("list_files", "recall", "search_files", "web_search")
_IDS = frozenset(("id", "ids", "event", "events", "entities"))  # parameters that only a look can fill
_FILE_CHANGES = frozenset(("write_file", "edit_file", "move_file", "delete_file"))
_READERS = frozenset(("read_file", "fetch"))
_IN_WORDS = lazy_pattern(r"\b(?:write|explain|translate|poem|story|joke|how (?:do|can|to))\b", re.IGNORECASE)
_LOOKING = lazy_pattern(
    r"\b(?:read|open|check|look|see|find|search|get(?! rid)|grab|pull|sum\w*|list (?:my|the|all))\b|[查看读]",
    re.IGNORECASE,
)
_STATES = lazy_pattern(r"\b(?:is|are|not)\b|['’]s\b|\d", re.IGNORECASE)
_NEWS = lazy_pattern(
    r"\b(?:now|new|changed?|moved|switched|actually|instead|no longer|any ?more|update|fix|wrong)\b|现在|改",
    re.IGNORECASE,
)


@frozen
class Choice:
    tools: list[ToolSpec]
    may_reply: bool = True


def choice(heard: Heard, tools: list[ToolSpec], facts: str) -> Choice:
    """`facts` are those from memory that are before the model."""
    wish, cued = heard.wish, cueing.called_for(heard.wish, tools)
    known = cueing.speaks_of(wish, facts)
    if known and _corrects(wish):
        wish = replace(wish, changes=wish.changes | {"remember"})
    if wish.changes or cued or wish.asks or wish.looks:
        fitting = wish.changes | wishes.read(heard.earlier).changes
        fitting |= set() if wish.named or cued else {"shell"}  # which can answer many a question
        tools = [tool for tool in tools if tool.name in fitting or tool.name not in wishes.CHANGING]
    calls = _Cued.of(cued, wish)
    if heard.made:
        wanted = _next(heard, calls)
    elif wish.named:
        wanted = _first_on_files(heard, calls)
    else:
        wanted = _first_change(wish, calls) or (set() if known and wish.asks else _first_look(heard, calls))
    needed = [tool for tool in tools if tool.name in wanted]
    return Choice(needed, may_reply=False) if needed else Choice(tools)


@frozen
class _Cued:
    """The names of the tools that a message cues. One that needs an id has to wait for a look."""

    looks: set[str]
    setting: set[str]  # without those that need a time, if it names none
    timed: set[str]  # those of them that do
    others: set[str]

    @classmethod
    def of(cls, tools: Sequence[ToolSpec], wish: Wish) -> "_Cued":
        needs = {tool.name: set(tool.parameters.get("required", ())) for tool in tools}
        looks = {name for name in needs if name in _LOOKS or not needs[name]}
        setting = {name for name in cueing.SETTING & needs.keys() if wish.time or "when" not in needs[name]}
        others = {name for name in needs.keys() - looks - cueing.SETTING if not needs[name] & _IDS}
        return cls(looks, setting, {name for name in setting if "when" in needs[name]}, others)


def _corrects(wish: Wish) -> bool:
    """Of a message that speaks of a known fact: whether it says how that is now."""
    if wish.asks or wish.named or not wish.changes <= {"edit_file"}:
        return False
    return bool(_NEWS.search(wish.text) and (wish.tells or _STATES.search(wish.text)))


def _first_change(wish: Wish, cued: _Cued) -> set[str]:
    if cued.setting and not wish.tells:
        return cued.setting
    if "remember" in wish.changes and not wish.asks:
        return {"remember"}
    runs = "shell" in wish.changes and not (cued.looks or cued.others or cued.setting or wish.tells)
    return {"shell"} if wish.command or runs else set()


def _first_look(heard: Heard, cued: _Cued) -> set[str]:
    wish = heard.wish
    if wish.tells or (not wish.asks and (cued.others or _IN_WORDS.search(wish.text))):
        return set()
    if looks := cued.looks | (wish.looks if wish.asks or not wish.changes else set()):
        return looks
    unknown = cueing.is_personal(wish) and not (cued.others or cueing.speaks_of(wish, heard.earlier))
    return {*cueing.USUAL_LOOKS, *_STANDING_LOOKS} if unknown else set()


def _first_on_files(heard: Heard, cued: _Cued) -> set[str]:
    wish, changes = heard.wish, heard.wish.changes & _FILE_CHANGES
    if cued.timed and (not changes or "add_routine" in cued.timed):
        return cued.timed  # work for later is set up, and not begun
    if cued.others:
        return set()
    if "shell" in wish.changes and (wish.command or not changes):
        return {"shell"}
    unseen, looking = unused(heard.typed, heard.ever), _LOOKING.search(wish.text)
    readers = set(map(_reader, unseen))
    if not wish.changes:
        return readers | cued.setting if wish.asks or looking or readers == {"fetch"} else set()
    if looking or not unseen:
        return set()
    # Once it has read a file, it writes that text back in place of the owner's.
    reads = (
        wish.asks or not changes or "edit_file" in changes or ("write_file" in changes and len(unseen) > 1)
    )
    earlier = wishes.read(heard.earlier).changes
    return {*wish.changes, *earlier, *cued.looks} | (readers if reads or "fetch" in readers else set())


def _reader(name: str) -> str:
    return "fetch" if "://" in name else "list_files" if name.endswith("/") else "read_file"


def _next(heard: Heard, cued: _Cued) -> set[str]:
    wish, tried = heard.wish, {call.name for call in heard.calls}
    if tried <= cued.looks and all(result.failed or found_nothing(result) for _, result in heard.made):
        return cued.looks - tried  # it may be in another source
    changes, last = wish.changes & _FILE_CHANGES, heard.made[-1]
    if tried == {"edit_file"} and last[1].failed and "Read the file" in last[1].text:
        return {"read_file"}
    worked = {call.name for call, result in heard.made if not result.failed}
    only_read = (
        last[0].name == "read_file" and worked <= {"read_file"} and tried <= {"read_file", "edit_file"}
    )
    if not only_read or wish.asks or not changes:
        return set()
    # It has only read what it was to change. A file that is not there can still be written.
    return {"write_file"} & changes if last[1].failed else {*changes, *_READERS}
