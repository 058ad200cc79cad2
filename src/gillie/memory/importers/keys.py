"""Keys that can be told by their form, such as one that was once pasted into a chat."""

import re

from gillie.core.values import lazy_pattern
from gillie.sentinel.scrubbing import HIDDEN

# Each form starts with plain letters, which are quick to look for.
_KEY = lazy_pattern(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\:,]{40,}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
    r"|(?:sk-|gh[pousr]_|github_pat_|xox[abp]-|xapp-|gsk_|hf_|xai-|tvly-|glpat-|sk_live_)"
    r"(?=[\w-]{0,100}\d)[\w-]{20,}"
    r"|(?:AIza[\w-]{35}|AKIA[0-9A-Z]{16})(?![\w+/-])"
    r"|(?P<name>(?:KEY|TOKEN|SECRET|PASSWORD)=\\?[\"']?)(?=[\w+/.-]{0,100}\d)\w[\w+/.-]{15,}"
    r"|:AA[\w-]{33}(?![\w-])",  # the secret half of a Telegram bot's token
    re.ASCII,
)
_HEADING = lazy_pattern(
    r"\b(?:passwords|credentials|logins|secrets|(?:api )?keys|tokens)\b|密码|密钥", re.IGNORECASE
)
_MIXED = lazy_pattern(r"(?<!\S)(?=\S*\d)(?=\S*[A-Za-z])\S{7,}")


def listed_under(heading: str, text: str) -> bool:
    """Whether it reads like an entry in a list of passwords."""
    return bool(_HEADING.search(heading) and _MIXED.search(text))


def hidden(text: str) -> str:
    """The text may be JSON, in which a line break before a key is two characters."""

    def replace(found: re.Match[str]) -> str:
        if found["name"]:
            return found["name"] + HIDDEN
        before = text[max(0, found.start() - 2) : found.start()]
        within_word = found[0][0].isalpha() and re.search(r"(?<!\\)[A-Za-z0-9]\Z", before)
        return found[0] if within_word else HIDDEN

    return _KEY.sub(replace, text)
