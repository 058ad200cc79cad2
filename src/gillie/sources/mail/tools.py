"""The model's tools for mail. What they do is in `showing` and `filing`, which are imported late."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from gillie.core.actions import Action, Risk
from gillie.core.handles import Context
from gillie.core.tools import Result, Tool, tool
from gillie.core.values import Late
from gillie.core.words import brief

if TYPE_CHECKING:
    from gillie.sources.mail import filing, showing
    from gillie.sources.service import Sources
else:
    filing, showing = Late("gillie.sources.mail.filing"), Late("gillie.sources.mail.showing")

GROUP = "mail"
SECONDS = 180

Change = Literal["archive", "delete", "flag", "unflag", "read", "unread", "inbox"]

_ASKS = (
    r"\b(?:e-?mail(?:s|ed)?|mail(?:s|ed|box)?|inbox)\b(?!-| addr| for\b)"
    r"|\b(?:did|has|have|if|whether)\b.{1,40}\b(?:(?<!\bI )(?:write|wrote|written)|repl(?:y|ied)"
    r"|answer(?:ed)?|responded|g[eo]t back|sen[dt]|in touch|contacted|reached out)\b"
    r"|\b(?:heard?|anything|something|nothing|word|news|messages?|letters?) (?:back |new "
    r"|in )?from\b(?! me\b)|\bwhat did (?:my|the) \w+ (?:say|want)\b|邮件|邮箱|来信|回信|写信"
)


def tools(sources: Callable[[], "Sources"]) -> list[Tool]:
    def describe_search(context: Context, query: str, limit: int) -> Action:
        return Action(summary=f"Search mail for “{brief(query)}”" if query else "List mail", risk=Risk.READ)

    @tool(describe_search, group=GROUP, cues=_ASKS)
    async def search_mail(context: Context, query: str = "", limit: int = 10) -> Result:
        """Find mail by a name or words, or with no query the latest.

        Filters: from: to: subject: is:unread is:flagged -is:bulk has:attachment in:inbox|sent|anywhere
        after:DATE before:DATE.
        """
        return await showing.search(sources(), query, limit)

    def describe_read(context: Context, id: str, thread: bool, attachment: str) -> Action:  # noqa: A002
        what = f"the attachment {brief(attachment)}" if attachment else "a thread" if thread else "a mail"
        return Action(summary=f"Read {what}", risk=Risk.READ)

    @tool(
        describe_read,
        group=GROUP,
        timeout=SECONDS,
        cues=r"\b(?:read|open|say|said|says)\b.{0,40}\bmail|mail-\w{6}",
    )
    async def read_mail(context: Context, id: str, thread: bool = False, attachment: str = "") -> Result:  # noqa: A002
        """Read a whole mail by its id. Or read its thread, or the attachment of that name."""
        return await showing.read(sources(), id, thread, attachment)

    def describe_save(context: Context, id: str, name: str, path: str) -> Action:  # noqa: A002
        return showing.describe_save(sources(), context, id, name, path)

    @tool(
        describe_save,
        verify=lambda context, action: showing.is_saved(action),
        group=GROUP,
        timeout=SECONDS,
        cues=r"attach|附件",
    )
    async def save_attachment(context: Context, id: str, name: str = "", path: str = "") -> Result:  # noqa: A002
        """Save a mail's attachment as a new file, by default in the workspace."""
        return await showing.save(sources(), context, id, name, path)

    @tool(
        lambda context, ids, change: filing.describe(sources(), ids, change),
        verify=lambda context, action: filing.is_done(sources(), action),
        recheck=lambda context, action: filing.look_again(sources(), action),
        undo=lambda context, action: filing.undo(sources(), action),
        group=GROUP,
        timeout=SECONDS,
        cues=r"\b(?:archive|flag|star|delete|mark)\b.{0,60}\b(?:e-?)?mail|(?:归档|删除|标记).{0,20}邮件",
    )
    async def file_mail(context: Context, ids: list[str], change: Change) -> Result:
        """Archive, delete, flag or mark mails. Delete moves them to the trash, and inbox moves them back."""
        return await filing.make(sources(), ids, change)

    return [search_mail, read_mail, save_attachment, file_mail]
