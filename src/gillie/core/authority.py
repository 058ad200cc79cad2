"""Who stands behind a call. The kernel writes this into each receipt, so no model has a say in it."""

from pydantic import Field

from gillie.core.records import Record

OWNER = "owner"
PERSON = "person:"  # and the name of someone who signed in to a hosted Gillie


class Authority(Record):
    """Each is a kind, and perhaps a colon and a name, as in `owner:telegram`."""

    identity: str = OWNER  # or `agent:` and the address or number that is Gillie's own
    asked_by: str = OWNER  # or the kind of run that the owner did not start, such as `routine`
    approved_by: str = ""  # the owner, `grant` or `policy`; empty where nothing let it run
    denied_by: str = Field(default="", exclude_if=lambda who: not who)  # only a named person

    def seen_on(self, device: str) -> "Authority":
        """A person who answered on that device needs no `via` there."""
        return self.model_copy(update={field: who.removesuffix(via("", device)) for field, who in self})

    def sentence(self) -> str:
        identity = "you" if self.identity == OWNER else self.identity.partition(":")[2]
        return f"as {identity}, asked by {_who(self.asked_by)}, approved by {_who(self.approved_by)}"


def named(kind: str, name: str) -> str:
    if kind == OWNER and name.startswith(PERSON):
        return name
    return f"{kind}:{name}" if name else kind


def via(who: str, device: str) -> str:
    """A person whose answer another device has passed on. Receipts store it in these words."""
    return f"{who} via {device}"


def _who(who: str) -> str:
    if who.startswith(PERSON):
        return who.removeprefix(PERSON)
    kind, _, name = who.partition(":")
    words = {"": "nobody", OWNER: "you", "policy": "your settings", "agent": "a sub-agent"}
    words |= {"client": "another agent", "device": "another device", "operator": "the operator"}
    words |= {"followup": "a follow-up on an answer"}
    return words.get(kind, f"a {kind}") + (name and f" ({name})")
