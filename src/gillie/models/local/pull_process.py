"""The child process of a pull. Each line that it prints is a JSON report for `pulling`.

If its parent is killed, the next report finds nobody listening, and that ends it too.
"""

import json
import shutil
import sys
import time
from pathlib import Path

from gillie.core.errors import GillieError, StorageError
from gillie.home.files import storing
from gillie.models.local import hub
from gillie.models.local.catalogue import CATALOGUE, ENCODERS, WEIGHTS, Entry, find, find_voice, gigabytes
from gillie.models.local.pulling import Refused

_SPARE_BYTES = 200_000_000  # so that the journal still has room afterwards
_CONVERTED_SHARE = 0.54  # Q8_0 takes 8.5 bits for each 16


def install(entry: Entry, folder: Path) -> None:
    files = {name: hub.look_up(entry.repository, name) for name in entry.files}
    work = folder / "download"
    work.mkdir(parents=True, exist_ok=True)
    _check_disk(entry, list(files.values()), work)
    total, before, paths = sum(file.size for file in files.values()), 0, {}
    for name, file in files.items():
        for done in hub.download(file, work):
            _report("downloading", before + done, total)
        before += file.size
        paths[entry.files[name]] = file.cached or file.place(work)
    _report("preparing", 0, total)
    if entry.job == "transcription":
        from gillie.models.local import whisper_conversion

        paths = whisper_conversion.convert(paths, work)
    elif not entry.weights:
        from gillie.models.local.conversion import convert

        for share in convert(paths, work / WEIGHTS, entry.name):
            _report("preparing", int(share * total), total)
        paths = {WEIGHTS: work / WEIGHTS}
    for name, path in paths.items():
        ours = path if path.parent == work else shutil.copyfile(path, work / name)
        ours.replace(folder / name)
    shutil.rmtree(work)


def _check_disk(entry: Entry, files: list[hub.File], work: Path) -> None:
    kept = {file.place(work) for file in files}
    for leftover in set(work.iterdir()) - kept:  # of an older version, or of a cut-off conversion
        leftover.unlink()
    needed = _SPARE_BYTES - sum(path.stat().st_size for path in kept if path.exists())
    needed += sum(file.size for file in files if entry.weights or not file.cached)
    if not entry.weights:
        needed += int(sum(file.size for file in files) * _CONVERTED_SHARE)
    if needed > (free := shutil.disk_usage(work).free):
        raise StorageError(
            f"{entry.name} needs {gigabytes(needed)} and {work.parents[1]} has {gigabytes(free)} free: "
            "make room, set GILLIE_MODELS to a folder on another disk, or pull a smaller model."
        )


_reported = 0.0


def _report(state: str, done: int, total: int) -> None:
    global _reported
    if done in (0, total) or time.monotonic() - _reported > 0.1:
        _reported = time.monotonic()
        print(json.dumps({"state": state, "done_bytes": done, "total_bytes": total}), flush=True)


def main(name: str, folder: str) -> None:
    entry = find(name, (*CATALOGUE, *ENCODERS)) or find_voice(name)
    assert entry
    try:
        with storing(Path(folder)):
            install(entry, Path(folder))
    except GillieError as error:
        print(json.dumps({"error": str(error), "refused": isinstance(error, Refused)}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
