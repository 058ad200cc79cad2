"""Taking a trigger's words apart. What they name is checked in `reading`."""

import re
from typing import Any

from gillie.core.errors import GillieError
from gillie.core.words import brief
from gillie.routines.trigger import Condition
from gillie.routines.triggers import money

_QUOTED = r'"(?:[^"]|"")*"|“[^”]*”|「[^」]*」|‘[^’]*’|\'[^\']*\'(?!\w)|`[^`]*`|<https?:[^>]*>'
_VALUE = rf"(?:{_QUOTED}|[^\s\"“「，,]+)"
_WHEN = r"(?:(?:when|whenever|if|on|once|watch)\s+|每?当|如果)?\s*(?:(?:the|an?|my)\s+)?"
_THEN = r"(?:的时候|时|后)?"
_JOIN = r"(?:[\s,，;；]|and\s|but\s|并?且)*"
_KEYWORD = (
    r"(?:containing|contains|without|not containing|ignoring|where|near|field|every|check(?:ed|ing)?"
    r"|hourly|daily|weekly)\b|不?包含|不含|忽略|靠近|每"
)
_REST = rf"{_THEN}(?P<rest>{_JOIN}(?:(?:{_KEYWORD}).*)?|[.。])"
_TARGET = rf"(?P<target>{_QUOTED}|.+?)"
_FILE = r"(?:file|folder|directory)\s|文件夹|文件|目录"
_PAGE = r"(?:web ?page|page|web ?site|site|url)(?:\sat)?\s|网页|页面|网站"
_CHANGES = (
    r"(?:\s(?:changes|changed|(?:is|has|gets)\s(?:changed|modified|updated))"
    r"|(?:里|中)?(?:有|发生)?(?:变化|变动|改变|更改|更新|修改|变更|变)了?)"
)
_BELOW = (
    r"(?:\s(?:(?:is|drops|falls|goes|gets|costs)\s)?(?:below|under|less than|cheaper than|<)\s?"
    r"|\s?的?(?:价格)?(?:低于|跌破|少于|小于|降到|不到)\s?)"
)
_PRICE = r"(?:price\s(?:at|of|on)\s|price\s|价格)"
_EVENT = r"(?:event\s|(?:发生)?事件)"
_COMES = r"(?:arrives|comes(?: in)?)"
_HOOK = r"(?:web[ -]?hook(?![a-z])|网络钩子)"

_NEW_MAIL = (
    rf"(?:(?:i (?:get|receive) )?(?:an? )?(?:new )?e?-?mails?(?:\s{_COMES})?"
    rf"(?:\sfrom\s{_TARGET})?(?:\s{_COMES})?"
    rf"|(?:收到|有)(?:来自\s?(?P<sender>{_QUOTED}|.+?)\s?的)?新?邮件){_REST}"
)
_EVENT_COMING = (
    r"(?:before (?:an?|each|every) (?:calendar )?(?:event|meeting)|(?:calendar )?(?:event|meeting) is "
    rf"(?:coming(?: up)?|about to (?:start|begin))|(?:日程|会议)(?:开始前|即将开始)){_REST}"
)

_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,8})?"
_HOME = r"(?:home\s|家里的?\s?)"
_ENTITY = (
    rf"(?P<home>{_HOME})?(?P<entity>[a-z0-9_*]+\.[a-z0-9_*]+)(?:{_CHANGES}"
    rf"|(?:\s(?:becomes|turns|changes to)\s|\s?变[为成]\s?)(?P<state>{_QUOTED}|[a-z0-9_*-]+(?:\.\d+)?)"
    r"|\s?(?P<moves>opens|closes|打开|关闭)"
    r"|\s?(?:(?:is|goes|rises|falls|drops)\s)?(?:(?P<above>above|over|高于|超过)|below|under|低于)"
    rf"\s?(?P<limit>{_NUMBER}))\s?{_REST}"
)

