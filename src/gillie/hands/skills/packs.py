"""Finding the skills among files, wherever those are, and reading each within the limits."""

import hashlib
import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from dataclasses import field
from pathlib import Path
from typing import NamedTuple

from gillie.core.errors import NotFound, TooLarge
from gillie.core.records import well_formed
from gillie.core.values import frozen
from gillie.hands.skills import manifest
from gillie.hands.skills.manifest import FILE, Unusable
from gillie.home.status import is_folder, is_link

MOST_FILES, MOST_BYTES = 2_000, 25_000_000  # of one skill
MOST_SKILLS, MOST_AT_ONCE = 500, 200_000_000  # that one source may bring
MOST_LOOKED_AT = 100_000  # files and folders
MOST_HOPS = 8

_CLUTTER = {"node_modules", "__pycache__", "__MACOSX"}
_NOT_ON_EVERY_SYSTEM = re.compile(r'[\x00-\x1f\\:*?"<>|\ud800-\udfff]')

Files = Mapping[str, bytes]  # by their paths in the skill


class Entry(NamedTuple):
    size: int
    read: Callable[[], bytes]  # of a link, where it leads
    link: bool = False


Tree = Mapping[str, Entry]


@frozen
class Pack:
    """One skill as a source has it. With a fault, it has no files."""

    name: str
    folder: str  # within the source
    description: str = ""
    files: Files = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    fault: str = ""


def in_folder(root: Path) -> Tree:
    """No link is followed, and nothing is read yet."""
    found: dict[str, Entry] = {}
    waiting, seen = [""], 0
    while waiting:
        prefix = waiting.pop()
        with os.scandir(root / prefix) as entries:
            for each in entries:
                if (seen := seen + 1) > MOST_LOOKED_AT:
                    raise TooLarge(f"{root} has over {MOST_LOOKED_AT:,} files: name the skill's own folder.")
                status, path = each.stat(follow_symlinks=False), Path(each)
                if is_link(status):
                    found[prefix + each.name] = Entry(0, _target_of(path), link=True)
                elif stat.S_ISREG(status.st_mode):
                    found[prefix + each.name] = Entry(status.st_size, path.read_bytes)
                elif is_folder(status) and each.name not in (".git", ".history", ".venv", *_CLUTTER):
                    waiting.append(f"{prefix}{each.name}/")
    return found


def _target_of(link: Path) -> Callable[[], bytes]:
    return lambda: os.fsencode(link.readlink().as_posix())


def within(tree: Tree, folder: str) -> Tree:
    prefix = f"{folder}/" if folder else ""
    return {name.removeprefix(prefix): entry for name, entry in tree.items() if name.startswith(prefix)}


def skill_folders(names: Iterator[str] | Tree) -> list[str]:
    """What is within a skill belongs to it, even another SKILL.md."""
    paths = map(posixpath.split, names)
    found = {folder for folder, name in paths if name.lower() == FILE.lower()}
    return sorted(each for each in found if found.isdisjoint(_above(each)))


def _above(folder: str) -> Iterator[str]:
    while folder:
        yield (folder := folder.rpartition("/")[0])


def packs(tree: Tree, source: str, own_name: str) -> list[Pack]:
    """`own_name` is that of the folder which holds the tree."""
    folders = skill_folders(tree)
    if not folders:
        linked = any(entry.link for entry in tree.values())
        raise NotFound(
            f"There is no {FILE} in {source}{', and links are not followed' * linked}: "
            "name a skill's folder, or a folder of skills."
        )
    if len(folders) > MOST_SKILLS:
        raise TooLarge(f"{source} has over {MOST_SKILLS} skills: name a folder with fewer.")
    found: list[Pack] = []
    size = 0
    for folder in sorted(folders, key=lambda each: each.count("/")):
        each = pack(within(tree, folder), posixpath.basename(folder) or own_name, folder)
        twin = next((other for other in found if other.name == each.name and not other.fault), None)
        if twin and not each.fault and twin.files != each.files:
            found.append(Pack(each.name, folder, fault=f"{twin.folder} has the same name: rename one."))
        elif each.fault or not twin:  # a repository often has a copy for each agent
            found.append(each)
        if (size := size + sum(map(len, each.files.values()))) > MOST_AT_ONCE:
            raise TooLarge(f"The skills in {source} have over {MOST_AT_ONCE // 10**6} MB: add fewer at once.")
    return sorted([*found, *_linked(tree, folders)], key=lambda each: each.name)


