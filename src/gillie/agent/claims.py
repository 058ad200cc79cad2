"""Noticing a reply that speaks of a change. Receipts alone decide what is done; this only adds a notice."""

import re

_VERBS = (
    "sent|deleted|removed|saved|written|wrote|created|moved|renamed|updated|booked|scheduled|paid|e?-?mailed"
)
_CLAIM = (
    rf"\bI(?:['’]ve| have)?(?: just| now| successfully)? (?:{_VERBS})\b"
    rf"|\b(?:has|have) (?:now )?been (?:successfully )?(?:{_VERBS})\b"
    rf"|^\W*(?:done|{_VERBS})\s*[.!,]|\b(?:doing|sending|deleting|saving) (?:it|that|this) now\b"
    r"|已经?(?:为你|帮你|为您|帮您)?(?:发送|发出|删除|保存|写入|创建|移动|更新|预订|支付)"
)

NOTHING_CHANGED = "Nothing was changed or sent in this run."


def claims_change(reply: str) -> bool:
    return re.search(_CLAIM, reply, re.IGNORECASE) is not None
