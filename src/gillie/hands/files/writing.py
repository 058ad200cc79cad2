"""The `write_file` and `edit_file` tools. Each works out a `Change`, then shows it or makes it."""

import contextlib
import hashlib
import os
import re
import stat
from pathlib import Path

from gillie.core.actions import Action, Kind, Risk
from gillie.core.errors import ToolError
from gillie.core.handles import Context, Folders
from gillie.core.tools import Result, tool
from gillie.core.values import frozen
from gillie.hands.files.diffs import diff
from gillie.hands.files.places import GROUP, check_parents, effect, explained, look, show, unseen
from gillie.hands.files.walk import missing
from gillie.home.files import write_atomically
from gillie.home.status import is_folder
from gillie.text.decoding import decode, detect_encoding, is_text
from gillie.text.documents import HEAD, recognise, size

LARGEST = 10_000_000
_NOT_TEXT = frozenset(
    ".doc .docm .docx .odp .ods .odt .pdf .ppt .pptx .xls .xlsm .xlsx .gif .jpeg .jpg .png .webp .zip".split()  # noqa: SIM905
)
_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


@frozen
class Change:
    path: Path
    before: bytes | None  # None for a new file
    after: bytes

    def action(self, folders: Folders, verb: str, idempotent: bool = False) -> Action:
        name = show(folders, self.path)
        return Action(
            summary=f"{'Create' if self.before is None else verb} {name}",
            risk=Risk.WRITE,
            effects=(effect(Kind.WRITE, self.path),),
            preview=diff(name, decode(self.before or b""), decode(self.after)),
            preview_kind="diff",
            idempotent=idempotent,
            facts={"before": "" if self.before is None else _hash(self.before), "after": _hash(self.after)},
        )

    def make(self, folders: Folders) -> None:
        with explained(folders, self.path):
            if self.before is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self.path, self.after, 0o666)
                return
            old = self.path.stat()
            write_atomically(self.path, self.after, stat.S_IMODE(old.st_mode) & 0o777)
        # The file is written. Not every file system has owners and modes to give back.
        with contextlib.suppress(OSError, AttributeError):
            os.chown(self.path, old.st_uid, old.st_gid)
        with contextlib.suppress(OSError):
            self.path.chmod(stat.S_IMODE(old.st_mode) & 0o777)  # whatever the umask took away


def verify_written(context: Context, action: Action) -> bool:
    try:
        path = Path(action.effects[0].target)
        return path.is_file() and _hash(path.read_bytes()) == action.facts["after"]
    except OSError:
        return False


def describe_write(context: Context, path: str, content: str, append: bool = False) -> Action:
    folders = context.folders
    if folders.off_limits(place := folders.resolve(path)):
        return unseen(f"Write {show(folders, place)}", Kind.WRITE, place)
    return _plan_write(folders, path, content, append).action(
        folders, "Add to" if append else "Overwrite", idempotent=not append
    )


@tool(describe_write, verify=verify_written)
def write_file(context: Context, path: str, content: str, append: bool = False) -> Result:
    """Write a text file, replacing what it held. With append, add lines at its end."""
    change = _plan_write(context.folders, path, content, append)
    change.make(context.folders)
    verb = "Added to" if append and change.before is not None else "Wrote"
    return Result(f"{verb} {show(context.folders, change.path)}.")


def describe_edit(context: Context, path: str, old: str, new: str, every: bool = False) -> Action:
    folders = context.folders
    if folders.off_limits(place := folders.resolve(path)):
        return unseen(f"Edit {show(folders, place)}", Kind.WRITE, place)
    return _plan_edit(folders, path, old, new, every).action(folders, "Edit")


@tool(describe_edit, verify=verify_written, group=GROUP)
def edit_file(context: Context, path: str, old: str, new: str, every: bool = False) -> Result:
    """Replace the exact text old with new in a text file. It must occur once, unless every is true."""
    change = _plan_edit(context.folders, path, old, new, every)
    change.make(context.folders)
    return Result(f"Edited {show(context.folders, change.path)}.")


