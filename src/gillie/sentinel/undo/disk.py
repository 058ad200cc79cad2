"""Looking at paths and putting things there, never through a link."""

import contextlib
import errno
import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from gillie.core.changes import FileState, pack, unpack
from gillie.home.files import draft_in
from gillie.home.status import is_folder, is_link

LARGEST_HASHED = 64_000_000
SET_ID = stat.S_ISUID | stat.S_ISGID
_FICLONE = 0x40049409


def state_of(path: Path, status: os.stat_result) -> FileState:
    if is_link(status):
        return FileState(kind="link", link=pack(os.readlink(path)))  # noqa: PTH115 (Path's tidies the text)
    return plain_state(status.st_mode, status.st_size, status.st_mtime_ns)


def plain_state(mode: int, size: int, time: int) -> FileState:
    if stat.S_ISREG(mode):
        return FileState(kind="file", mode=stat.S_IMODE(mode), size=size, time=time)
    return FileState(kind="folder" if stat.S_ISDIR(mode) else "other", mode=stat.S_IMODE(mode))


def look(path: Path, *, hashed: bool = False) -> FileState | None:
    """What is at a path. Nothing is, where a link stands in place of a folder above it."""
    try:
        with way_to(path):
            state = state_of(path, path.lstat())
            if hashed and state.kind == "file" and state.size <= LARGEST_HASHED:
                return state.model_copy(update={"digest": digest(path)})
            return state
    except (FileNotFoundError, NotADirectoryError):
        return None


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except PermissionError:
        return ""


def matches(now: FileState | None, then: FileState | None) -> bool:
    if now and then and now.digest and then.digest:
        return (now.digest, now.mode) == (then.digest, then.mode)
    return bare(now) == bare(then)


def bare(state: FileState | None) -> FileState | None:
    return state.model_copy(update={"digest": ""}) if state and state.digest else state


@contextlib.contextmanager
def opened(path: Path | str, need: int) -> Iterator[None]:
    """A command may leave a file or folder that its own user cannot use, until they change its mode."""
    if os.access(path, need):
        yield
        return
    mode = stat.S_IMODE(os.lstat(path).st_mode)
    Path(path).chmod(mode | need << 6)
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            Path(path).chmod(mode)


@contextlib.contextmanager
def way_to(path: Path, *, write: bool = False) -> Iterator[None]:
    """Check that each step above a path is a real folder. To write, make those that are missing."""
    with contextlib.ExitStack() as stack:
        folder = ""
        for part in path.parts[:-1]:
            folder = os.path.join(folder, part)  # noqa: PTH118 (this runs for every step of every path)
            if write and not os.path.lexists(folder):
                Path(folder).mkdir()
            status = os.lstat(folder)
            if not is_folder(status):
                raise NotADirectoryError(errno.ENOTDIR, f"{folder} is not a folder any more")
            if not status.st_mode & stat.S_IXUSR:
                stack.enter_context(opened(folder, os.X_OK))
        if write:
            stack.enter_context(opened(folder, os.W_OK))
        yield


def walk(root: Path, skip: Callable[[Path], bool]) -> Iterator[tuple[Path, os.stat_result]]:
    """All under a folder, each folder before what is in it."""
    folders = [root]
    while folders:
        folder = folders.pop()
        with way_to(folder), opened(folder, os.R_OK | os.X_OK), os.scandir(folder) as entries:
            found = [(folder / entry.name, entry.stat(follow_symlinks=False)) for entry in entries]
        for path, status in found:
            if not skip(path):
                yield path, status
                if is_folder(status):
                    folders.append(path)


def copy(source: Path, target: Path) -> None:
    """A clone where the file system has them, which costs no room."""
    with opened(source, os.R_OK):
        if not _clone(source, target):
            shutil.copyfile(source, target, follow_symlinks=False)
        with contextlib.suppress(OSError, AttributeError):  # not every file system has owners and modes
            status = source.lstat()
            os.chown(target, status.st_uid, status.st_gid, follow_symlinks=False)
        with contextlib.suppress(OSError):
            shutil.copystat(source, target, follow_symlinks=False)


def _clone(source: Path, target: Path) -> bool:
    if sys.platform == "darwin":
        import ctypes

        return bool(ctypes.CDLL(None).clonefile(bytes(source), bytes(target), 1) == 0)  # 1: follow no link
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError), source.open("rb") as old, target.open("wb") as new:
            fcntl.ioctl(new, _FICLONE, old.fileno())
            return True
    return False


def put(path: Path, state: FileState | None, content: Path | None = None, *, take: bool = False) -> None:
    """Make a path be this. A folder that has to go must be empty. With `take`, the content is moved."""
    with way_to(path, write=True):
        there = path.lstat() if os.path.lexists(path) else None
        if state is None:
            if there:
                _remove(path)
        elif state.kind == "folder":
            if there and not is_folder(there):
                _remove(path)
            path.mkdir(exist_ok=True)
            path.chmod(state.mode)
        else:
            with _draft(path) as draft:
                _fill(draft, state, content, take)
                if there and is_folder(there):
                    path.rmdir()
                draft.replace(path)


def _fill(draft: Path, state: FileState, content: Path | None, take: bool) -> None:
    if state.kind == "link":
        draft.symlink_to(unpack(state.link))
        return
    assert content
    if not (take and _renamed(content, draft)):
        copy(content, draft)
    draft.chmod(state.mode)
    os.utime(draft, ns=(state.time, state.time))


def move(old: Path, new: Path) -> None:
    """On another disk, the copy gets its name only once it is whole."""
    with way_to(old, write=True), way_to(new, write=True):
        if _renamed(old, new):
            return
        with _draft(new) as draft:
            if is_folder(old.lstat()):
                shutil.copytree(old, draft, symlinks=True)
            else:
                shutil.copy2(old, draft, follow_symlinks=False)
            draft.replace(new)
        erase(old)


def _renamed(old: Path, new: Path) -> bool:
    try:
        old.replace(new)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[Path]:
    draft = draft_in(path.parent)
    try:
        yield draft
    finally:
        erase(draft)


def _remove(path: Path) -> None:
    if is_folder(path.lstat()):
        path.rmdir()
        return
    try:
        path.unlink()
    except PermissionError:
        if sys.platform != "win32":
            raise
        path.chmod(stat.S_IWRITE)  # Windows removes no read-only file
        path.unlink()


def erase(path: Path) -> None:
    """Remove a path with all under it, whatever the modes."""
    if not os.path.lexists(path):
        return
    left, folders = [path], []
    while left:
        each = left.pop()
        if not is_folder(each.lstat()):
            _remove(each)
            continue
        each.chmod(0o700)
        folders.append(each)
        left += each.iterdir()
    for folder in reversed(folders):
        folder.rmdir()


def explain(error: OSError) -> str:
    return error.strerror or str(error)