def _linked(tree: Tree, folders: list[str]) -> Iterator[Pack]:
    """A link that stands among skills is likely one, and must not vanish without a word."""
    shelves = {posixpath.dirname(each) for each in folders if each}
    for path, entry in tree.items():
        shelf, name = posixpath.split(well_formed(path))
        if entry.link and shelf in shelves and "." not in name:
            yield Pack(name, well_formed(path), fault="It is a link: add the folder that it leads to.")


def pack(tree: Tree, folder_name: str, folder: str = "") -> Pack:
    folder, name = well_formed(folder), manifest.name_from(folder_name)
    try:
        files, left_out = read(tree)
        said = manifest.read(files[FILE])
        if not (name := manifest.name_from(said.name) or name):
            raise Unusable(f"{FILE} has no name: add a line that begins with name: at its top.")
    except Unusable as error:
        return Pack(name or well_formed(folder_name), folder, fault=str(error))
    return Pack(name, folder, said.description, files, left_out)


def read(tree: Tree) -> tuple[Files, tuple[str, ...]]:
    """A skill's files, and the names of those that are left out."""
    try:
        entries, left_out = usable(tree)
        if FILE not in entries:
            raise Unusable(f"{FILE} is missing, or is a link that leaves the skill: put the file there.")
        if len(entries) > MOST_FILES or sum(each.size for each in entries.values()) > MOST_BYTES:
            raise Unusable(
                f"A skill may have {MOST_FILES:,} files and {MOST_BYTES // 10**6} MB: take some files out."
            )
        return {name: entry.read() for name, entry in entries.items()}, left_out
    except OSError as error:
        raise unreadable(error) from None


def unreadable(error: OSError) -> Unusable:
    return Unusable(well_formed(f"Gillie cannot read {error.filename} ({error.strerror}): check that file."))


def usable(tree: Tree) -> tuple[Tree, tuple[str, ...]]:
    """Hidden files are no part of a skill: they hold keys, and what programs would run by themselves."""
    shown = {name: entry for name, entry in tree.items() if not _hidden(name)}
    entries: dict[str, Entry] = {}
    taken: set[str] = set()
    left_out = []
    for name in sorted(shown):
        entry = _followed(shown, name)
        if entry is None or _NOT_ON_EVERY_SYSTEM.search(name) or name.casefold() in taken:
            left_out.append(well_formed(name))
        else:
            entries[FILE if name.lower() == FILE.lower() else name] = entry
            taken.add(name.casefold())
    return entries, tuple(left_out)


def _hidden(name: str) -> bool:
    return any(not part or part.startswith(".") or part in _CLUTTER for part in name.split("/"))


def _followed(tree: Tree, name: str) -> Entry | None:
    """By the names alone, so a link can lead to nothing but another file of the same skill."""
    for _ in range(MOST_HOPS):
        entry = tree.get(name)
        if entry is None or not entry.link:
            return entry
        if entry.size > 4_096:
            return None
        name = posixpath.normpath(posixpath.join(posixpath.dirname(name), os.fsdecode(entry.read())))
    return None


def digest(files: Files) -> str:
    listed = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    return hashlib.sha256(ascii(listed).encode()).hexdigest()[:20]


def mode_of(name: str, data: bytes) -> int:
    """Archives and some disks lose the mode, so it follows from the file."""
    return 0o777 if data.startswith(b"#!") or name.startswith("scripts/") else 0o666
