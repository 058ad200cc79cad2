"""What a folder is for: by the server's flag, or else by its name."""

from collections.abc import Iterable

SET_ASIDE = ("junk", "trash")  # left out of searches unless asked for

_NAMES = {
    "inbox": "inbox",
    "sent": "sent|sent items|sent messages|sent mail|gesendet|gesendete elemente|gesendete objekte|envoyés"
    "|éléments envoyés|enviados|posta inviata|已发送|已发送邮件",
    "drafts": "drafts|draft|entwürfe|brouillons|borradores|bozze|草稿|草稿箱",
    "trash": "trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöscht|gelöschte elemente"
    "|corbeille|papelera|cestino|已删除|已删除邮件",
    "junk": "junk|spam|junk e-mail|junk email|bulk|bulk mail|spamverdacht|indésirables|垃圾邮件|垃圾箱",
    "archive": "archive|archives|archiv|archivo|归档|存档",
}
_BY_NAME = {name: role for role, names in _NAMES.items() for name in names.split("|")}
_BY_FLAG = {rf"\{role}".encode(): role for role in ("sent", "drafts", "trash", "junk", "archive", "all")}


def by_flags(flags: Iterable[bytes]) -> str:
    return next((_BY_FLAG[each.lower()] for each in flags if each.lower() in _BY_FLAG), "")


def by_name(title: str) -> str:
    """Only at the top, or under the one folder that some servers put all others in."""
    parent, _, name = title.casefold().rpartition("/")
    return _BY_NAME.get(name, "") if parent in ("", "inbox", "[gmail]", "[google mail]") else ""
