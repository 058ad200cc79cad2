"""What plain code can tell of a message: whether it asks, orders or only tells, and what it calls for."""

import re
from functools import lru_cache

from gillie import times
from gillie.core.values import frozen, lazy_pattern
from gillie.models.constrained.names import names

LONGEST = 2_000  # characters of a message that are looked at
NAME = "\ufffc"  # stands for a file or an address, so that "contacts.csv" does not speak of contacts

_QUOTE = lazy_pattern(r"""`([^`]+)`|"([^"]+)"|“([^”]+)”|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")
_BREAK = lazy_pattern(
    r"(?<=[.!?,;:\n])\s+|(?<=[。！？，；])|\s+(?=[-–—] |(?:and|then|but|so) (?!I\b))", re.IGNORECASE
)
_LEAD_IN = lazy_pattern(
    r"^(?:[^\w\ufffc]|(?:hey|hi|oh|ok(?:ay)?|so|and|then|but|also|just|please|pls|gillie)\b"
    r"|(?:can|could|would|will) (?:you|u)\b(?=(.*)))*",
    re.IGNORECASE,
)
_QUESTION = lazy_pattern(
    r"^(?:(?:what|when|where|who|how)['’]?s?(?! (?:you|about)\b)|which|why|whose|did|does|has|is|are|am|was"
    r"|were|any\w*|got any\w*|(?:do|have|can|should|will) (?:I|we|you|they|any\w*|people))\b"
    r"|\b(?:what|when|where|who)\b.*\?$|[吗呢]\W*$|什么|多少|哪|谁|几[点号]|是啥",
    re.IGNORECASE,
)
_TELL = lazy_pattern(
    r"\b(?:(?:tell|show|read) me|let me know|wonder|(?:want|need|like) to know|remind me (?:wh|how)\w*)\b"
    r"|告诉我",
    re.IGNORECASE,
)
_SUBJECT = lazy_pattern(
    r"(?:I|we|my|our|the|he|she|it|they|you|that|this|there|thanks?|cheers|great|good|sorry|no|yes)\b|我",
    re.IGNORECASE,
)
_WANT = lazy_pattern(r"\b(?:need|want|like|please|pls|should|must)\b|[:：]\s|[请帮想要]", re.IGNORECASE)
_REFUSAL = lazy_pattern(
    r"^(?:don['’]?t|do not|never|no need to|stop)\b(?! (?:let me )?forget| need| want)|^(?:不要|不用)",
    re.IGNORECASE,
)

_RUNS = lazy_pattern(r"\b(?:you|output of|result of) run(?:ning)?\b(?! through)|\boutput of\b", re.IGNORECASE)

_FILES = r"(?:files?|folders?|director(?:y|ies)|workspace|documents?|docs?|notes?)\b"
# The tools that are always in the prompt, and the words that call for each.
_HINTS = {
    "write_file": r"\b(?:write|save|create|add|append|jot|store|draft|compose|include|copy|record|tack|type"
    r"|update \ufffc with|(?:make|start) (?:me |up )?(?:an?|new)|set up|(?:note|put|get) .{0,60}\bdown"
    r"|new (?:file|line)|one more|another|(?:last|extra) line|bottom|should (?:contain|have|hold))(?!\w)"
    r"|\b(?:put|stick|pop|keep|list|note|dump|log|goes)\b[^\ufffc]*\b(?:in|into|to|on|onto|at"
    r"|as) [^\ufffc]*\ufffc|写|保存|存到|创建|新建|添加|加[上到一]",
    "edit_file": r"\b(?:change(?! (?:the |its )?(?:file ?)?name)|replace|swap|switch|fix|correct|edit|update"
    r"|amend|typo|\w*spel[lt]\w*|instead|rather than"
    r"|should (?:say|read|be(?! called| named| in| moved| renamed))|make (?:it|that|\ufffc say)|meant|wrong"
    r"|mistake|says .{1,40} but)\b|(?<!\ufffc )(?:->|→)(?! \ufffc)|\b(?:remove|delete|take|cut"
    r"|cross)\b[^\ufffc]+\b(?:from|in|out of|off) \ufffc|(?<!名)改(?!名)|替换",
    "move_file": r"\b(?:re(?:name|locate|title)d?|move|be moved|mv|shift|stash|transfer|archive|belongs"
    r"|call (?:it|\ufffc)|(?:be|was|were) (?:called|named)|(?:the|its|new|different|another"
    r"|file) ?name)(?!\w)|\bfile (?:it|\ufffc) (?:away|in|under)|\b(?:put|stick|pop|tuck|drop|chuck|send"
    r"|place) (?:the file )?(?:it|\ufffc) (?:away|in|into|to|under)\b(?! \ufffc)"
    r"|\ufffc.*\b(?:in|into|to|under)\b.*\b(?:folder|directory)|移|重命名|改名|放[到进]",
    "delete_file": r"\b(?:delete|remove)d?\b(?![^\ufffc]+\b(?:from|in) \ufffc)|\b(?:del|rm|erase|bin|trash"
    r"|rid|wipe|toss|zap|purge|destroy|throw|chuck|ditch|scrap|discard|nuke|junk|shred|gone"
    r"|clear (?:out|away)|(?:can|to) go(?! \w)|(?:don['’]?t|no longer) (?:need|want))\b"
    r"|\b(?:drop|lose|dump|kill) \ufffc(?! (?:in|into|to)\b)|删",
    "shell": r"\b(?:run(?! (?:an?|me|through|out)\b)|exec(?:ute)?|command|terminal|shell|bash)\b|运行|执行"
    r"|命令",
    "remember": r"(?<!n['’]t )(?<!nt )(?<!not )(?<!\bI )\bremember\b"
    r"|\b(?:(?:don['’]?t|not|never)(?: ever)? forget|about me|your notes|in mind|fyi|memory|memori[sz]e"
    r"|correction|for (?:the record|(?:the )?future|later|reference)|you (?:should )?know"
    r"|(?:a|take|mental) note|note (?:that|this|down)|(?:save|store|keep|update) (?:this|that))\b|^note\b"
    r"|记住|记一下",
    "forget": r"(?<!n['’]t )(?<!nt )(?<!me )(?<!not )(?<!never )\bforget\b|\bfrom (?:your )?memory\b|忘掉"
    r"|忘记",
}
_LOOKS = {
    "list_files": rf"\b(?:list|show|see|open|what|whats|all|everything|anything|contents?)\b.*\b{_FILES}"
    r"|^ls\b|\bwhich files (?:do|are|have I|exist)|\bfolder (?:contain|hold|have)|哪些文件|文件夹",
    "search_files": rf"(?=.*\b{_FILES}).*\b(?:mention\w*|about|word|says?|contain(?:s|ing)|find(?! out)"
    r"|search|locate|look(?:ing)? (?:for|through)|hunt|track down|dig|where\w*|which (?:folder|file|one|of"
    r"|note|document))\b|\bwhere did I (?:write|save|note|mention)\b|\bgrep\b|哪个文件|找.*文件",
}
CHANGING = frozenset(_HINTS)


@frozen
class Wish:
    text: str  # with `NAME` for each name, and without what it quotes
    orders: str  # that text without its questions and its refusals
    quotes: tuple[str, ...]
    command: str  # what it has in backticks
    named: bool  # it names a file or a page
    asks: bool  # for an answer
    tells: bool  # and wants nothing, such as "I lost my diary."
    questions: str
    time: str  # that it names
    changes: frozenset[str]  # the tools of `CHANGING` that it has a word for
    looks: frozenset[str]  # likewise, of those that find files


@lru_cache(maxsize=8)
def read(message: str) -> Wish:
    message = text = message[:LONGEST]
    found = [name for name in names(text) if "@" not in name]
    for name in sorted(found, key=len, reverse=True):
        text = text.replace(name, NAME)
    quoted = [each for each in _QUOTE.finditer(message) if each[0][1:-1] not in found]
    command = next((each[1] for each in quoted if each[1]), "")
    text = _QUOTE.sub(lambda each: NAME if each[0][1:-1] == NAME else "…", text.strip())
    clauses = [_clause(each) for each in _BREAK.split(text) if each.strip()]
    orders = " ".join(words for words, kind in clauses if kind in ("order", "statement"))
    changes = {name for name, hint in _HINTS.items() if re.search(hint, orders, re.IGNORECASE)}
    kinds = {kind for _, kind in clauses}
    time = times.find(message)
    return Wish(
        text=text,
        orders=orders,
        quotes=tuple(each[0][1:-1] for each in quoted),
        command=command,
        named=bool(found),
        asks="question" in kinds or bool(_TELL.search(text)) or (text.endswith(("?", "？")) and not changes),
        tells=kinds <= {"statement", "refusal"}
        and not _WANT.search(orders)
        and not text.endswith(("?", "？")),
        questions=" ".join(words for words, kind in clauses if kind == "question"),
        time=time[0] if time else "",
        changes=frozenset(changes | {"shell"} if command or _RUNS.search(text) else changes),
        looks=frozenset(name for name, hint in _LOOKS.items() if re.search(hint, text, re.IGNORECASE)),
    )


def _clause(clause: str) -> tuple[str, str]:
    """Its words after any lead-in, and its kind. "Could you" leads up to an order."""
    lead_in = _LEAD_IN.match(clause)
    assert lead_in
    words = clause[lead_in.end() :]
    if _REFUSAL.search(words):
        return words, "refusal"
    if lead_in[1] is None and _QUESTION.search(words):
        return words, "question"
    return words, "statement" if not words or _SUBJECT.match(words) else "order"
