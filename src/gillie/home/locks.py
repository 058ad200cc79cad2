"""Locks that the operating system holds, so that a killed process leaves none behind."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from gillie.core.errors import StorageError
from gillie.home.files import storing

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextlib.contextmanager
def try_lock(path: Path) -> Iterator[bool]:
    """Hold the lock for the block if nobody else does, and say whether that is so."""
    with storing(path):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            _take(descriptor)
            taken = True
        except (BlockingIOError, PermissionError):
            taken = False
        yield taken
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def lock(path: Path, seconds: float = 10) -> Iterator[None]:
    """Wait for a lock that others hold only for a moment."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with try_lock(path) as taken:
            if taken:
                yield
                return
        time.sleep(0.01)
    raise StorageError(f"Another Gillie process keeps holding {path}: end it, then try again.")
