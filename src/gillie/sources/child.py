"""The process of one sync. Parsers are big, and a bad file or server must not take the daemon down."""

import json
import os
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import TextIO
from zoneinfo import ZoneInfo

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import Json
from gillie.core.words import brief, counted
from gillie.sources.cache import Cache, module
from gillie.sources.contract import Source
from gillie.sources.job import Job

MOST_NAMED = 3
LONGEST_CAUSE = 400
REPEAT_SECONDS = 10  # after which the same progress is said again, as a sign of life


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if "plugin" not in order:
        sys.modules["numpy"] = None  # type: ignore[assignment]  # or openpyxl loads it
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # nothing that a library or a plugin prints can pass for the answer
    try:
        ending = _work(order, output)
    except GillieError as error:
        state = getattr(error, "state", "malformed" if isinstance(error, TooLarge) else "unavailable")
        ending = {"state": state, "detail": brief(str(error), LONGEST_CAUSE * MOST_NAMED)}
    except Exception as error:
        traceback.print_exc()
        ending = {
            "state": "malformed",
            "detail": f"Reading it broke ({type(error).__name__}): please report it.",
        }
    print(json.dumps(ending), file=output, flush=True)


def _work(order: Json, output: TextIO) -> Json:
    said, when = "", 0.0

    def progress(text: str) -> None:
        nonlocal said, when
        if text != said or time.monotonic() - when >= REPEAT_SECONDS:
            said, when = text, time.monotonic()
            print(json.dumps({"progress": text}), file=output, flush=True)

    source = Source.model_validate(order["source"])
    syncing, zone = module(source.kind, "syncing"), ZoneInfo(order["zone"])
    with Cache.opened(Path(order["cache"]), bytes.fromhex(order["key"]), source.kind) as cache:
        job = Job(source, order["secret"], cache, order["now"], zone, tuple(order["addresses"]), progress)
        job.plugin = order.get("plugin", {})
        if order["only_check"]:
            syncing.check(job)
            return {"state": "stale", "detail": ""}
        items, detail = syncing.sync(job), _problems(cache)
    state, why = job.declared or ("partial" if detail else "fresh", "")
    return {"state": state, "detail": f"{why} {detail}".strip(), "items": items, "as_of": job.as_of}


def _problems(cache: Cache) -> str:
    if not (count := cache.value("SELECT count(*) FROM problems")):
        return ""
    named = "; ".join(
        f"{origin[-80:]}: {brief(cause, LONGEST_CAUSE).rstrip('.')}"
        for origin, cause in cache.problems(MOST_NAMED)
    )
    return f"{counted(count, 'item')} could not be read ({named}{'; …' * (count > MOST_NAMED)})."


def _end_with_parent() -> None:
    os.read(0, 1)
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGKILL)  # with whatever it started
    os._exit(1)


if __name__ == "__main__":
    main()
