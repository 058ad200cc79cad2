"""Replacing several files of the home as one step. What a crash cuts off, the next start finishes.

All of this happens under the home's `journal` lock, while no process has the journal open.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from gillie.home.files import storing, sync_folder, write_atomically
from gillie.home.folder import Home

_PLAN = ".plan.json"


@contextlib.contextmanager
def staging(home: Home) -> Iterator[Home]:
    """An empty home in which to build what is to come in. Nothing in it counts until `swap`."""
    finish(home)
    with storing(home.staging):
        home.staging.mkdir(mode=0o700)
        try:
            yield Home(home.staging)
        finally:
            shutil.rmtree(home.staging, ignore_errors=True)


def swap(home: Home, *, move: Sequence[str] = (), to: Path | None = None, delete: Sequence[str] = ()) -> None:
    """Move and delete these paths of the home, then bring in what is staged."""
    plan = {"format": 1, "move": move, "to": str(to.relative_to(home.root)) if to else "", "delete": delete}
    with storing(home.root):
        shutil.rmtree(Home(home.staging).lock(""), ignore_errors=True)
        _flush(home.staging)
        write_atomically(home.staging / _PLAN, json.dumps(plan).encode())
        home.staging.rename(home.incoming)  # from here on it only goes forward
        sync_folder(home.root)
    finish(home)


def finish(home: Home) -> None:
    shutil.rmtree(home.staging, ignore_errors=True)
    if not home.incoming.exists():
        return
    with storing(home.root):
        if (plan := home.incoming / _PLAN).exists():
            steps = json.loads(plan.read_bytes())
            _clear(home, steps["move"], home.root / steps["to"], steps["delete"])
            plan.unlink()
            sync_folder(home.incoming)
        for path in list(home.incoming.iterdir()):
            path.replace(home.root / path.name)
        sync_folder(home.root)
        home.incoming.rmdir()


def _clear(home: Home, move: Sequence[str], to: Path, delete: Sequence[str]) -> None:
    for name in move:
        if os.path.lexists(home.root / name):
            (to / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.move(home.root / name, to / name)
            sync_folder((to / name).parent)
    for name in delete:
        (home.root / name).unlink(missing_ok=True)
    for folder in {(home.root / name).parent for name in (*move, *delete)}:
        sync_folder(folder)


def _flush(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        for name in names:
            with Path(parent, name).open("r+b") as file:
                os.fsync(file.fileno())
        sync_folder(Path(parent))
