"""Where a sender's own words end, in a mail or a text message that has only lines to show it."""

import re

_OTHERS = re.compile(
    r"""^[ \t]*(?:
        >
      | [-_=]{2,}[ ]?(?:forward|original|weitergeleitet|urspr|message|mensaje|messaggio|转发|原始|回复的)
      | _{20}
      | (?:begin\ forwarded|anfang\ der\ weitergeleiteten|début\ du\ message|下面是被转发的邮件)
      | \[attached\ mail\ from
      | \*{0,2}(?:from|von|de|da|van|fra|från|od|от|发件人|寄件者|差出人|보낸\ 사람)\*{0,2}[ ]?[:：]
      | (?:on|am|le|el|在)\ .{0,200}(?:\n.{0,200})?(?:wrote|schrieb.{0,200}|écrit|escribió|写道)[ ]?[:：][ ]*$
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def split(text: str) -> tuple[str, str]:
    """Their own, and the rest. What others wrote can imitate the end of a quotation, so it has none."""
    start = found.start() if (found := _OTHERS.search(text)) else len(text)
    return text[:start].strip(), re.sub(r"(?m)^[ \t]*> ?", "", text[start:]).strip()
