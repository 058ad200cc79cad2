"""The child's side of a `Worker`."""

import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any


def answer_until_idle(answer: Callable[[Any], object], idle_seconds: str) -> None:
    while True:
        idle = threading.Timer(int(idle_seconds), os._exit, [0])
        idle.start()
        line = sys.stdin.readline()
        idle.cancel()
        if not line:
            return
        print(json.dumps(answer(json.loads(line))), flush=True)