# The first that fits counts.
_FORMS = (
    ("webhook", rf"(?:收到)?\s?{_HOOK}(?:\s(?:arrives|comes(?: in)?|fires|is called))?\s?{_REST}"),
    (
        "event",
        rf"{_EVENT}\s*(?P<target>[a-z0-9_.*-]+)(?:\s(?:happens|occurs)|\s?发生)?\s?{_REST}",
    ),
    ("file", rf"(?:{_FILE})\s*{_TARGET}\s*{_CHANGES}{_REST}"),
    ("page", rf"(?:{_PAGE})\s*{_TARGET}\s*{_CHANGES}{_REST}"),
    ("price", rf"{_PRICE}?\s*(?P<target>{_QUOTED}|\S+?)\s*{_BELOW}{money.SUM}(?:以下)?{_REST}"),
    ("", rf"{_TARGET}\s*{_CHANGES}{_REST}"),
)
_BEGUN = rf"{_HOOK}|{_HOME}|(?:event|price|file|folder|page)\b|{_FILE}|{_PAGE}|价格|事件|https?://"
_HOW = (
    "write webhook, file PATH changes, page URL changes, price at URL below 100, new mail, "
    "before each event, home ENTITY changes or event TYPE, with any filters after it."
)

_UNITS = {"s": 1 / 60, "m": 1, "h": 60, "d": 1_440, "w": 10_080}
_UNITS |= {"秒": 1 / 60, "分": 1, "小": 60, "天": 1_440, "周": 10_080}
_UNIT = r"(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|[smhd])\b|秒钟?|分钟|小时|天|周"
_CONDITION = (
    rf"(?P<name>{_QUOTED}|[\w.*:/\\-]+)\s*(?P<sign>!=|==?|[<>]=?|is not\s|is\s)\s*(?P<value>{_VALUE})"
)
_OPTIONS = (
    ("without", rf"(?:(?:without|not containing|ignoring)\s|不包含|不含|忽略)\s*(?P<value>{_VALUE})"),
    ("containing", rf"(?:(?:containing|contains)\s|包含)\s*(?P<value>{_VALUE})"),
    ("near", rf"(?:near\s|靠近)\s*(?P<value>{_VALUE})"),
    ("field", rf"field\s+(?P<value>{_VALUE})"),
    (
        "minutes",
        r"(?:check(?:ed|ing)?\s+)?(?:(?P<adverb>hourly|daily|weekly)|(?:every\s|每隔?)\s*"
        rf"(?P<count>\d{{1,9}}(?:\.\d+)?|half an|半)?\s*个?(?P<unit>{_UNIT})(?:检查|查看|看)?(?:一次)?)",
    ),
    ("where", rf"(?:where\s+)?{_CONDITION}"),
)


def parse(text: str) -> dict[str, Any] | None:
    """The fields of a `Trigger` as they were written. The kind is empty where the target must tell it."""
    if fields := _of_a_source(text) or _of_the_home(text):
        return fields
    for kind, form in _FORMS:
        if found := re.fullmatch(_WHEN + form, text, re.IGNORECASE):
            fields = {"kind": kind, "target": _unquoted(found.groupdict().get("target", "").strip())}
            return fields | (_limit(found) if kind == "price" else {}) | _options(found["rest"])
    if re.match(rf"{_WHEN}(?:{_BEGUN})", text, re.IGNORECASE):
        raise GillieError(f"“{brief(text, 60)}” is not a whole trigger: {_HOW}")
    return None


