"""The detached process that runs llama.cpp's server until it is idle. `serving` has the protocol."""

import contextlib
import dataclasses
import json
import os
import secrets
import sys
import threading
import time
import urllib.request
from pathlib import Path
from typing import Any

import xllamacpp  # type: ignore[import-untyped]

from gillie.core.records import Json
from gillie.home.files import write_atomically
from gillie.home.locks import lock, try_lock
from gillie.models.local.serving import Served, ServerFiles


def main(order: Json) -> None:
    files = ServerFiles(Path(order["state"]))
    with contextlib.ExitStack() as held:
        with lock(files.gate):
            if not held.enter_context(try_lock(files.alive)):
                return
            write_atomically(files.state, b"")
        key = secrets.token_urlsafe(32)
        server = xllamacpp.Server(_parameters(order, key))
        served = _describe(server.listening_address, key)
        with lock(files.gate):
            if files.state.exists():
                write_atomically(files.state, json.dumps(dataclasses.asdict(served)).encode())
        threading.Thread(target=_note_work, args=(files, server.listening_address, key), daemon=True).start()
        while _wanted(files, order["idle_seconds"]):
            time.sleep(0.25)
        os._exit(0)  # an orderly end would wait for a reply that nobody wants


def _parameters(order: Json, key: str) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = order["weights"]
    parameters.mmproj.path = order["projector"]
    parameters.hostnames, parameters.port = ["127.0.0.1"], 0
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.verbosity = 1  # errors only: no prompt reaches the log
    parameters.n_ctx, parameters.n_parallel = order["window"], 1
    parameters.n_batch = 256  # a request can be stopped only between batches
    parameters.cache_ram_mib = 1024  # for the prompts of other conversations
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = order["threads"]
    # Without a graphics card, thinking takes minutes a step.
    parameters.enable_reasoning = 0
    parameters.default_template_kwargs = {"enable_thinking": "false"}
    return parameters


def _ask(url: str, key: str) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, headers={"Authorization": f"Bearer {key}"})) as answer:
        return json.load(answer)


def _describe(address: str, key: str) -> Served:
    facts = _ask(f"{address}/props", key)
    template = facts["chat_template_caps"]
    return Served(
        base_url=f"{address}/v1",
        api_key=key,
        window=facts["default_generation_settings"]["n_ctx"],
        native_tools=template["supports_tools"] and template["supports_tool_calls"],
        vision=facts["modalities"]["vision"],
    )


_asking = threading.Lock()  # held while the server has yet to say whether it is at work


def _note_work(files: ServerFiles, address: str, key: str) -> None:
    """Touch the state file while requests come or run. A busy server answers between batches only."""
    last = None
    while True:
        with _asking, contextlib.suppress(OSError):
            (slot,) = _ask(f"{address}/slots", key)
            if slot["is_processing"] or slot.get("id_task") != last:
                last = slot.get("id_task")
                os.utime(files.state)
        time.sleep(0.5)


def _wanted(files: ServerFiles, idle_seconds: int) -> bool:
    try:
        with lock(files.gate):
            if time.time() - files.state.stat().st_mtime < idle_seconds or _asking.locked():
                return True
            files.state.unlink()
    except FileNotFoundError:
        pass
    return False


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
