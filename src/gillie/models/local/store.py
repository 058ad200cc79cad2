"""The folder of downloaded models. It lies outside the home, so that all of a user's homes share it."""

import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from gillie.core.errors import ModelError
from gillie.core.values import frozen
from gillie.home.files import storing
from gillie.models.local.catalogue import (
    CATALOGUE,
    ENCODERS,
    PROJECTOR,
    WEIGHTS,
    Entry,
    VoiceJob,
    find,
    find_voice,
)
from gillie.models.local.children import missing_voice

_FILE_WINDOW = 16_384  # for a file of the owner's; llama.cpp lowers it to what the model knows


@frozen
class ModelFile:
    name: str
    path: Path
    window: int
    projector: Path | None = None


class Store:
    def __init__(self, environment: Mapping[str, str]) -> None:
        chosen = environment.get("GILLIE_MODELS")
        self.root = (Path(chosen).expanduser() if chosen else _cache(environment)).absolute()
        self.servers = self.root / "servers"  # locks, logs, and the address and key of each

    def create(self) -> None:
        with storing(self.root):
            self.servers.mkdir(mode=0o700, parents=True, exist_ok=True)

    def folder(self, entry: Entry) -> Path:
        return self.root / entry.name

    def has(self, entry: Entry) -> bool:
        return (self.folder(entry) / entry.last_file).is_file()

    def installed(self) -> list[Entry]:
        return [entry for entry in CATALOGUE if self.has(entry)]

    def locate(self, name: str) -> ModelFile:
        """The file that a catalogue name or a path stands for, or a `ModelError`."""
        name = name.removeprefix("local:")
        if entry := find(name):
            if not self.has(entry):
                raise ModelError(f"{entry.name} is not downloaded: run `gillie model pull {entry.name}`.")
            projector = self.folder(entry) / PROJECTOR
            weights = self.folder(entry) / WEIGHTS
            return ModelFile(entry.name, weights, entry.window, projector if projector.is_file() else None)
        with storing(Path(name)):
            if (path := Path(name).expanduser()).is_file():
                return ModelFile(path.name, path.absolute(), _FILE_WINDOW)
        raise ModelError(
            f"{name} is neither a GGUF file nor a model that Gillie knows: "
            "see `gillie model list`, then run `gillie model pull NAME`."
        )

    def encoder(self, name: str) -> Entry:
        """The downloaded model for embeddings with this name, or a `ModelError`."""
        entry = find(name, ENCODERS)
        if entry is None:
            raise ModelError(
                f"Gillie has no model for embeddings called {name}: run `gillie model pull embeddings`."
            )
        if not self.has(entry):
            raise ModelError(f"{entry.name} is not downloaded: run `gillie model pull {entry.name}`.")
        return entry

    def voice(self, job: VoiceJob, name: str) -> Entry:
        """The model with this name, if it is downloaded and can run, or a `ModelError`."""
        entry = find_voice(name)
        if entry is None or entry.job != job:
            raise ModelError(f"Gillie has no model for {job} called {name}: run `gillie model pull {job}`.")
        if reason := missing_voice():
            raise ModelError(reason)
        if not self.has(entry):
            raise ModelError(f"{entry.name} is not downloaded: run `gillie model pull {entry.name}`.")
        if job == "speech" and not shutil.which("espeak-ng"):
            raise ModelError(
                "Piper's voices need the program espeak-ng: install it, as with `apt install espeak-ng`."
            )
        return entry


def _cache(environment: Mapping[str, str]) -> Path:
    if sys.platform == "win32":
        folder = environment.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        folder = "~/Library/Caches"
    else:
        folder = environment.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(folder).expanduser() / "gillie" / "models"