def _of_a_source(text: str) -> dict[str, Any] | None:
    """These are shorter ways to name two types of event."""
    if found := re.fullmatch(_WHEN + _EVENT_COMING, text, re.IGNORECASE):
        return {"kind": "event", "target": "event.coming"} | _options(found["rest"])
    if not (found := re.fullmatch(_WHEN + _NEW_MAIL, text, re.IGNORECASE)):
        return None
    fields = {"kind": "event", "target": "mail.arrived"} | _options(found["rest"])
    if sender := found["target"] or found["sender"]:
        # An address must be the sender's own, and not a part of one or the name that a stranger chose.
        name = _filled(sender)
        pattern = f"*{name}" if name.startswith("@") else name if "@" in name else f"*{name}*"
        condition = Condition(field="address" if "@" in name else "sender", value=pattern)
        fields["where"] = (condition, *fields.get("where", ()))
    return fields


def _of_the_home(text: str) -> dict[str, Any] | None:
    """Without the word for it, an entity's id could be a file's name or a site's."""
    found = re.fullmatch(_WHEN + _ENTITY, text, re.IGNORECASE)
    if not found or not (found["home"] or found["state"] or found["moves"]):
        return None
    entity, state = found["entity"].lower(), _unquoted(found["state"] or "")
    where = [Condition(field="entity", value=entity)]
    if found["moves"]:
        state = "open" if found["moves"].lower() in ("opens", "打开") else "closed"
    if not entity.startswith(("cover.", "valve.", "lock.", "sensor.")):  # a door's contact says on and off
        state = {"open": "on", "closed": "off"}.get(state.lower(), state)
    where += [Condition(field="state", value=state)] * bool(state)
    if limit := found["limit"]:  # as it crosses, and not at each reading beyond
        signs = (">", "<=") if found["above"] else ("<", ">=")
        where += [_condition("state", signs[0], limit), _condition("was", signs[1], limit)]
    fields = {"kind": "event", "target": "home.changed"} | _options(found["rest"])
    return fields | {"where": (*where, *fields.get("where", ()))}


def _limit(found: re.Match[str]) -> dict[str, str]:
    limit = money.matched(found)
    if not limit or not limit.amount:
        raise GillieError(f"“{found['number']}” is no limit for a price: give one above 0, such as 99.90.")
    return {"limit": money.plain(limit.amount), "currency": limit.currency}


def _options(rest: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    while (rest := re.sub(f"^{_THEN}{_JOIN}", "", rest, flags=re.IGNORECASE)) not in ("", ".", "。"):
        name, found = _option(rest)
        rest = rest[found.end() :]
        if name == "minutes":
            options[name] = _minutes(found)
        elif name == "where":
            condition = _condition(_filled(found["name"]), found["sign"], _unquoted(found["value"]))
            options[name] = (*options.get(name, ()), condition)
        else:
            value = _filled(found["value"])
            options[name] = value if name in ("near", "field") else (*options.get(name, ()), value)
    return options


def _condition(field: str, sign: str, value: str) -> Condition:
    if sign[0] not in "<>":
        return Condition(field=field, value=value, equal=sign.strip().lower() not in ("!=", "is not"))
    if not re.fullmatch(_NUMBER, value):
        raise GillieError(f"“{brief(value, 40)}” is no number: after {sign}, give one such as 21.5.")
    return Condition.model_validate({"field": field, "value": value, "order": sign})


def _option(rest: str) -> tuple[str, re.Match[str]]:
    for name, form in _OPTIONS:
        if found := re.match(form, rest, re.IGNORECASE):
            return name, found
    raise GillieError(
        f'“{brief(rest, 40)}” is no filter: write containing "some words", without "some words", '
        "where FIELD = VALUE or every 30 minutes."
    )


def _minutes(found: re.Match[str]) -> float:
    count = found["count"] or "1"
    unit = _UNITS[(found["adverb"] or found["unit"])[0].lower()]
    return unit * (float(count) if count[0].isdigit() else 0.5)


def _filled(value: str) -> str:
    if not (text := _unquoted(value)).strip():
        raise GillieError("One of that trigger's filters is empty: put some words between its quotes.")
    return text


def _unquoted(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    return value[1:-1].replace('""', '"') if value[0] == '"' else value[1:-1]
