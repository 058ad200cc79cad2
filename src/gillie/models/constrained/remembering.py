"""Memory for a small model, which mixes up what it knew with what it is being told."""

import re

from gillie.core.messages import Message, Request
from gillie.core.values import lazy_pattern

_FACT = lazy_pattern(r'^- (?:"(.*)" \(fact \w+, ([^,)]+).*|(.*))$', re.MULTILINE)
_SURFACED = "[From your memory"
KNOWN = "[You know this:"
_KEEP = lazy_pattern(
    "correction|remember|note|forget|mind|memory|fyi|know|record|update|actually|记", re.IGNORECASE
)
_ASKING = (
    r"(?:(?:please|pls|(?:can|could|will|would) you|actually|correction|remember|(?:make a |take )?note"
    r"|(?:don['’]?t|do not) forget|(?:keep|bear) (?:\w+ )?in mind|fyi|just so you know"
    r"|for (?:the )?(?:record|future|later)|(?:save|update|add) (?:\w+ )?(?:to |in )?(?:your )?memory"
    r"|(?:save|update) (?:this|that)|that|this|for me)\b|请?记住)"
)
_BEFORE = lazy_pattern(rf"^\W*(?:{_ASKING}\W*)+", re.IGNORECASE)
_AFTER = lazy_pattern(rf"[,.;-] (?:(?:so )?{_ASKING}\W*)+$", re.IGNORECASE)


def profile(system: str) -> list[Message]:
    """It follows the instructions. Here it goes after the examples, which stay cached when it changes."""
    about = system.partition("\n\n")[2]
    if not about:
        return []
    return [Message(role="user", note=f"[{_plain(about)}]"), Message(role="assistant", text="Understood.")]


def known(request: Request) -> str:
    """The facts from memory that are before it, without the words around them."""
    notes = [each.note for each in request.messages if surfaced(each)]
    text = "\n".join([request.system.partition("\n\n")[2], *notes])
    return " ".join(fact[1] or fact[3] or "" for fact in _FACT.finditer(text))


def surfaced(message: Message) -> bool:
    return not message.text and message.note.startswith(_SURFACED)


def simplified(message: Message) -> Message:
    """Without ids and dates, which it would take for the answer."""
    if not surfaced(message):
        return message
    facts = message.note.removesuffix("]").partition("\n")[2]
    return Message(role="user", note=f"{KNOWN}\n{_plain(facts)}]")


def told(request: str) -> str:
    """The owner's own words for a fact that they asked to have kept, or nothing."""
    fact = _AFTER.sub("", _BEFORE.sub("", request[:2_000]))
    asked = _KEEP.search(request[:2_000].replace(fact, "", 1))
    return fact if asked and "?" not in fact and len(request) <= 2_000 else ""


def _plain(text: str) -> str:
    return _FACT.sub(
        lambda fact: f"{fact[1] or fact[3]}{' (unconfirmed)' * (fact[2] == 'unconfirmed')}", text
    )
