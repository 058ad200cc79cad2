"""Handing a text to the owner's editor."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from gillie.cli.terminal import interactive
from gillie.core.errors import GillieError
from gillie.home.files import storing
from gillie.home.folder import Home
from gillie.text.decoding import decode

_IN_MEMORY = Path("/dev/shm")


@contextlib.contextmanager
def edited(text: str, name: str, home: Home, environment: Mapping[str, str]) -> Iterator[str]:
    """The copy stays off the disk where that can be done, and is kept if the block fails to save it."""
    command = _editor(environment)
    with storing(home.root):
        folder = Path(
            tempfile.mkdtemp(
                prefix="gillie-", dir=_IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else home.root
            )
        )
        (folder / name).write_text(text, encoding="utf-8")
    try:
        if status := subprocess.run([*command, str(folder / name)], check=False).returncode:
            raise GillieError(f"The editor ended with status {status}, so nothing was saved.")
        with storing(folder / name):
            after = decode((folder / name).read_bytes())
        yield after
    except GillieError as error:
        raise GillieError(f"{error} Your copy is {folder / name}.") from None
    shutil.rmtree(folder, ignore_errors=True)


def _editor(environment: Mapping[str, str]) -> list[str]:
    chosen = environment.get("VISUAL") or environment.get("EDITOR")
    if not (chosen or interactive()):
        raise GillieError("There is no terminal for an editor: set VISUAL to one, or use gillie memory add.")
    with contextlib.suppress(ValueError):
        for command in [chosen] if chosen else ["nano", "vi", "notepad"]:
            words = shlex.split(command, posix=sys.platform != "win32")
            if words and shutil.which(words[0]):
                return words
    raise GillieError("No editor was found: set EDITOR to one, or edit the note in the app's Library.")