def _plan_write(folders: Folders, path: str, content: str, append: bool) -> Change:
    if path.endswith(("/", os.sep)):
        raise ToolError(f"{path} names a folder. Give a file in it; its folders are made as needed.")
    place = folders.resolve(path)
    before = _current(folders, place)
    if not (append and before):
        return Change(place, before, _encode(content, "utf-8"))
    encoding = detect_encoding(before)
    text = before.decode(encoding, errors="replace").removeprefix("\ufeff")
    if text and content and text[-1] not in "\r\n" and content[0] not in "\r\n":
        content = f"\n{content}"
    return Change(place, before, before + _encode(_with_line_ends(content, text), encoding))


def _plan_edit(folders: Folders, path: str, old: str, new: str, every: bool) -> Change:
    place = folders.resolve(path)
    name = show(folders, place)
    if (before := _current(folders, place)) is None:
        raise ToolError(missing(folders, place))
    if not old:
        raise ToolError("old is empty. To add text at the end, use write_file with append=true.")
    if old == new:
        raise ToolError("old and new are the same. Put the changed text in new.")
    encoding = detect_encoding(before)
    _encode(new, encoding)
    text = _lossless(before, encoding, name)
    pattern = re.compile(_LINE_END.join(map(re.escape, re.split(_LINE_END, old))))
    if not (first := pattern.search(text)):
        raise ToolError(f"That text is not in {name}. Read the file, and copy old from it exactly.")
    if not every and pattern.search(text, first.start() + 1):
        raise ToolError(
            f"That text is in {name} more than once. Put more of the text around it in old, "
            "or set every=true to replace them all."
        )
    new = _with_line_ends(new, text)
    return Change(place, before, pattern.sub(lambda _: new, text).encode(encoding, "surrogateescape"))


def _current(folders: Folders, path: Path) -> bytes | None:
    """What a file holds, if there is one. Refuses every place where plain text does not belong."""
    name, status = show(folders, path), look(folders, path)
    if status and is_folder(status):
        raise ToolError(f"{name} is a folder. Give the name of a file in it.")
    not_text = ToolError(
        f"{name} is not for plain text, and only that can be written. Use a .txt, .md or .csv file."
    )
    if path.suffix.lower() in _NOT_TEXT:
        raise not_text
    if status is None:
        check_parents(folders, path)
        return None
    if status.st_size > LARGEST:
        raise ToolError(f"{name} is over {size(LARGEST)}, too big to change. Use another file, or shell.")
    with explained(folders, path):
        data = path.read_bytes()
    if recognise(data[:HEAD], name) or not is_text(data):
        raise not_text
    # Replacing a file needs no leave from the file itself, so its mark has to be honoured here.
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise ToolError(f"{name} is read-only. Write to another file, or ask the owner to unlock it.")
    return data


def _lossless(data: bytes, encoding: str, name: str) -> str:
    """Text that gives the same bytes back, so that an edit changes nothing but its own place."""
    with contextlib.suppress(UnicodeError):
        text = data.decode(encoding, "surrogateescape")
        if text.encode(encoding, "surrogateescape") == data:
            return text
    raise ToolError(f"An edit would damage other text in {name}. Write it whole with write_file.")


def _encode(text: str, encoding: str) -> bytes:
    if len(text) > LARGEST:
        raise ToolError(f"The text is over {size(LARGEST)}. Split it into several files.")
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        character = text[error.start]
        if "\ud800" <= character <= "\udfff":
            raise ToolError("The text holds half of a character. Send it again without that.") from None
        raise ToolError(
            f"The file's encoding ({encoding}) has no “{character}”. "
            "Leave that out, or write the whole file with write_file, which saves it as UTF-8."
        ) from None


def _with_line_ends(text: str, like: str) -> str:
    """The text with the line end that is usual in `like`."""
    pairs = like.count("\r\n")
    counts = {"\n": like.count("\n") - pairs, "\r\n": pairs, "\r": like.count("\r") - pairs}
    usual = max(counts, key=counts.__getitem__)
    return re.sub(_LINE_END, usual, text) if counts[usual] else text


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
